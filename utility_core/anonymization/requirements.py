"""Checks before a method runs: the roles, and a k or l that is more than the whole table has."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from utility_core.anonymization.distinct_rows import DistinctRows
from utility_core.anonymization.guarantee import TOLERANCE, Guarantee
from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import CannotMeet, Problem
from utility_core.errors import InputError, quoted
from utility_core.tables.original import Original


def check_roles(original: Original, guarantee: Guarantee) -> None:
    roles = original.roles
    needed = (*roles.quasi_identifiers, *roles.sensitive, *roles.features, roles.target)
    if clash := [name for name in roles.identifiers if name in needed]:
        raise InputError(
            f"{quoted(clash)} cannot be both removed as a direct identifier and used as a quasi-identifier, "
            "target, predictor or sensitive column. Give each column one role.",
            "identifiers",
        )
    if guarantee.l is None and guarantee.t is None:
        return
    if not roles.sensitive:
        others = [name for name in original.table.columns if name not in roles.quasi_identifiers]
        raise InputError(f"l and t need a sensitive column. Choose from {quoted(others, 20)}.", "sensitive")
    if both := [name for name in roles.sensitive if name in roles.quasi_identifiers]:
        raise InputError(
            f"{quoted(both)} is both sensitive and a quasi-identifier, so no class can vary in it. Take it "
            "out of the quasi-identifiers.",
            "quasi_identifiers",
        )


def check_within_reach(problem: Problem, method: Method) -> None:
    """Refuse a k or an l that not even one class of everybody has, with a value that was seen to work."""
    guarantee, name = problem.guarantee, problem.original.table.name
    if not problem.shown.any():
        raise CannotMeet(f"No row of '{name}' has a quasi-identifier. Choose others.", "quasi_identifiers")
    rows = DistinctRows(problem, [problem.shown], problem.shown)
    everyone = np.zeros(len(rows.weight), np.int64)
    size, diversity, poorest = int(rows.sizes(everyone)[0]), math.inf, ""
    if guarantee.l is not None:
        # Suppression can raise the entropy of what is left, but never its number of values.
        by_entropy = guarantee.diversity == "entropy" and not guarantee.suppression
        diversity, poorest = min(
            (float((counts.entropy_l() if by_entropy else counts.distinct())[0]), column.name)
            for column, counts in zip(problem.sensitive, rows.counts(everyone), strict=True)
        )
    too_diverse = (guarantee.l or 0) > diversity + TOLERANCE
    if guarantee.k <= size and not too_diverse:
        return

    def works(**changes: float | None) -> bool:
        problem.progress(0, "Looking for settings that would work")
        trial = replace(method.without_models(), **changes)
        try:
            trial.run(replace(problem, guarantee=trial.guarantee or Guarantee()))
        except CannotMeet:
            return False
        return True

    faults, advice, k = [], [], guarantee.k
    if k > size:
        unit = "rows" if problem.people is None else "people"
        counted = "" if problem.shown.all() else " with a quasi-identifier filled in"
        faults.append(f"k = {k:,} needs at least that many {unit}, and '{name}' has {size:,}{counted}.")
        k = _largest(lambda n: works(k=n, l=None) if too_diverse else works(k=n), 1, size)
        advice.append(k and f"a k of at most {k:,}")
        if 0 < k < size:
            faults.append(f"In trials with these settings, the method reached no k above {k:,}.")
    if too_diverse:
        faults.append(f"l = {guarantee.l:g} is more than the whole of '{poorest}' has.")
        steps = 100 if guarantee.diversity == "entropy" else 1
        most = k and _largest(lambda n: works(k=k, l=n / steps), steps, int(diversity * steps + TOLERANCE))
        advice.append(most and f"an l of at most {most / steps:g}")
    remedy = f"Choose {' and '.join(map(str, advice))}." if all(advice) else "Ask for less."
    raise CannotMeet(" ".join([*faults, remedy]))


def _largest(works: Callable[[int], bool], low: int, high: int) -> int:
    """By bisection, the largest whole number in a range that works; 0 if none does."""
    if high >= low and works(high):
        return high
    found, high = 0, high - 1
    while low <= high:
        middle = (low + high) // 2
        if works(middle):
            found, low = middle, middle + 1
        else:
            high = middle - 1
    return found
