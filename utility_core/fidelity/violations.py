"""The rows of a release that break the original's constraints."""

from dataclasses import dataclass

import numpy as np

from utility_core.fidelity.distributions import FEWEST_PEOPLE
from utility_core.progress import Progress, silent
from utility_core.provenance.keys import likely_people
from utility_core.tables.constraints.constraint import Constraint, Source, field_constraints
from utility_core.tables.constraints.find import all_constraints
from utility_core.tables.constraints.syntax import Node
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import count_distinct


@dataclass(frozen=True)
class Violation:
    text: str
    source: Source
    original_violations: int
    violations: int
    columns: tuple[str, ...]
    quotes_rare_value: bool
    """Whether it was found, and names a value that only a few people have. The report then withholds it."""


@dataclass(frozen=True)
class Violations:
    constraints: tuple[Violation, ...]
    """The declared, then the found. Those of the codebook's fields are listed only if they are broken."""
    impossible_rows: int
    """The rows that break at least one."""


def count_violations(release: Release, progress: Progress = silent) -> Violations:
    original, listed = release.original, []
    impossible, always = np.zeros(release.table.rows, bool), all_constraints(original, progress)
    for constraint in dict.fromkeys((*always, *field_constraints(original))):
        broken = constraint.broken(release.column, original.column)
        impossible |= broken
        if broken.any() or constraint in always:
            found = constraint.source == "found"
            before = 0 if found else int(constraint.broken(original.column, original.column).sum())
            counts, rare = (before, int(broken.sum())), found and _quotes_rare_value(constraint, original)
            listed.append(Violation(constraint.text, constraint.source, *counts, constraint.columns, rare))
    return Violations(tuple(sorted(listed, key=lambda one: one.source)), int(impossible.sum()))


def _quotes_rare_value(constraint: Constraint, original: Original) -> bool:
    tests = (
        Constraint("", Node("==", (node.operands[0], value)))
        for node in constraint.tree.walk()
        for value in node.operands[1:]
        if value.op in ("number", "text")
    )
    holders = (likely_people(original)[test.met(original.column, original.column)] for test in tests)
    return any(count_distinct(people) < FEWEST_PEOPLE for people in holders)
