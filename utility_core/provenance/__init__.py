"""Whose rows a release holds. It is found once, and prediction, risk and fidelity read it."""
