"""How format 1 read columns, paired rows and built datasets. Never change what this computes.

Such a study holds only predictions, each under a digest of the dataset that it was fitted to, so that
dataset must be rebuilt to the last bit. This package shares no code with the main path, which may change.
"""
