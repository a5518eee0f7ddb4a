"""Dataflow errors, panics and warnings."""
