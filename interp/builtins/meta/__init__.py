"""Reflection, and source that is run as it arrives."""
