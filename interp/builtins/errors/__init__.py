"""Dataflow errors, panics, warnings and stack traces. It may import `text`, `control` and the layers below them."""
