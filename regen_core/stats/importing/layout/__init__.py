"""Bringing a file, in whatever shape, to a long table with a column for each field."""
