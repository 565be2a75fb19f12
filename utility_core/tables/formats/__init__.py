"""File formats: bytes to a table, and a table to bytes."""
