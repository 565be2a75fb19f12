"""The protocol's conditions as datasets, all on the original's folds."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.dummy import DummyClassifier

from utility_core.errors import InputError, Message, quoted
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Dataset, Feature, Rows, build_dataset, fold_priors, make_folds
from utility_core.prediction.engines import make_recipe
from utility_core.prediction.metrics import ScoredPredictions, score_predictions
from utility_core.prediction.real_rows import Unmappable, map_real_rows
from utility_core.prediction.task import PredictionTask
from utility_core.tables.columns import Column
from utility_core.tables.release import Release


@dataclass(frozen=True, eq=False)
class Output:
    dataset: Dataset
    suppressed: np.ndarray
    """For each of the dataset's rows. If the release is paired, those are the original's with a target."""
    real_reason: str | None = None
    """Why the dataset has no real rows."""


class Conditions:
    def __init__(self, task: PredictionTask, config: ClassificationConfig) -> None:
        assert config.random_state is not None
        self.task, self.original, self.config, self.seed = task, task.original, config, config.random_state
        self.classes = task.classes
        self.kept = np.flatnonzero(task.y_true >= 0)
        self.y_true = task.y_true[self.kept]
        sizes = np.bincount(self.y_true)
        self.count = min(config.n_folds, int(sizes.max()))
        if self.count < 2:
            raise InputError(
                f"'{task.original.table.name}' has one row of each class. Give a table with more rows."
            )
        self.folds = make_folds(self.y_true, self.count, config.shuffle, self.seed)
        self.priors = fold_priors(self.y_true, self.folds, self.count, len(self.classes))
        self.warnings: list[str] = []
        if self.count < config.n_folds:
            self.warnings.append(f"No class has {config.n_folds} rows, so {self.count} folds are used.")
        if rare := [name for name, size in zip(self.classes, sizes, strict=True) if size < config.n_folds]:
            warning = (
                f"The class {quoted(rare)} has fewer rows than there are folds ({config.n_folds}). Its "
                "scores, and the mean AUC that includes them, are unreliable: merge rare classes if you can."
            )
            self.warnings.append(Message(warning, cells=quoted(rare)))

    def baseline(self) -> ScoredPredictions:
        params = make_recipe(self.config, "zero_r", self.classes).params
        if params["strategy"] == "prior":
            return score_predictions(self.priors, Rows(self.folds, self.y_true), self.classes)
        # The other strategies may guess row by row.
        probabilities = np.zeros((len(self.y_true), len(self.classes)))
        predicted = np.zeros(len(self.y_true), np.int64)
        for fold in range(self.count):
            test = np.flatnonzero(self.folds == fold)
            train = self.y_true[self.folds != fold]
            try:
                model = DummyClassifier(**params).fit(train, train)
            except ValueError as error:
                raise InputError(f"zero_r: {error} Change its strategy.") from error
            probabilities[np.ix_(test, model.classes_)] = model.predict_proba(test)
            predicted[test] = model.predict(test)
        rows = Rows(np.arange(len(self.y_true)), self.y_true)
        return score_predictions(probabilities, rows, self.classes, predicted=predicted)

    @cached_property
    def input(self) -> Dataset:
        features = [
            _feature(self.original.column(name), self.kept) for name in self.original.quasi_identifiers
        ]
        return self._dataset(features, self.y_true, self.y_true, self.folds)

    def output(self, release: Release, *, real: bool = True) -> Output:
        if release.pairing.paired:
            rows, label, suppressed = self._aligned(release)
            y_true, folds = self.y_true, self.folds
        else:
            rows, y_true, folds = self._own_folds(release)
            suppressed = np.append(release.suppressed, True)[rows]
            label = np.where(suppressed, -1, y_true).astype(np.int16)
        features = [_feature(release.column(name), rows) for name in self.original.quasi_identifiers]
        reason = "It was not asked for."
        if real:
            try:
                mapped = map_real_rows(release)
            except Unmappable as why:
                reason = why.args[0]
            else:
                features = [
                    _joined(own, other, self.kept) for own, other in zip(features, mapped, strict=True)
                ]
                folds = np.concatenate([folds, self.folds])
                dataset = self._dataset(features, label, y_true, folds, self.y_true)
                return Output(dataset, suppressed)
        return Output(self._dataset(features, label, y_true, folds), suppressed, reason)

    def blend(self, release: Release, released: Collection[str]) -> Dataset:
        """A paired release's `released` columns beside the original's others, with no row suppressed.

        A suppressed row shows the label that its values have elsewhere in the release, so that a column is
        not blamed for suppression. Raises Unmappable where those labels are unknown.
        """
        rows, _, suppressed = self._aligned(release)
        features = []
        for name, mapped in zip(self.original.quasi_identifiers, map_real_rows(release), strict=True):
            if name in released:
                own = _feature(release.column(name), rows)
                codes = np.where(suppressed, len(own.values) + mapped.codes[self.kept].astype(int), own.codes)
                features.append(Feature(codes, np.append(own.values, mapped.values), own.categorical))
            else:
                features.append(_feature(self.original.column(name), self.kept))
        return self._dataset(features, self.y_true, self.y_true, self.folds)

    def restored(self, release: Release, intact: Collection[str]) -> Dataset:
        """A paired release with some columns as the original has them. Suppressed rows stay suppressed."""
        rows, label, suppressed = self._aligned(release)
        features = [
            _feature(self.original.column(name), np.where(suppressed, -1, self.kept))
            if name in intact
            else _feature(release.column(name), rows)
            for name in self.original.quasi_identifiers
        ]
        return self._dataset(features, label, self.y_true, self.folds)

    def _dataset(
        self,
        features: list[Feature],
        label: np.ndarray,
        y_true: np.ndarray,
        folds: np.ndarray,
        y_real: np.ndarray | None = None,
    ) -> Dataset:
        """Features go in the table's order, or the order in which they were chosen would move the forest."""
        named = dict(zip(self.original.quasi_identifiers, features, strict=True))
        ordered = [named[name] for name in self.original.table.columns if name in named]
        return build_dataset(ordered, self.classes, label, y_true, folds, self.priors, y_real)

    def _aligned(self, release: Release) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row with a target: its row of the release (-1 if dropped), its label, its suppression."""
        rows = np.full(self.original.table.rows, -1)
        rows[release.pairing.original_rows] = np.arange(release.table.rows)
        rows = rows[self.kept]
        suppressed = np.append(release.suppressed, True)[rows]
        return (
            rows,
            np.where(suppressed, -1, self.task.y_released(release)[rows]).astype(np.int16),
            suppressed,
        )

    def _own_folds(self, release: Release) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """An unpaired release's rows, with a suppressed one (-1) for each that it lacks; classes; folds."""
        released = self.task.y_released(release)
        rows = np.flatnonzero(released >= 0)
        sizes = np.bincount(released[rows], minlength=len(self.classes))
        lacking = np.maximum(np.bincount(self.y_true) - sizes, 0)
        wanted = max(0, len(self.y_true) - len(rows))
        added = np.diff(np.rint(np.cumsum(lacking) * wanted / max(lacking.sum(), 1)), prepend=0).astype(int)
        y_true = np.concatenate([released[rows], np.repeat(np.arange(len(sizes)), added)]).astype(np.int16)
        if np.bincount(y_true).max() < self.count:
            raise InputError(f"'{release.name}' has too few rows for {self.count} folds. Use fewer folds.")
        folds = make_folds(y_true, self.count, self.config.shuffle, self.seed)
        return np.concatenate([rows, np.full(wanted, -1)]), y_true, folds


def _feature(column: Column, rows: np.ndarray) -> Feature:
    """The column in those rows, where row -1 is missing."""
    codes = np.append(column.codes.astype(np.int32), np.int32(len(column.value)))[rows]
    return Feature(codes, np.append(column.value, np.nan), not column.ordered)


def _joined(own: Feature, real: Feature, rows: np.ndarray) -> Feature:
    codes = np.concatenate([own.codes, real.codes[rows].astype(np.int32) + len(own.values)])
    return Feature(codes, np.append(own.values, real.values), own.categorical)
