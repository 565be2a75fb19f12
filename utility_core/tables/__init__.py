"""Files to tables, generalised values, and pairing a release with its original."""
