"""Whether a column of an original writes 1,234.5 or 1.234,5."""

import numpy as np

from utility_core.errors import Message
from utility_core.tables.columns.values import COMMA, POINT, NumberStyle, matches, plain_numbers
from utility_core.tables.table import Table


def own_style(table: Table, name: str, counts: np.ndarray) -> tuple[NumberStyle, np.ndarray, list[str]]:
    """How an original's column writes numbers, its numbers, and a warning if that is open to doubt."""
    labels = table.labels(name)
    if decimal := table.options.decimal or table.variable(name).decimal:
        style = NumberStyle(decimal)
        return style, plain_numbers(labels, style), []
    point = plain_numbers(labels, POINT)
    if not matches(labels, r".*[0-9],[0-9].*|[^.]*[1-9][0-9]*\.[0-9]{3}(?:\D.*)?").any():
        return POINT, point, []
    comma = plain_numbers(labels, COMMA)
    lead = counts[~np.isnan(point)].sum() - counts[~np.isnan(comma)].sum()
    differ = (point != comma) & ~np.isnan(point)
    if lead or not differ.any():
        return (POINT, point, []) if lead >= 0 else (COMMA, comma, [])
    # Every mark has three digits after it, as in 1,234. The other columns may show what the file does.
    example = str(labels[differ][0])
    commas, points = (
        any(
            matches(table.labels(other)[:2000], rf"-?[0-9]+{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})").any()
            for other in table.columns[:200]
        )
        for mark in (",", r"\.")
    )
    continental = table.reading.separator == ";"
    use_comma = commas if commas != points else continental and "," in example
    style, values = (COMMA, comma) if use_comma else (POINT, point)
    if commas != points or ("," not in example and not continental):
        return style, values, []
    cell = f"'{example}' is read as {values[differ][0]:g}"
    doubt = f"In '{name}' of '{table.name}', {cell}. If that is wrong, set the decimal mark."
    return style, values, [Message(doubt, "decimal", cells=cell)]
