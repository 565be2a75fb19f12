"""The layouts of baskets and the algorithms that hide rules, by the names that users give."""

LAYOUTS = {
    "lines": "one basket a line",
    "pairs": "transaction–item pairs",
    "lists": "a column of lists",
    "matrix": "a 0/1 table",
    "table": "a categorical table, as column=value items",
}
ALGORITHMS = {
    "gih": "Lowers a rule's support: turns 1s of its items into ?, in the smallest baskets first.",
    "cr": "Lowers a rule's confidence: turns 1s of its right side into ?, in the smallest baskets first.",
    "cr2": "Lowers a rule's confidence: turns 0s of its left side into ?, so that more baskets may hold it.",
}
FULL_NAMES = {
    "gih": "generating-itemset hiding",
    "cr": "confidence reduction by marking 1s",
    "cr2": "confidence reduction by marking 0s",
}
DEFAULT_DECOYS = 1.0
"""For baskets that are to be published. Without decoys, one filling of every ? restores them."""
