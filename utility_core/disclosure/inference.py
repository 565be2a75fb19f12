"""Guessing a sensitive column: from the pattern in everyone's rows, and from a person's own."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from utility_core.disclosure.holdout import FEWEST_PEOPLE, Trial
from utility_core.disclosure.nearest import MISSING_CODE, nearest
from utility_core.errors import InputError
from utility_core.measures.measure import Interval
from utility_core.progress import Progress, part, silent
from utility_core.provenance.links import Z
from utility_core.provenance.provenance import Provenance, sample_people
from utility_core.serialise import Undefined
from utility_core.tables.columns.column import Column
from utility_core.tables.original import Original
from utility_core.tables.roles import Roles

_CLOSE = 0.2
"""A guess at a number is right within this many deviations."""
_MOST_ROWS = 5000
_MOST_VALUES = 30


def attack_inference(
    trial: Trial,
    name: str,
    quasi_identifiers: Collection[str],
    sensitive: Collection[str],
    progress: Progress = silent,
) -> Interval | Undefined:
    """The share of the wrong guesses about other people that turn right for members.

    The guess is the value in the nearest row, by the quasi-identifiers or by all columns but the sensitive.
    """
    known = set(trial.people.names) - set(sensitive)
    true, shown = trial.people.only([name]), trial.release.only([name])
    if not len(true.axes) or not known:
        return Undefined(f"'{name}' or the columns to guess it from cannot be compared with the original's")
    recorded, usable = (
        side.axes[0] != MISSING_CODE if side.categorical[0] else ~side.axes[1:].any(axis=0)
        for side in (true, shown)
    )
    rows = np.flatnonzero(usable)
    sides = [recorded & trial.member, recorded & ~trial.member]
    if not len(rows) or min(side.sum() for side in sides) < FEWEST_PEOPLE:
        return Undefined(f"'{name}' is recorded for too few people")
    attempts = []
    choices = dict.fromkeys(filter(None, map(frozenset, (known, known & set(quasi_identifiers)))))
    for step, names in enumerate(choices):
        among = trial.release.only(names).take(rows)
        found = nearest(trial.people.only(names), among, progress=part(progress, step, len(choices)))
        attempts.append(true.distances(shown.take(rows[found.row])) > _CLOSE)

    def errors(wrong: np.ndarray, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.array([(wrong & half & s).sum() for s in sides]), np.array(
            [(half & s).sum() for s in sides]
        )

    def lead(wrong: np.ndarray) -> float:
        counts, sizes = errors(wrong, trial.choosing)
        return float(np.diff(counts / np.maximum(sizes, 1))[0])

    counts, sizes = errors(max(attempts, key=lead), ~trial.choosing)
    # Katz's interval for a ratio of two shares.
    rates = (counts + 0.5) / (sizes + 0.5)
    spread = np.exp(Z * np.sqrt((1 / (counts + 0.5) - 1 / (sizes + 0.5)).sum()))
    ratio = rates[0] / rates[1]
    return Interval(*np.clip(1 - ratio * np.array([1, spread, 1 / spread]), 0, 1).tolist())


def guessing_auc(provenance: Provenance, name: str, progress: Progress = silent) -> float | Undefined:
    """How well the scorecard's observer predicts `name` from the quasi-identifiers, in a sample."""
    from utility_core.disclosure.observer import Models, Observer
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner

    table, roles = provenance.subject.table, provenance.original.roles
    if provenance.kind == "synthetic":
        return Undefined("the rows are nobody's")
    if name not in table.frame.columns or name in roles.quasi_identifiers:
        return Undefined(f"'{name}' is not published beside the quasi-identifiers")
    if len(table.labels(name)) > _MOST_VALUES:
        return Undefined(f"'{name}' has more than {_MOST_VALUES} values")
    rows = np.sort(
        sample_people(np.arange(table.rows) if provenance.people is None else provenance.people, _MOST_ROWS)
    )
    names = tuple(column for column in roles.quasi_identifiers if column in table.frame.columns)
    missing = {name: provenance.original.codebook.variable(name).missing}
    config = ClassificationConfig(n_folds=5, active_models=["logistic_regression", "naive_bayes"])
    try:
        sample = Original(
            table.take(rows), Roles(quasi_identifiers=names, sensitive=(name,), missing=missing)
        )
        observer = Observer(sample, Models(config, Runner(jobs=1)))

        def read(column: str) -> Column:
            whole = provenance.subject.column(column)
            return replace(whole, codes=whole.codes[rows])

        return float(observer.attack(read, f"'{table.name}'", progress).auc)
    except InputError:
        return Undefined(f"too few rows have each value of '{name}'")
