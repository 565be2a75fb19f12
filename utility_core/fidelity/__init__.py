"""What a release changed, and whether an analysis of it gives the same answer."""
