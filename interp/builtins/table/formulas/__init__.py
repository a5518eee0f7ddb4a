"""The expression language of `expr`."""
