"""A declaration in a few words."""

from utility_core.tables.columns.dates import date_text
from utility_core.tables.reading import Variable

_LONGEST_LIST = 40


def values_text(variable: Variable) -> str:
    """Its first categories, or its bounds."""
    if variable.categories:
        names = [variable.shown(cell) for cell in variable.categories[:_LONGEST_LIST]]
        while len(names) > 1 and len(", ".join(names)) > _LONGEST_LIST:
            names.pop()
        more = len(variable.categories) - len(names)
        return ", ".join(names) + f" and {more:,} more" * (more > 0)
    low, high = (
        "" if end is None else date_text(end) if variable.kind == "date" else f"{end:.10g}"
        for end in (variable.minimum, variable.maximum)
    )
    return f"{low} to {high}" if low and high else f"from {low}" if low else high and f"up to {high}"
