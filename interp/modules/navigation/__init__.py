"""From a name to its definition and back, for tools. No run of a program imports it.

It may import all the rest of `modules`.
"""
