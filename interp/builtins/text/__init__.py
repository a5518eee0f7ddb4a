"""Text. A *character* is a grapheme cluster and an *index* counts those; an *offset* counts code points."""
