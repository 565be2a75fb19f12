"""What the two families that release tables share: making a method's release, and timing that."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from utility_core.anonymization.make import AnonymizationResult, make_release
from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import Guarantee, Problem
from utility_core.errors import InputError
from utility_core.progress import Progress, part
from utility_core.scorecards.card import Entry, Value
from utility_core.scorecards.cost import Work, measure_cost
from utility_core.tables.original import Original


def release_entry(
    entry: Entry,
    original: Original,
    method: Method,
    measure: Callable[[AnonymizationResult, Progress], dict[str, Value]],
    progress: Progress,
    secret: str | None = None,
) -> Entry:
    """`entry` with its measures and costs, or with the reason why the method cannot run."""

    def prepare(rows: np.ndarray) -> Work:
        # The method alone: `make_release` also reads the release back, which can take far longer.
        sample = original.take(rows)
        for name in sample.quasi_identifiers:
            sample.column(name)
        return lambda: method.run(Problem(sample, method.guarantee or Guarantee()))

    try:
        made = make_release(original, method, secret=secret, progress=part(progress, 0, 3))
    except InputError as error:
        return replace(entry, error=str(error))
    values = measure(made, part(progress, 1, 3))
    cost = measure_cost(original.table.rows, prepare, part(progress, 2, 3))
    return replace(entry, values=values | cost.values, growth={"rows": cost.runs})
