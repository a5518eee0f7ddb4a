"""Values as text. It imports no other package of builtins."""
