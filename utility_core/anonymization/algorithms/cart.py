"""Sequential synthesis with trees, as in synthpop (Nowok, Raab and Dibben).

Column by column, a tree learns the column from those before it. Each synthetic row falls into a leaf, and
takes the cell of a random real row of that leaf: its donor. More rows are drawn than are needed, and those
are kept that meet the constraints and best match the original's two-way tables.
"""

import numpy as np

from utility_core.anonymization.methods.cart import Cart
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.anonymization.synthesis.base import columns_to_invent
from utility_core.anonymization.synthesis.calibration import calibrated, column_ties
from utility_core.anonymization.synthesis.rare_values import FEWEST_PEOPLE, Drawn, Source
from utility_core.anonymization.synthesis.sequence import Synthesiser, in_turn
from utility_core.errors import Message, quoted
from utility_core.prediction.threads import one_blas_thread
from utility_core.progress import Progress, part
from utility_core.provenance.keys import likely_people, naming_parts, person_key
from utility_core.tables.constraints.constraint import Constraint, declared_constraints
from utility_core.tables.constraints.find import found_constraints
from utility_core.tables.original import looks_like_id

_SPARE_FOR_EACH, _SPARE_ROWS = 3, (1000, 100_000)
"""The further rows that are drawn to choose from: for each that is needed, and the fewest and most in all."""
_MOST_DRAWS = 20
"""For each row that meets the constraints."""


@one_blas_thread
def synthesise(problem: Problem, method: Cart) -> MethodOutput:
    original, roles = problem.original, problem.original.roles
    people = int(likely_people(problem.original).max()) + 1
    if people < 2 * FEWEST_PEOPLE:
        raise CannotMeet(
            f"'{original.table.name}' has {people} people, too few to learn from without copying them. "
            f"Give at least {2 * FEWEST_PEOPLE}, or use another method."
        )
    if people < method.leaf_size:
        raise CannotMeet(
            f"A leaf of {method.leaf_size:,} needs that many people, and '{original.table.name}' has "
            f"{people:,}. Choose a leaf size of at most {people:,}.",
            "leaf_size",
        )
    columns, notes = columns_to_invent(original)
    needed = (
        *roles.quasi_identifiers,
        *roles.sensitive,
        *roles.features,
        roles.target,
        roles.sample_weight,
    )
    keys = naming_parts(original, person_key(original))
    ids = [one.name for one in columns if one.name not in needed and (one.name in keys or looks_like_id(one))]
    if ids:
        notes.append(f"{quoted(ids)} is left out, as it differs for nearly every person, like an id.")
    if keys and not roles.person:
        notes.append(f"Rows with the same {quoted(person_key(original))} count as one person's.")
    sources = []
    for column in columns:
        problem.progress(0.0, f"Finding the rare values of '{column.name}'")
        sources += [] if column.name in ids else [Source(column, likely_people(problem.original))]
    invented = {source.column.name for source in sources}
    constraints = [
        *declared_constraints(original),
        *found_constraints(original, part(problem.progress, 0, 10), loose=True),
    ]
    constraints = [one for one in constraints if not invented.isdisjoint(one.columns)]
    sources = in_turn(sources, constraints, roles.target)
    drawn = _rows(problem, method, sources, constraints)
    made = {}
    for source in sources:
        problem.progress(1.0, f"Writing '{source.column.name}'")
        made[source.column.name] = source.cells(drawn[source.column.name])
    return MethodOutput(made, notes=(*notes, *_notes(sources)), warnings=_warnings(sources))


def _rows(
    problem: Problem, method: Cart, sources: list[Source], constraints: list[Constraint]
) -> dict[str, Drawn]:
    def stage(start: float, end: float) -> Progress:
        return lambda share, doing: problem.progress(start + share * (end - start), doing)

    rows, people, random = problem.original.table.rows, likely_people(problem.original), problem.random
    ties = column_ties(sources, random, stage(0.1, 0.15))
    synthesiser = Synthesiser(problem, sources, constraints, ties, method.leaf_size, stage(0.15, 0.6))
    count = rows + int(np.clip(_SPARE_FOR_EACH * rows, *_SPARE_ROWS))
    drawn = synthesiser.rows(count, stage(0.6, 0.85))
    if (kept := len(drawn[sources[0].column.name].rank)) < rows and kept * _MOST_DRAWS >= count:
        drawn = synthesiser.rows(2 * rows * count // kept, stage(0.85, 0.85))
    if len(drawn[sources[0].column.name].rank) < rows:
        worst = sorted(synthesiser.failures, key=lambda text: -synthesiser.failures[text])[:1]
        raise CannotMeet(
            f"Too few synthetic rows meet {quoted(worst) or 'the constraints'}. Check that the "
            "original's rows do, or drop one of its columns.",
            "constraints",
        )
    fewest = max(FEWEST_PEOPLE, method.leaf_size)
    target = problem.original.roles.target
    chosen = calibrated(sources, drawn, ties, target, people, fewest, random, stage(0.85, 1.0))
    return {name: cells.take(chosen) for name, cells in drawn.items()}


def _notes(sources: list[Source]) -> list[str]:
    rare = f"that fewer than {FEWEST_PEOPLE} people have"
    notes = []
    if names := [source.column.name for source in sources if source.smoothed]:
        notes.append(
            f"In {quoted(names, 12)}, values {rare} are replaced by new ones nearby, and the most extreme "
            "are pulled in."
        )
    if names := [s.column.name for s in sources if s.rare_rows and not s.smoothed and not s.blanked]:
        notes.append(f"In {quoted(names, 12)}, labels {rare} give way to commoner ones.")
    return notes


def _warnings(sources: list[Source]) -> tuple[str, ...]:
    return tuple(
        Message(
            f"About {source.rare_rows / len(source.rank):.0%} of '{source.column.name}' is left blank, as "
            f"fewer than {FEWEST_PEOPLE} people share those values. Group them first, or drop the column.",
            "identifiers",
        )
        for source in sources
        if source.blanked
    )
