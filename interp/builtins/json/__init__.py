"""JSON. The C accelerators of the standard `json` module read and write the text."""
