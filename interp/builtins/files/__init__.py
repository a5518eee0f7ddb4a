"""The file system. Paths are texts here; `System/File.enso` wraps them."""
