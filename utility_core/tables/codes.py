"""Cells that are not what they look like: codes, codes for "not recorded", and ratings in stars."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from utility_core.tables.headers import CODES, header_meaning
from utility_core.tables.table import Table
from utility_core.tables.values import MISSING, POINT, matches, plain_numbers

_TOKENS = r"(?i)n/?a|n\.a\.|<na>|#n/a|nan|null|\\n|missing|unknown|not (recorded|stated|known)|\?|\."
_UNEVEN_SHARE = 0.02


def is_among(labels: pd.Index, codes: Sequence[str]) -> np.ndarray:
    """Which labels are one of the codes, as text or as a number: -9.0 is -9, but 099 is not 99."""
    if not codes:
        return np.zeros(len(labels), bool)
    numbers = plain_numbers(pd.Index(codes, dtype="str"), POINT)
    equal = np.isin(plain_numbers(labels, POINT), numbers) & ~matches(labels, r"0\d+")
    return labels.isin(codes) | equal


def missing_tokens(labels: pd.Index) -> np.ndarray:
    """The words for no value. Among other codes of two capitals, `NA` is Namibia or North America."""
    tokens = matches(labels, _TOKENS)
    others = labels[~tokens & ~matches(labels, MISSING)]
    if len(others) and matches(others, "[A-Z]{2}").mean() > 0.5:
        tokens &= labels != "NA"
    return tokens


def why_categories(table: Table, name: str, absent: np.ndarray) -> str | None:
    """For a column of codes, the receipt's note. `absent` marks the labels that are missing codes."""
    variable, labels = table.variable(name), table.labels(name)
    if variable.categorical:
        return "Codes with value labels, so read as categories." if variable.value_labels else ""
    if table.reading.rules < 2:
        return None
    meaning = header_meaning(name)
    if meaning not in CODES and not matches(labels, r"0\d+").any():
        return None
    counts = np.bincount(table.codes(name), minlength=len(labels))
    present = ~matches(labels, MISSING) & ~absent
    # Diagnoses such as 250.01 have a point, but a measurement under such a header is no code.
    digits = present & matches(
        labels, r"\d+(-\d{4}|\.0|\.\d\d?)?" if meaning == "code" else r"\d+(-\d{4}|\.0)?"
    )
    if 2 * counts[digits].sum() <= counts[present].sum():
        return None
    note = "Codes, by {}, so read as categories. If they are quantities, set the type."
    if meaning in CODES:
        return note.format("the name")
    widths, padded = labels.str.len().to_numpy(), present & matches(labels, r"0\d+")
    if meaning in ("quantity", "demographic", "weight", "date", "birth_date") or not padded.any():
        return None
    # A stray 05 beside a 7 is a slip. Codes are padded throughout.
    shorter = counts[digits & (widths < widths[padded].min())].sum()
    return note.format("their leading zeros") if shorter <= _UNEVEN_SHARE * counts[digits].sum() else None


def rated_in_stars(table: Table, name: str) -> tuple[str, ...]:
    """The labels of stars alone that are values, as in a hotel's rating.

    A release has `*` for a hidden cell and `*****` for a wholly masked code, but no further lengths.
    """
    labels = table.labels(name)
    starred = labels[matches(labels, r"(?s).*\*.*")]
    if table.reading.rules < 2 or not matches(starred, r"\*+").all() or (starred != "*").sum() < 2:
        return ()
    if "*" in starred:
        rows = table.codes(name) == labels.get_loc("*")
        for other in table.columns:
            if other != name and "*" in (own := table.labels(other)):
                hidden = table.codes(other) == own.get_loc("*")
                if not hidden.all() and hidden[rows].any():  # suppressed rows have it in other columns too
                    return tuple(starred[starred != "*"])
    return tuple(starred)
