"""Cells and columns: what the text of a table means."""
