"""Text. A *character* is a grapheme cluster and an *index* counts those; an *offset* counts code points.

It may import `vectors` and `printing`.
"""
