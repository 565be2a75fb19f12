"""Privacy-preserving methods of three families, judged on five common criteria."""
