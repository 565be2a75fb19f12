"""People who went into a release beside people who did not. Only their difference is the release's doing."""

from dataclasses import dataclass

import numpy as np

from utility_core.disclosure.nearest import Points, as_points
from utility_core.errors import InputError, quoted
from utility_core.progress import Progress, silent
from utility_core.provenance.provenance import (
    MOST_COLUMNS,
    NO_COLUMNS,
    NO_ORIGINAL,
    Provenance,
    sample_people,
)
from utility_core.serialise import Undefined
from utility_core.tables.keys import key_codes
from utility_core.tables.release import Release
from utility_core.tables.table import Maker, Table

FEWEST_PEOPLE = 40
_MOST_TRIED = 2000
_MOST_REMADE = 10_000


@dataclass(frozen=True, eq=False)
class Trial:
    """Every other person serves to choose an attack, and the rest to score it."""

    people: Points
    member: np.ndarray
    """Whether each of `people` went into the release."""
    release: Points
    basis: str
    """Who the others are, in a sentence."""
    second_run: bool = False

    @property
    def choosing(self) -> np.ndarray:
        return np.arange(len(self.member)) % 2 == 0


def make_trial(provenance: Provenance, progress: Progress = silent) -> Trial | Undefined:
    """With the holdout, or else by running the method again; or why neither can be done."""
    if not provenance.has_original:
        return NO_ORIGINAL
    if provenance.original.holdout is not None:
        return _with_holdout(provenance, provenance.original.holdout)
    if (maker := provenance.subject.table.made_by) is not None:
        return _by_second_run(provenance, maker, progress)
    return Undefined("it needs a holdout: people of the same population who are not in the original")


def _trial(
    members: Points, others: Points, release: Points, basis: str, second_run: bool = False
) -> Trial | Undefined:
    if (fewest := min(len(members), len(others))) < FEWEST_PEOPLE:
        return Undefined(
            f"it needs {FEWEST_PEOPLE} people inside the data and as many outside, and one side has {fewest}"
        )
    member = np.arange(len(members) + len(others)) < len(members)
    return Trial(members.joined(others), member, release, basis, second_run)


def check_holdout(provenance: Provenance) -> None:
    """Where the risk itself is asked for, a holdout that cannot serve the attacks is a mistake."""
    table = provenance.original.holdout
    if table and provenance.has_original and (lacking := _lacking(provenance, table)):
        raise InputError(
            f"The holdout '{table.name}' lacks {quoted(lacking)}. Give a table with the original's columns.",
            "holdout",
        )


def _lacking(provenance: Provenance, holdout: Table) -> list[str]:
    return [name for name in provenance.columns[:MOST_COLUMNS] if holdout.find(name) is None]


def _with_holdout(provenance: Provenance, table: Table) -> Trial | Undefined:
    holdout, names = (
        provenance.holdout or Release(table, provenance.original),
        provenance.columns[:MOST_COLUMNS],
    )
    if lacking := _lacking(provenance, table):
        return Undefined(f"the holdout '{table.name}' lacks {quoted(lacking)}")
    points = as_points(provenance.original, names, provenance.release.column, holdout.column)
    if not points:
        return NO_COLUMNS
    original, release, others = points
    if table.digest == provenance.original.table.digest or provenance.holdout is None:
        return Undefined(
            "many of the holdout's people are in the original too, which would hide any difference"
        )
    people = (
        key_codes(holdout.table, provenance.key)
        if provenance.key and all(map(holdout.has, provenance.key))
        else np.arange(len(others))
    )
    return _trial(
        original.take(sample_people(provenance.original_people, _MOST_TRIED)),
        others.take(sample_people(people, _MOST_TRIED)),
        release,
        "The original's people are compared with the holdout's. If those are of another population, the "
        "figures are too high.",
    )


def _by_second_run(provenance: Provenance, maker: Maker, progress: Progress) -> Trial | Undefined:
    people = provenance.original_people
    order = sample_people(people, provenance.headcount)
    inside = order[: min(len(order) // 2, _MOST_REMADE)]
    outside = order[len(inside) :][:_MOST_TRIED]
    if len(inside) < max(FEWEST_PEOPLE, maker.k or 0):
        return Undefined(
            f"{provenance.headcount:,} people are too few to run the method again on half of them"
        )
    progress(0, "Running the method again on a part of the people")
    try:
        remade = maker.remake(provenance.original.take(np.flatnonzero(np.isin(people, people[inside]))))
    except InputError:
        return Undefined(
            "the method cannot meet its settings on a part of the people; a holdout would serve instead"
        )
    points = as_points(
        provenance.original, provenance.columns[:MOST_COLUMNS], Release(remade, provenance.original).column
    )
    if not points:
        return NO_COLUMNS
    basis = (
        f"There is no holdout, so the method was run a second time on {len(inside):,} of the people, who are "
        "compared with the rest. The figures describe that run, not this very file."
    )
    return _trial(points[0].take(inside[:_MOST_TRIED]), points[0].take(outside), points[1], basis, True)
