"""Studies of format 1, which held each page's own dictionary, migrated to runs."""
