"""Enso without a JVM."""
