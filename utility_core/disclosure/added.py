"""Columns that the original lacks. No attack can compare them, yet they may show what others hide."""

from collections.abc import Iterable

import numpy as np

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes, count_people
from utility_core.disclosure.identifiers import removal
from utility_core.errors import quoted
from utility_core.provenance.provenance import Provenance
from utility_core.tables.columns.column import Column
from utility_core.tables.table import count_distinct, group_rows

_FEWEST_ROWS = 40
_ERRORS_LEFT = 0.1
"""A column settles a label if its neighbours differ in it at most this share as often as any two rows do."""


def added_findings(provenance: Provenance, so_far: Iterable[Finding]) -> Outcomes:
    if not (added := tuple(provenance.added)):
        return []
    reason = f"the original has no {quoted(added)} to compare: give any renamed column its old name"
    outcomes: Outcomes = [NotChecked("copied_rows", reason, added)]
    if provenance.kind != "generalised":
        return outcomes
    known = {finding.columns[0] for finding in so_far if finding.code == "derivable"}
    for name in provenance.original.quasi_identifiers:
        shown, values = provenance.codes(name), len(provenance.original.column(name).distinct)
        labels = count_distinct(shown)
        if name in known or 2 * labels > values:
            continue
        finer = [
            column
            for column in provenance.added.values()
            if len(column.distinct) >= 2 * labels and _settles(column, shown) and _splits(provenance, column)
        ]
        if not finer:
            continue
        names, people = tuple(column.name for column in finer), provenance.count(shown > 0)
        sentence = (
            f"'{name}' is in groups for {count_people(people)}, but {quoted(names)} seems to show it more "
            "exactly: it settles the group, and parts the rows within it."
        )
        grave = any(2 * len(column.distinct) > values for column in finer)
        remedy = removal(provenance.original, names)
        outcomes.append(
            Finding("derivable", "stop" if grave else "caution", (name, *names), sentence, people, remedy)
        )
    return outcomes


def _settles(column: Column, label: np.ndarray) -> bool:
    """Whether rows with the same or the next value have the same label. It needs no pairing."""
    value = column.row_values()
    rows = np.random.default_rng(0).permutation(np.flatnonzero((label > 0) & ~np.isnan(value)))
    rows = rows[np.argsort(value[rows], kind="stable")]
    differ = np.diff(label[rows]) != 0
    differ = differ if column.ordered else differ[np.diff(value[rows]) == 0]
    if len(differ) < _FEWEST_ROWS:
        return False
    by_chance = 1 - ((np.bincount(label[rows]) / len(rows)) ** 2).sum()
    return bool(differ.mean() < _ERRORS_LEFT * by_chance)


def _splits(provenance: Provenance, column: Column) -> bool:
    """A tool's number for each equivalence class settles every label too, and shows nothing more."""
    classes = provenance.classes[provenance.shown]
    return len(group_rows([classes, column.codes[provenance.shown]])[1]) > count_distinct(classes)
