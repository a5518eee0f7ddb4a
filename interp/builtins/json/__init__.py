"""JSON.

Between text and Enso values lies plain data: dictionaries, lists, texts, numbers, booleans and None. `reading` and
`writing` pass between it and text, in C. `objects` makes values of it, and `reduction` makes it of values.

It may import `meta`, `dictionaries`, `time` and the layers below them.
"""
