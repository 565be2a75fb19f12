"""The dashboard in a real browser. It is a package so that one browser can serve all its modules."""
