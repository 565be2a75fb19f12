"""Would an observer who knows some columns of a person pick that person's row? One scale for every method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.disclosure.wildcards import matching_rows
from utility_core.provenance.links import NOTABLE_SHARE, Z
from utility_core.provenance.provenance import LOOK_ALIKES, NO_COLUMNS, Provenance
from utility_core.serialise import Undefined
from utility_core.tables.table import group_rows


@dataclass(frozen=True, eq=False)
class Picks:
    share: float
    """The expected share of the original's people who are picked rightly among the rows that fit best."""
    alone: float
    """The share whose own row alone fits best."""
    margin: float
    """Half the width of the 95% interval of `share`; 0 where it is counted and not sampled."""
    rows: np.ndarray
    """The subject's rows that were tried."""
    chances: np.ndarray
    """For each, the chance that its person is picked."""


def picks(
    provenance: Provenance, names: Sequence[str], *, missing_matches_any: bool = False
) -> Picks | Undefined:
    """For an observer who knows the columns `names`; or why it cannot be told."""
    known = set(names) - set(provenance.original.quasi_identifiers)
    if provenance.kind == "generalised" and not any(map(provenance.is_distorted, known)):
        return _among_equals(provenance, names, missing_matches_any)
    if not provenance.compared:
        return NO_COLUMNS
    links = provenance.links
    if provenance.kind == "undetermined" and not (links and links.share.low > NOTABLE_SHARE):
        return LOOK_ALIKES
    return _by_model(provenance, names)


def _among_equals(provenance: Provenance, names: Sequence[str], missing_matches_any: bool) -> Picks:
    cells = [provenance.codes(name) for name in names] or [np.ones(provenance.subject.table.rows, np.int8)]
    group, example = group_rows(cells)
    sizes = np.bincount(group)
    if missing_matches_any:
        patterns = np.column_stack([codes[example] for codes in cells])
        # A suppressed row hides nobody.
        sizes = np.maximum(matching_rows(patterns, sizes * patterns.any(axis=1)), 1)
    theirs, weight, everyone = np.ones(len(group)), np.ones(len(group)), len(group)
    if provenance.people is not None:
        pair = group_rows([group, provenance.people])[0]
        counts = np.bincount(provenance.people)
        theirs, weight, everyone = (
            np.bincount(pair)[pair],
            1 / counts[provenance.people],
            int((counts > 0).sum()),
        )
    chances = theirs / sizes[group] * np.logical_or.reduce([codes > 0 for codes in cells])
    weight = weight / max(everyone, provenance.headcount)
    return Picks(float(weight @ chances), float(weight @ (chances == 1)), 0.0, np.arange(len(group)), chances)


def _by_model(provenance: Provenance, names: Sequence[str]) -> Picks:
    """The observer weighs each column by how much of it was changed, and so loses nothing by knowing more."""
    held, pairs = provenance.share, provenance.pairs
    assert not isinstance(held, Undefined)
    columns = [place for place, name in enumerate(provenance.compared) if name in names]
    doubt = held.high - held.estimate if held.high - held.low < 1 else 0.0
    if not len(pairs.rows) or not columns:
        return Picks(0.0, 0.0, doubt, pairs.rows[:0], np.zeros(0))
    original, release = (side.only(columns) for side in provenance.cells)
    model = provenance.observer.only(columns)
    best, found, ties = model.fit_best(original.take(pairs.original_rows), release, pairs.rows)
    chances = best / ties
    if (people := provenance.people) is not None:
        # Any of a person's rows will do, and rows that are equal tie.
        pair = group_rows([people, *(provenance.codes(provenance.compared[place]) for place in columns)])[0]
        theirs = np.where(people[found] == people[pairs.rows], found, pairs.rows)
        chances = np.minimum((best | (theirs != pairs.rows)) * np.bincount(pair)[pair[theirs]] / ties, 1)
    if provenance.links and provenance.kind != "synthetic":
        # A partner that was drawn wrongly has a row of its own to compete with, which the search from a row
        # to its person is free of.
        model = provenance.links.model.only(columns)
        best, _, ties = model.fit_best(release.take(pairs.rows), original, pairs.original_rows)
        chances = max(chances, best / ties, key=pairs.weight.dot)
    mean, alone = (float(np.average(hits, weights=pairs.weight)) for hits in (chances, chances == 1))
    margin = float(np.hypot(doubt * mean, held.estimate * Z * chances.std() / np.sqrt(len(chances))))
    return Picks(held.estimate * mean, held.estimate * alone, margin, pairs.rows, chances * pairs.weight)
