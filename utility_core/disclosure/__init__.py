"""Disclosure risk, of any release or of the original itself."""
