"""Cells that are not what they look like: codes, codes for "not recorded", and ratings in stars."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from utility_core.tables.columns.headers import CODES, header_meaning, header_words
from utility_core.tables.columns.marks import find_marks
from utility_core.tables.columns.values import MISSING, POINT, matches, plain_numbers
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.tables.columns.column import Column

_TOKENS = r"(?i)n/?a|n\.a\.|<na>|#n/a|nan|null|\\n|missing|unknown|not (recorded|stated|known)|\?|\."
_UNEVEN_SHARE = 0.02
_COUNTED = re.compile(
    r"\b(age\w?|yob|years?|yrs|weeks|nights|hrs|mins|times|visits|children|kids|persons|rooms|qty|quantity)\b"
)
# A questionnaire's list of answers is short and numbered in one or two digits; a long one starts at 0 or 1.
_LONGEST_LIST, _SHORT_LIST, _HIGHEST_CODE = 30, 10, 99
_ROWS_FOR_EACH_CODE = 3
_FEWEST_FOR_SHAPE = 5
_THIN_TAIL = 0.1


def code_places(labels: pd.Index, codes: Sequence[str]) -> np.ndarray:
    """Each label's place among the codes, or -1. As a number -9.0 is -9, but 099 is not 99."""
    if not codes:
        return np.full(len(labels), -1, np.int32)
    listed = pd.Index(codes, dtype="str")
    places = pd.Series(np.arange(len(listed)))
    by_text = places.groupby(listed).first().reindex(labels).to_numpy()
    numbers = plain_numbers(listed, POINT)
    if np.isnan(numbers).all():
        return np.nan_to_num(by_text, nan=-1).astype(np.int32)
    own = np.where(matches(labels, r"0\d+"), np.nan, plain_numbers(labels, POINT))
    by_number = places.groupby(numbers).first().reindex(own).to_numpy()
    return np.nan_to_num(np.fmin(by_text, by_number), nan=-1).astype(np.int32)


def is_among(labels: pd.Index, codes: Sequence[str]) -> np.ndarray:
    return code_places(labels, codes) >= 0


def as_states(codes: Iterable[str]) -> tuple[str, ...]:
    """The missing codes that say something, once each: an empty cell and `*` do not."""
    return tuple(code for code in dict.fromkeys(codes) if code.strip("*"))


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
    meaning = header_meaning(name)
    if meaning not in CODES and not matches(labels, r"0\d+").any():
        return None
    counts = np.bincount(table.codes(name), minlength=len(labels))
    present = ~matches(labels, MISSING) & ~absent
    present[present] = ~find_marks(labels[present], counts[present])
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


def likely_codes(column: "Column") -> bool:
    """Whether a column that is read as numbers may hold codes. This is proposed, and never assumed."""
    values, meaning = column.distinct, header_meaning(column.name)
    if column.kind != "numeric" or len(values) < 2 or (values % 1).any() or (column.low < column.high).any():
        return False
    if meaning not in (None, "demographic") or _COUNTED.search(header_words(column.name)):
        return False
    if meaning == "demographic":  # sex, race or nationality
        return True
    counts = np.bincount(column.rank, column.counts)[: len(values)]
    listed = len(values) <= (_LONGEST_LIST if values[0] <= 1 else _SHORT_LIST)
    repeated = counts.sum() >= _ROWS_FOR_EACH_CODE * len(values)
    small = np.abs(values).max() <= _HIGHEST_CODE
    return bool(listed and repeated and small and not _shaped_like_counts(values, counts))


def _shaped_like_counts(values: np.ndarray, frequencies: np.ndarray) -> bool:
    """Counts start without a gap, rise to one peak and thin out. The frequencies of codes jump about."""
    if len(values) < _FEWEST_FOR_SHAPE or (np.diff(values[:_FEWEST_FOR_SHAPE]) > 1).any():
        return False
    if frequencies[-1] > _THIN_TAIL * frequencies.max():
        return False
    # The square root of a Poisson count has a deviation of 1/2, so chance makes no valley as deep as 2.
    height = np.sqrt(frequencies)
    rim = np.minimum(np.maximum.accumulate(height), np.maximum.accumulate(height[::-1])[::-1])
    return bool((rim - height).max() < 2 + _THIN_TAIL * height.max() / 2)


def rated_in_stars(table: Table, name: str) -> tuple[str, ...]:
    """The labels of stars alone that are values, as in a hotel's rating.

    A release has `*` for a hidden cell and `*****` for a wholly masked code, but no further lengths.
    """
    labels = table.labels(name)
    starred = labels[matches(labels, r"(?s).*\*.*")]
    if not matches(starred, r"\*+").all() or (starred != "*").sum() < 2:
        return ()
    if "*" in starred:
        rows = table.codes(name) == labels.get_loc("*")
        for other in table.columns:
            if other != name and "*" in (theirs := table.labels(other)):
                hidden = table.codes(other) == theirs.get_loc("*")
                if not hidden.all() and hidden[rows].any():  # suppressed rows have it in other columns too
                    return tuple(starred[starred != "*"])
    return tuple(starred)
