"""Dictionaries, and the hash tables behind them. It may import `errors`, `comparison` and the layers below them."""
