"""The parts of the Anonymise page."""
