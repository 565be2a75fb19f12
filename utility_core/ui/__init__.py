"""Shared widgets and session state."""
