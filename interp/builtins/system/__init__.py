"""The process and its surroundings: the console, the clock, other programs and resources.

It may import `meta`, `dictionaries`, `time` and the layers below them.
"""
