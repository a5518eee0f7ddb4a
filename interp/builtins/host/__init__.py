"""Values that cross between Enso and Python."""
