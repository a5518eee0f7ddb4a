"""Differential testing: generated programs must behave the same however they are run. See docs/testing.md."""
