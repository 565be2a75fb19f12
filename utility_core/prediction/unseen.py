"""Test what a synthetic release teaches on real people whom its generator never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message
from utility_core.prediction.conditions import POOLED_LABELS, Conditions
from utility_core.prediction.dataset import Dataset, Feature, Rows, build_dataset, labelled, without_labels
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.real_rows import Unmappable, map_real_rows
from utility_core.prediction.runner import while_reporting
from utility_core.prediction.scores import ScoredPredictions
from utility_core.progress import Progress
from utility_core.provenance.exact import Equals
from utility_core.provenance.infer import provenance_of
from utility_core.tables.keys import joined
from utility_core.tables.original import Original
from utility_core.tables.pairing import Pairing
from utility_core.tables.release import Release
from utility_core.tables.table import Table

_UNPAIRED = Pairing("unpaired", "no row of it is anyone's in the original")
_FEWEST_HELD_OUT = 20


@dataclass(frozen=True, eq=False)
class UnseenTest:
    basis: Literal["refit", "holdout"]
    datasets: tuple[Dataset, ...]
    """Each trains on one whole table, and has the people of one fold as its `real_rows`."""
    fold: np.ndarray
    """Shape (n_test_rows,). The dataset that predicts each row."""
    rows: Rows

    def scored(self, predictions: Sequence[Predictions]) -> ScoredPredictions:
        """Pool the predictions of `datasets`."""
        slot, start = np.zeros(len(self.fold), np.int32), 0
        for fold, (dataset, fitted) in enumerate(zip(self.datasets, predictions, strict=True)):
            assert dataset.real_rows is not None
            slot[self.fold == fold] = start + dataset.real_rows.slot
            start += len(fitted.values)
        values, converged = (
            np.concatenate([p.values for p in predictions]),
            all(p.converged for p in predictions),
        )
        rows = replace(self.rows, slot=slot)
        return score_predictions(values, rows, self.datasets[0].classes, converged=converged)


# Each release keeps the datasets of its latest task, so that changing a model's setting remakes nothing.
_remade: WeakKeyDictionary[Table, tuple[str, list[Dataset]]] = WeakKeyDictionary()


def refit_test(conditions: Conditions, release: Release, progress: Progress) -> UnseenTest:
    """Run the release's own method once for each fold, without that fold's people.

    `progress` is called only if there is work left. Raises Unmappable if the method gives nothing to test.
    """
    maker, original = release.source.made_by, conditions.original
    assert maker is not None
    key = repr(
        [conditions.input.digest, original.roles, {n: h.digest for n, h in original.hierarchies.items()}]
    )
    if _remade.get(release.source, ("",))[0] != key:
        _remade[release.source] = key, []
    datasets = _remade[release.source][1]
    for fold in range(len(datasets), conditions.count):
        test = conditions.kept[conditions.folds == fold]
        seen = original.take(np.flatnonzero(~np.isin(conditions.people, conditions.people[test])))
        doing = f"Making {release.name} again without fold {fold + 1} of {conditions.count}"
        try:
            table = while_reporting(
                partial(maker.remake, seen), partial(progress, fold / conditions.count, doing)
            )
        except InputError as error:
            raise Unmappable("Its method could not be run again on a part of the rows.") from error
        remade = Release(table, original, _UNPAIRED)
        dataset = _from_release(conditions, remade, remade, test, conditions.priors[fold])
        datasets[fold : fold + 1] = [dataset]  # another run may have got there first
    return UnseenTest("refit", tuple(datasets), conditions.folds, conditions.rows(conditions.folds))


class Holdout:
    """The original's holdout as test rows. Raises InputError if it cannot serve as such."""

    def __init__(self, conditions: Conditions) -> None:
        original, task = conditions.original, conditions.task
        assert original.holdout is not None
        self.conditions, held = conditions, Release(original.holdout, original, _UNPAIRED)
        for name in filter(None, (task.target, *task.predictors, task.weight_column)):
            if not held.has(name):
                raise InputError(
                    f"The holdout '{held.name}' has no column '{name}'. Give it the original's columns.",
                    "holdout",
                )
        y_true, self._both = task.y_released(held), _stacked(original, held.table, task.predictors)
        usable = labelled(y_true)
        people = self._both.people[original.table.rows :]
        usable &= ~np.isin(people, self._both.people[: original.table.rows])
        shared = [name for name in provenance_of(original).compared if held.has(name)]
        if Equals(held, shared).overlaps or usable.sum() < _FEWEST_HELD_OUT:
            why = (
                f"The holdout '{held.name}' was not used: it needs {_FEWEST_HELD_OUT} people who have "
                "a target, and must not repeat the original's rows."
            )
            raise Unmappable(Message(why, "holdout"))
        weights, used = task.released_weights(held), np.flatnonzero(usable)
        self._test = original.table.rows + used
        self._rows = Rows(
            np.zeros(len(used), np.int32),
            y_true[used],
            None if weights is None else weights[used],
            pd.factorize(people[used])[0] if original.roles.person else None,
            joined(self._both.households[self._test], people[used]) if original.roles.household else None,
        )
        self._prior = conditions.priors.mean(axis=0)
        features = {
            name: Feature.of(self._both.column(name), np.concatenate([conditions.kept, self._test]))
            for name in task.predictors
        }
        self.input = self._of(
            _one_split(conditions, features, conditions.y_true, conditions.weight, len(used), self._prior)
        )
        """The original's own models on the holdout, against which a release's are held."""

    def test(self, release: Release) -> UnseenTest:
        """Raises Unmappable if the holdout's rows cannot be put into the release's labels."""
        expanded = replace(release.table, options=replace(release.table.options, count_column=""))
        read_anew = Release(expanded, self._both, _UNPAIRED)
        return self._of(_from_release(self.conditions, release, read_anew, self._test, self._prior))

    def _of(self, dataset: Dataset) -> UnseenTest:
        return UnseenTest("holdout", (dataset,), self._rows.slot, self._rows)


def _stacked(original: Original, holdout: Table, typed: Sequence[str]) -> Original:
    """The original with the holdout below it, so that both have one numbering of categories."""
    frame = pd.concat([original.table.frame.astype("str"), holdout.frame.astype("str")], ignore_index=True)
    cells = Table.from_frame(frame[original.table.columns], original.table.name).frame
    kinds = {name: source.kind for name in typed if not (source := original.column(name)).missing.all()}
    # The holdout's rows must not sway which cells are missing codes, or how those are numbered.
    codes = {name: original.column(name).missing_codes for name in typed}
    roles = replace(
        original.roles, kinds={**original.roles.kinds, **kinds}, missing={**original.roles.missing, **codes}
    )
    return Original(replace(original.table, frame=cells, raw={}), roles)


def _from_release(
    conditions: Conditions, release: Release, reading: Release, test: np.ndarray, prior: np.ndarray
) -> Dataset:
    """Train on `release`, and test on those rows of the original beside which `reading` reads it."""
    task, rows = conditions.task, np.arange(release.table.rows)
    mapped = map_real_rows(reading, task.predictors, POOLED_LABELS)
    features = {
        name: Feature.of(reading.column(name), rows).followed_by(real, test)
        for name, real in zip(task.predictors, mapped, strict=True)
    }
    y_train = without_labels(task.y_released(release), release.suppressed)
    return _one_split(conditions, features, y_train, task.released_weights(release), len(test), prior)


def _one_split(
    conditions: Conditions,
    features: Mapping[str, Feature],
    y_train: np.ndarray,
    weight: np.ndarray | None,
    tested: int,
    prior: np.ndarray,
) -> Dataset:
    """The last `tested` rows of `features` are the only fold that is predicted."""
    folds = np.repeat(np.array([1, 0], np.int32), [len(y_train), tested])
    ordered, unknown = conditions.ordered(features), np.zeros(tested, y_train.dtype)
    return build_dataset(ordered, conditions.classes, y_train, y_train, folds, prior[None], unknown).weighted(
        weight
    )
