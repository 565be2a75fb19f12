"""Generalisation hierarchies, from a file or from a column's own values."""
