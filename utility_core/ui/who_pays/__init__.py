"""The parts of the Who pays page."""
