"""Dates, times, zones and their formatting."""
