"""Operations that compute a column from columns and constants, row by row."""
