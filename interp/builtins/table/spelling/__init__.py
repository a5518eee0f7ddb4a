"""Columns as text and text as columns: `Data_Formatter`, `parse` and `format`."""
