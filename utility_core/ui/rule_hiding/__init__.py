"""The parts of the Rule hiding page."""
