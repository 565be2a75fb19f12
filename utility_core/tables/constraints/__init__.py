"""What every row must meet: one small language, its evaluation, and the search for such patterns."""
