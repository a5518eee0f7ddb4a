"""Control operators, and the two kinds of mutable state."""
