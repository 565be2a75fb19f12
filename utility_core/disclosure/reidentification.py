"""Would an observer who knows some columns of a person pick that person's row? One scale for every method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.disclosure.copies import Z, sample_people
from utility_core.disclosure.nearest import nearest
from utility_core.disclosure.ownership import LOOK_ALIKES, NO_COLUMNS, TOO_NOISY, Ownership
from utility_core.disclosure.wildcards import matching_rows
from utility_core.tables.table import group_rows

MOST_TRIED = 1000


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


def picks(own: Ownership, names: Sequence[str], *, missing_matches_any: bool = False) -> Picks | str:
    """For an observer who knows the columns `names`; or why it cannot be told."""
    if own.kind == "generalised":
        return _among_equals(own, names, missing_matches_any)
    if own.exact and own.partners is not None:
        rows = sample_people(own.original_people[own.partners], MOST_TRIED)
        assert not isinstance(own.share, str)
        return _by_distance(own, names, own.partners[rows], rows, own.share.estimate, 0.0)
    copies = own.copies
    if copies is None or own.merged is None:
        return NO_COLUMNS
    if own.noisy and own.kind == "perturbed":
        return TOO_NOISY
    if not copies.telling and own.subject.table.made_by is None:
        return LOOK_ALIKES
    # A method run here draws every row afresh, so what cannot be told from chance is chance.
    share, doubt = (
        (copies.share.estimate, copies.share.high - copies.share.estimate) if copies.telling else (0, 0)
    )
    tried = slice(MOST_TRIED)
    return _by_distance(own, names, copies.rows[tried], own.merged[copies.partners[tried]], share, doubt)


def _among_equals(own: Ownership, names: Sequence[str], missing_matches_any: bool) -> Picks:
    cells = [own.codes(name) for name in names] or [np.ones(own.subject.table.rows, np.int8)]
    group, example = group_rows(cells)
    sizes = np.bincount(group)
    if missing_matches_any:
        patterns = np.column_stack([codes[example] for codes in cells])
        # A suppressed row hides nobody.
        sizes = np.maximum(matching_rows(patterns, sizes * patterns.any(axis=1)), 1)
    theirs, weight, everyone = np.ones(len(group)), np.ones(len(group)), len(group)
    if own.people is not None:
        pair = group_rows([group, own.people])[0]
        counts = np.bincount(own.people)
        theirs, weight, everyone = np.bincount(pair)[pair], 1 / counts[own.people], int((counts > 0).sum())
    chances = theirs / sizes[group] * np.logical_or.reduce([codes > 0 for codes in cells])
    weight = weight / max(everyone, own.headcount)
    return Picks(float(weight @ chances), float(weight @ (chances == 1)), 0.0, np.arange(len(group)), chances)


def _by_distance(
    own: Ownership, names: Sequence[str], people: np.ndarray, rows: np.ndarray, share: float, doubt: float
) -> Picks:
    """`people` are a sample of the original's rows, and `rows` their own. They stand for `share` of all."""
    points = [side.only(names) for side in own.points]
    if not len(rows) or not points or not len(points[0].axes):
        return Picks(0.0, 0.0, doubt, rows[:0], np.zeros(0))
    known = points[0].take(people)
    found = nearest(known, points[1] if own.merged is None else points[1].take(own.merged))
    best = known.distances(points[1].take(rows)) <= found.distance * (1 + 1e-5)
    chances = best / found.ties
    if own.people is not None:
        picked = found.row if own.merged is None else own.merged[found.row]
        chances = np.maximum(chances, (own.people[picked] == own.people[rows]) / found.ties)
    mean = float(chances.mean())
    margin = float(np.hypot(doubt * mean, share * Z * chances.std() / np.sqrt(len(rows))))
    return Picks(share * mean, share * float((chances == 1).mean()), margin, rows, chances)
