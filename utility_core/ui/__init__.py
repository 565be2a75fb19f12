"""The dashboard's parts: what all pages share, and a package for each page."""
