"""Private. Shared widgets and session state."""
