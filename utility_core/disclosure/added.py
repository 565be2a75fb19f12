"""Columns that the original lacks. No attack can compare them, yet they may show what others hide."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes, count_people
from utility_core.disclosure.identifiers import removal
from utility_core.disclosure.linked import FEW_VALUES
from utility_core.errors import quoted
from utility_core.provenance.provenance import Provenance
from utility_core.tables.columns.column import Column
from utility_core.tables.table import count_distinct, group_rows

_FEWEST_ROWS = 40
_SAME = 0.98
_ERRORS_LEFT = 0.1
"""A column settles a label if its neighbours differ in it at most this share as often as any two rows do."""


def added_findings(provenance: Provenance, so_far: Iterable[Finding]) -> Outcomes:
    if not (added := tuple(provenance.added)):
        return []
    reason = f"the original has no {quoted(added)} to compare: give any renamed column its old name"
    outcomes: Outcomes = [NotChecked("copied_rows", reason, added)]
    if provenance.kind == "synthetic":
        return outcomes
    known = {finding.columns[0] for finding in so_far if finding.code == "derivable"}
    for name in (name for name in provenance.original.quasi_identifiers if name not in known):
        if finding := _renamed_finding(provenance, name) or _finer_finding(provenance, name):
            outcomes.append(finding)
    return outcomes


def _renamed_finding(provenance: Provenance, name: str) -> Finding | None:
    source, release = provenance.original.column(name), provenance.release

    def repeats(column: Column) -> bool:
        """Whether it has the original's values, none more often."""
        had, has = (pd.Series(one.counts, one.labels)[~one.missing] for one in (source, column))
        if len(has) <= FEW_VALUES or 2 * has.sum() < had.sum():
            return False
        return bool(has.clip(upper=had.reindex(has.index, fill_value=0)).sum() >= _SAME * has.sum())

    names = tuple(other for other, column in provenance.added.items() if repeats(column))
    if not names or repeats(release.column(name)):
        return None
    people = provenance.count(np.ones(release.table.rows, bool))
    sentence = f"'{name}' was hidden for {count_people(people)}, but {quoted(names)} holds its very values."
    return Finding("derivable", "stop", (name, *names), sentence, people, removal(provenance.original, names))


def _finer_finding(provenance: Provenance, name: str) -> Finding | None:
    shown, values = provenance.codes(name), len(provenance.original.column(name).distinct)
    if provenance.kind != "generalised" or 2 * (labels := count_distinct(shown)) > values:
        return None
    finer = [
        column
        for column in provenance.added.values()
        if len(column.distinct) >= 2 * labels and _settles(column, shown) and _is_news(provenance, column)
    ]
    if not finer:
        return None
    names, people = tuple(column.name for column in finer), provenance.count(shown > 0)
    sentence = (
        f"'{name}' is in groups for {count_people(people)}, but {quoted(names)} seems to show it more "
        "exactly: it settles the group, and parts the rows within it."
    )
    grave = any(2 * len(column.distinct) > values for column in finer)
    remedy = removal(provenance.original, names)
    return Finding("derivable", "stop" if grave else "caution", (name, *names), sentence, people, remedy)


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


def _is_news(provenance: Provenance, column: Column) -> bool:
    """A number for each class, or a mean by band and job, follows from what is published anyway."""
    if not provenance.splits_classes(column.codes):
        return False
    others = [provenance.codes(name) for name in provenance.columns]
    for cells in (others, *([provenance.classes, codes] for codes in others)):
        group, example = group_rows(cells)
        if len(group) - len(example) >= _FEWEST_ROWS and (column.codes == column.codes[example][group]).all():
            return False
    return True
