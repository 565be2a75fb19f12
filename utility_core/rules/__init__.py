"""Baskets, association rules, and hiding rules by turning cells into unknowns."""
