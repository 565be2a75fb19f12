"""The parts of the methods that invent rows."""
