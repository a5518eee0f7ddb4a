"""Vectors and arrays: reading, building and looping over them; and building linked lists. It may import `printing`."""
