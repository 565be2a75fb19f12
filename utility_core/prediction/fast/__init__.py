"""The fast engine's solvers, which work on distinct rows with weights."""
