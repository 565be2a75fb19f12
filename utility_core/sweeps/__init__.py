"""Many releases on one chart: `run.run_sweep` makes the document, and `choice` reads it."""
