"""How far a release keeps the declared constraints."""

from collections.abc import Sequence

from utility_core.scorecards.card import Value
from utility_core.serialise import Undefined
from utility_core.tables.constraints.constraint import Constraint
from utility_core.tables.constraints.evaluate import Columns


def consistency(constraints: Sequence[Constraint], original: Columns, released: Columns) -> Value:
    """The release's rows must be the original's, in order."""
    if not constraints:
        return Undefined("No constraint is declared.")
    true = kept = 0
    for constraint in constraints:
        holds = constraint.met(original, original)
        true += int(holds.sum())
        kept += int((holds & ~constraint.broken(released, original)).sum())
    return kept / true if true else Undefined("No row of the original meets a declared constraint.")
