"""Which rows of an unpaired release are one person's, so that no fold is tested on what it was trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.tables.original import looks_like_id
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

_MOST_COLUMNS = 40
_FEWEST_ROWS = 10
_LEAST_COPIED = 0.3
_DEVIATIONS = 4


@dataclass(frozen=True, eq=False)
class RowOwners:
    person: np.ndarray
    """Shape (n_release_rows,). Equal for the rows of one person."""
    source: np.ndarray
    """Shape (n_release_rows,). A row of the original that is this person's, or -1."""


def find_owners(release: Release) -> RowOwners | None:
    """None without evidence: identical rows alone are none, as different people share them too."""
    original, alone = release.original, np.arange(release.table.rows)
    copies = _whole_repeats(release) or RowOwners(alone, np.full(len(alone), -1))
    person, source = copies.person, copies.source
    if (source < 0).all() and (exact := exact_copies(release)) is not None:
        source = exact
    if (name := original.roles.person) and release.has(name):
        codes, labels = release.table.codes(name).astype(int), release.table.labels(name)
        known = ~labels.isin(["", "*"])[codes]
        person = np.where(known, codes, len(labels) + person)
        if (source < 0).all():
            first = np.unique(original.table.codes(name), return_index=True)[1]
            rows = np.append(first, -1)[original.table.labels(name).get_indexer(labels)]
            source = np.where(known, rows[codes], -1)
    # A row that is not itself a copy goes with its person's rows that are.
    of_person = np.full(person.max() + 1, -1)
    of_person[person[source >= 0]] = source[source >= 0]
    source = np.where(source >= 0, source, of_person[person])
    person = np.where(source >= 0, len(of_person) + original.people[source], person)
    return None if np.array_equal(person, alone) else RowOwners(person, source)


def exact_copies(release: Release) -> np.ndarray | None:
    """Shape (n_release_rows,). Each row's equal in the original or -1, if more have one than by chance."""
    original, rows = release.original, release.original.table.rows
    ranks = []
    for name in _compared(release)[:_MOST_COLUMNS]:
        own, column = original.column(name), release.column(name)
        if column.ordered != own.ordered or not len(own.distinct):
            continue
        value = column.single_values()
        place = np.minimum(np.searchsorted(own.distinct, value), len(own.distinct) - 1)
        intact = own.distinct[place] == value
        if column.counts[intact].sum() >= min(own.counts[~own.missing].sum(), release.table.rows) / 2:
            rank = np.where(intact, place, len(own.distinct) + ~column.missing)
            ranks.append(np.concatenate([own.rank[own.codes], rank[column.codes]]))
    if not ranks:
        return None
    pattern, member = group_rows(ranks)
    before, after = (np.bincount(part, minlength=len(member)) for part in (pattern[:rows], pattern[rows:]))
    if (unique := int((before == 1).sum())) < _FEWEST_ROWS:
        return None
    # Good and Turing: a fresh sample of the same size holds 2 n2 / n1 equals of a row that is unique here.
    twice = int((before == 2).sum()) + 1
    rate = 2 * (twice + twice**0.5) / unique * release.table.rows / rows
    chance, found = 1 - np.exp(-rate), float((after[before == 1] > 0).mean())
    margin = _DEVIATIONS * np.sqrt(chance * (1 - chance) / unique)
    if found - chance <= max(margin, _LEAST_COPIED * (1 - chance)):
        return None
    own_rows, starts, theirs = (
        np.argsort(pattern[:rows], kind="stable"),
        np.cumsum(before) - before,
        pattern[rows:],
    )
    turn = starts[theirs] + _occurrence(theirs) % np.maximum(before[theirs], 1)
    return np.where(before[theirs] > 0, own_rows[np.minimum(turn, rows - 1)], -1)


def _whole_repeats(release: Release) -> RowOwners | None:
    """A table that stands several times over, whatever was done to it first."""
    if not (names := _compared(release)):
        return None
    pattern = group_rows([release.table.codes(name) for name in names])[0]
    sizes = np.bincount(pattern)
    times = int(np.gcd.reduce(sizes))
    if times == 1 or len(sizes) < _FEWEST_ROWS:
        return None
    person = group_rows([pattern, _occurrence(pattern) % (sizes // times)[pattern]])[0]
    once = release.table.take(np.unique(person, return_index=True)[1])
    rows = Release(once, release.original).pairing.original_rows
    return RowOwners(person, np.full(len(person), -1) if rows is None else rows[person])


def _compared(release: Release) -> list[str]:
    """The shared columns, but for an id that numbers the copies apart."""
    original, table = release.original, release.table
    return [
        name
        for name in original.table.columns
        if release.has(name)
        and not (len(table.labels(name)) == table.rows and looks_like_id(original.column(name)))
    ]


def _occurrence(codes: np.ndarray) -> np.ndarray:
    """How many earlier entries have the same code."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()
