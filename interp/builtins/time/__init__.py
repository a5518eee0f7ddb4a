"""Dates, times, zones and their formatting. It may import `errors`, `comparison` and the layers below them."""
