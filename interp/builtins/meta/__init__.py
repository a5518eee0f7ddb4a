"""Reflection, and source that is run as it arrives. It may import `errors`, `comparison` and the layers below them."""
