"""Values that cross between Enso and Python.

It may import `meta`, `dictionaries`, `time` and the layers below them. It loads `table` only for a table or a data
frame.
"""
