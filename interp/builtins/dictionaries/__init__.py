"""Dictionaries, and the hash tables behind them."""
