"""Many releases on one chart. `run` makes a document, `table` tidies it, and `choice` reads the table."""
