"""What the two families that release tables share: making a method's release, and timing that."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from utility_core.anonymize.hierarchy import Hierarchy
from utility_core.anonymize.job import Job
from utility_core.anonymize.make import Made, anonymize, resolved, run_method
from utility_core.anonymize.settings import Settings
from utility_core.errors import InputError
from utility_core.progress import Progress, part, silent
from utility_core.scorecard.card import Entry, Value
from utility_core.scorecard.cost import Work, measure_cost
from utility_core.tables.original import Original


def sample(original: Original, rows: np.ndarray) -> Original:
    """Those rows, with their quasi-identifiers already read, and as the same kinds as in the whole."""
    kinds = {name: original.column(name).kind for name in original.quasi_identifiers}
    taken = Original(
        original.table.take(rows), replace(original.roles, kinds={**original.roles.kinds, **kinds})
    )
    for name in kinds:
        taken.column(name)
    return taken


def release_entry(
    entry: Entry,
    original: Original,
    settings: Settings,
    measure: Callable[[Made, Progress], dict[str, Value]],
    progress: Progress,
    hierarchies: Mapping[str, Hierarchy] | None = None,
    secret: str | None = None,
) -> Entry:
    """`entry` with its measures and costs, or with the reason why the method cannot run."""

    def prepare(rows: np.ndarray) -> Work:
        # The method alone: `anonymize` also reads the release back, which can take far longer.
        given = sample(original, rows), settings, resolved(original, hierarchies)
        return lambda: run_method(Job(*given, np.random.default_rng(), None, silent))

    try:
        made = anonymize(original, settings, hierarchies, secret=secret, progress=part(progress, 0, 3))
    except InputError as error:
        return replace(entry, error=str(error))
    values = measure(made, part(progress, 1, 3))
    cost = measure_cost(original.table.rows, prepare, part(progress, 2, 3))
    return replace(entry, values=values | cost.values, growth={"rows": cost.runs})
