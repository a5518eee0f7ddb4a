"""How compiled Enso code reads and writes the buffers of columns in place."""
