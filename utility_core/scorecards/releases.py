"""What the two families that release tables share: making each method's release, and timing that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from utility_core.anonymization.guarantee import Guarantee
from utility_core.anonymization.make import MadeRelease, make_release
from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import Problem
from utility_core.disclosure.findings import Checks
from utility_core.errors import InputError
from utility_core.progress import Progress, part
from utility_core.scorecards.card import MeasuredMethod
from utility_core.scorecards.cost import Work, with_cost
from utility_core.scorecards.families import Contender
from utility_core.tables.hierarchies.automatic import automatic_hierarchy
from utility_core.tables.original import Original

MeasureRelease = Callable[[MeasuredMethod, MadeRelease, Progress], MeasuredMethod]
"""Adds a family's own measures of a release."""


def _step_alone(original: Original, samples: dict[int, Original], method: Method, rows: np.ndarray) -> Work:
    """`make_release` also reads the release back and checks it, which can take far longer.

    Columns and hierarchies are inputs, whether given or not, and so are made ready untimed.
    Every method is timed on the same rows, so `samples` keeps them by their number.
    """
    sample = samples[len(rows)] = samples.get(len(rows)) or original.take(rows)
    for name in sample.quasi_identifiers if method.keeps_rows else sample.table.columns:
        column = sample.column(name)
        if method.uses_hierarchies and name not in sample.hierarchies:
            automatic_hierarchy(column)
    return lambda progress: method.run(Problem(sample, method.guarantee or Guarantee(), progress=progress))


def measure_contenders(
    original: Original,
    contenders: Sequence[Contender],
    values: Mapping[str, Any],
    measure: MeasureRelease,
    secret: str | None,
    progress: Progress,
) -> tuple[MeasuredMethod, ...]:
    """Each with its measures, findings and costs, or with the reason why it cannot run."""
    methods = [contender.made(values) for contender in contenders]
    found, samples = [], {original.table.rows: original}
    for step, (contender, method) in enumerate(zip(contenders, methods, strict=True)):
        named = MeasuredMethod(contender.key, contender.title, contender.label(values))
        report = part(progress, step, len(methods), f"{contender.title}: ")
        try:
            made = make_release(original, method, secret=secret, progress=part(report, 0, 3))
            measured = measure(named, made, part(report, 1, 3))
        except InputError as error:
            found.append(replace(named, error=error.message))
            continue
        risk = Checks(findings=made.risk.findings, not_checked=made.risk.not_checked)
        prepare = partial(_step_alone, original, samples, method)
        found.append(
            with_cost(replace(measured, risk=risk), original.table.rows, prepare, part(report, 2, 3))
        )
    return tuple(found)
