"""What the two families that release tables share: making each method's release, and timing that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from utility_core.anonymization.make import MadeRelease, make_release
from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import Guarantee, Problem
from utility_core.errors import InputError
from utility_core.progress import Progress, part
from utility_core.scorecards.card import MeasuredMethod
from utility_core.scorecards.cost import Work, with_cost
from utility_core.scorecards.families import Contender
from utility_core.tables.original import Original

MeasureRelease = Callable[[MeasuredMethod, MadeRelease, Progress], MeasuredMethod]
"""Adds a family's own measures of a release."""


def _step_alone(original: Original, method: Method, rows: np.ndarray) -> Work:
    """`make_release` also reads the release back and checks it, which can take far longer."""
    sample = original.take(rows)
    for name in sample.quasi_identifiers if method.keeps_rows else sample.table.columns:
        sample.column(name)
    return lambda progress: method.run(Problem(sample, method.guarantee or Guarantee(), progress=progress))


def _measured(
    named: MeasuredMethod,
    original: Original,
    method: Method,
    measure: MeasureRelease,
    secret: str | None,
    progress: Progress,
) -> MeasuredMethod:
    try:
        made = make_release(original, method, secret=secret, progress=part(progress, 0, 3))
        measured = measure(named, made, part(progress, 1, 3))
    except InputError as error:
        return replace(named, error=error.message)
    risk = made.risk.to_json()
    return with_cost(
        replace(measured, risk={key: risk[key] for key in ("status", "findings", "not_checked")}),
        original.table.rows,
        lambda rows: _step_alone(original, method, rows),
        part(progress, 2, 3),
    )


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
    return tuple(
        _measured(
            MeasuredMethod(contender.key, contender.title, contender.label(values)),
            original,
            method,
            measure,
            secret,
            part(progress, step, len(methods), f"{contender.title}: "),
        )
        for step, (contender, method) in enumerate(zip(contenders, methods, strict=True))
    )
