"""Each command's flags. Nothing here may import NumPy or pandas, so that help and mistakes come at once."""
