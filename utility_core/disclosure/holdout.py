"""People who went into a release beside people who did not. Only their difference is the release's doing."""

from dataclasses import dataclass

import numpy as np

from utility_core.disclosure.copies import find_copies, sample_people
from utility_core.disclosure.keys import key_codes
from utility_core.disclosure.nearest import Points, as_points
from utility_core.disclosure.ownership import MOST_COLUMNS, NO_COLUMNS, NO_ORIGINAL, Ownership
from utility_core.errors import InputError, quoted
from utility_core.progress import Progress, silent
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


def make_trial(own: Ownership, progress: Progress = silent) -> Trial | str:
    """With the holdout, or else by running the method again; or why neither can be done."""
    if not own.has_original:
        return NO_ORIGINAL
    if own.original.holdout is not None:
        return _with_holdout(own, own.original.holdout, progress)
    if (maker := own.subject.table.made_by) is not None:
        return _by_second_run(own, maker, progress)
    return "it needs a holdout: people of the same population who are not in the original"


def _trial(
    members: Points, others: Points, release: Points, basis: str, second_run: bool = False
) -> Trial | str:
    if (fewest := min(len(members), len(others))) < FEWEST_PEOPLE:
        return (
            f"it needs {FEWEST_PEOPLE} people inside the data and as many outside, and one side has {fewest}"
        )
    member = np.arange(len(members) + len(others)) < len(members)
    return Trial(members.joined(others), member, release, basis, second_run)


def _with_holdout(own: Ownership, table: Table, progress: Progress) -> Trial | str:
    holdout, names = Release(table, own.original), own.columns[:MOST_COLUMNS]
    if lacking := [name for name in names if not holdout.has(name)]:
        raise InputError(
            f"The holdout '{table.name}' lacks {quoted(lacking)}. Give a table with the original's columns.",
            "holdout",
        )
    points = as_points(own.original, names, own.release.column, holdout.column)
    if not points:
        return NO_COLUMNS
    original, release, others = points
    overlap = find_copies(others, original, np.arange(len(others)), progress)
    if table.digest == own.original.table.digest or overlap.share.low > 0.1:
        return "many of the holdout's people are in the original too, which would hide any difference"
    people = key_codes(holdout.table, own.key) if own.key and holdout.has(own.key) else np.arange(len(others))
    return _trial(
        original.take(sample_people(own.original_people, _MOST_TRIED)),
        others.take(sample_people(people, _MOST_TRIED)),
        release,
        "The original's people are compared with the holdout's. If those are of another population, the "
        "figures are too high.",
    )


def _by_second_run(own: Ownership, maker: Maker, progress: Progress) -> Trial | str:
    people = own.original_people
    order = sample_people(people, own.headcount)
    inside = order[: min(len(order) // 2, _MOST_REMADE)]
    outside = order[len(inside) :][:_MOST_TRIED]
    if len(inside) < max(FEWEST_PEOPLE, maker.to_json().get("k", 0)):
        return f"{own.headcount:,} people are too few to run the method again on half of them"
    progress(0, "Running the method again on a part of the people")
    try:
        remade = maker.remake(own.original.take(np.flatnonzero(np.isin(people, people[inside]))))
    except InputError:
        return "the method cannot meet its settings on a part of the people; a holdout would serve instead"
    points = as_points(own.original, own.columns[:MOST_COLUMNS], Release(remade, own.original).column)
    if not points:
        return NO_COLUMNS
    basis = (
        f"There is no holdout, so the method was run a second time on {len(inside):,} of the people, who are "
        "compared with the rest. The figures describe that run, not this very file."
    )
    return _trial(points[0].take(inside[:_MOST_TRIED]), points[0].take(outside), points[1], basis, True)
