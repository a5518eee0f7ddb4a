"""The file system. Paths are texts here; `System/File.enso` wraps them.

It may import `meta`, `dictionaries`, `time` and the layers below them.
"""
