"""The protocol's conditions as datasets, all on the original's folds."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Dataset, Feature, Rows, build_dataset, labelled, without_labels
from utility_core.prediction.engines import make_learner
from utility_core.prediction.folds import fold_priors, make_folds, most_folds
from utility_core.prediction.metrics import FEWEST_IN_CLASS, scorable_classes, score_predictions
from utility_core.prediction.models import baseline_model
from utility_core.prediction.real_rows import STRAY_LABELS, Unmappable, map_real_rows
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.task import PredictionTask
from utility_core.provenance.infer import provenance_of
from utility_core.provenance.owners import RowOwners, row_owners
from utility_core.tables.keys import joined, key_codes
from utility_core.tables.original import Original
from utility_core.tables.release import Release

POOLED_LABELS = 0.2
"""As `STRAY_LABELS`, for an unpaired release: synthesisers pool rare values under a label of their own."""


@dataclass(frozen=True, eq=False)
class Output:
    dataset: Dataset
    suppressed: np.ndarray
    """For each of the dataset's rows. If the release is paired, those are the original's with a target."""
    real_reason: str | None = None
    """Why the dataset has no real rows."""
    warnings: tuple[str, ...] = ()


def _people(original: Original) -> tuple[tuple[str, ...], np.ndarray]:
    """The person key, named or else found, and each row's person. Models would memorise those who repeat."""
    if not original.roles.person and (found := provenance_of(original)).has_unnamed_repeats:
        return found.key, found.original_people
    return original.roles.person, original.people


class Conditions:
    """`y_true`, `folds`, `weight` and `person` follow `kept`: the original's rows that have a target."""

    def __init__(self, task: PredictionTask, config: ClassificationConfig) -> None:
        assert config.random_state is not None
        self.task, self.original, self.config, self.seed = task, task.original, config, config.random_state
        self.classes = task.classes
        self.kept = np.flatnonzero(labelled(task.y_true))
        self.y_true = task.y_true[self.kept]
        self.weight = None if task.weights is None else task.weights[self.kept]
        self.key, self.people = _people(self.original)
        self.person = pd.factorize(self.people[self.kept])[0] if self.key else None
        self.household = (
            joined(self.original.households[self.kept], self.person)
            if self.original.roles.household
            else None
        )
        self.count = min(config.n_folds, most_folds(self.y_true, self.person))
        self._unit = "rows" if self.person is None else "people"
        if self.count < 2:
            raise InputError(
                f"'{self.original.table.name}' has too few {self._unit} for two folds: one"
                f"{' of each class' * bool(self.classes)}. Give a table with more {self._unit}."
            )
        self.folds = make_folds(self.y_true, self.count, config.shuffle, self.seed, self.person)
        if self.weight is not None and np.count_nonzero(np.bincount(self.folds, self.weight)) < 2:
            raise InputError(
                f"Nearly all rows with a target have a '{task.weight_column}' of 0. Choose other weights.",
                "sample_weight",
            )
        self.priors = fold_priors(self.y_true, self.folds, self.count, len(self.classes), self.weight)

    def rows(self, slot: np.ndarray) -> Rows:
        """The original's rows as test rows."""
        return Rows(slot, self.y_true, self.weight, self.person, self.household)

    @cached_property
    def warnings(self) -> list[str]:
        found, wanted = [], self.config.n_folds
        if self.count < wanted:
            lack = f"No class has {wanted}" if self.classes else f"There are fewer than {wanted}"
            found.append(f"{lack} {self._unit}, so {self.count} folds are used.")
        if self.key != self.original.roles.person:
            text = (
                f"Rows with the same {quoted(self.key)} seem to be one person's, so they share a fold. Name "
                "that key to have k count people too."
            )
            found.append(Message(text, "person", values=self.key))
        if not self.classes:
            return found
        rows = self.rows(self.folds)
        people, scorable = (
            rows.people(self.y_true, len(self.classes)),
            scorable_classes(rows, len(self.classes)),
        )
        if rare := [name for name, size in zip(self.classes, people, strict=True) if size < FEWEST_IN_CLASS]:
            which = "The class" if len(rare) == 1 else "Each of the classes"
            warning = (
                f"{which} {quoted(rare)} has fewer than {FEWEST_IN_CLASS} {self._unit}. Its scores, and "
                "the mean AUC that includes them, are unreliable: merge rare classes if you can."
                + " The verdict rests on the other classes."
                * bool(scorable.any())
            )
            found.append(Message(warning, cells=quoted(rare)))
        return found

    def baseline(self) -> ScoredPredictions:
        name = baseline_model().name
        if not self.classes or self.config.params_of(name)["strategy"] == "prior":
            return score_predictions(self.priors, self.rows(self.folds), self.classes)
        params = make_learner(self.config, name, self.classes).params
        # The other strategies may guess row by row.
        y_proba = np.zeros((len(self.y_true), len(self.classes)))
        y_pred = np.zeros(len(self.y_true), np.int64)
        for fold in range(self.count):
            test, train = np.flatnonzero(self.folds == fold), np.flatnonzero(self.folds != fold)
            weight = None if self.weight is None else self.weight[train]
            try:
                model = (
                    baseline_model().build("classification", params).fit(train, self.y_true[train], weight)
                )
            except ValueError as error:
                raise InputError(f"{name}: {error} Change its strategy.") from error
            y_proba[np.ix_(test, model.classes_)] = model.predict_proba(test)
            y_pred[test] = model.predict(test)
        return score_predictions(y_proba, self.rows(np.arange(len(y_pred))), self.classes, predicted=y_pred)

    @cached_property
    def input(self) -> Dataset:
        features = {name: Feature.of(self.original.column(name), self.kept) for name in self.task.predictors}
        return self._paired(features, self.y_true, self.weight)

    def output(self, release: Release, *, real: bool = True) -> Output:
        paired, copies = release.pairing.paired, None
        if paired:
            rows, y_train, suppressed = self._aligned(release)
            folds, test = self.folds, self.rows(self.folds)
        else:
            copies = row_owners(provenance_of(release))
            rows, folds, test = self._own_folds(release, copies)
            suppressed = np.append(release.suppressed, True)[rows]
            y_train = without_labels(test.y_true, suppressed)
        features = {name: Feature.of(release.column(name), rows) for name in self.task.predictors}
        reason, y_real = None if real else "It was not asked for.", None
        if real:
            try:
                stray = STRAY_LABELS if paired else POOLED_LABELS
                mapped = map_real_rows(release, self.task.predictors, stray)
            except Unmappable as why:
                reason = why.args[0]
            else:
                pairs = zip(features.items(), mapped, strict=True)
                features = {name: released.followed_by(other, self.kept) for (name, released), other in pairs}
                folds, y_real = np.concatenate([folds, self.folds]), self.y_true
        dataset = build_dataset(
            self.ordered(features), self.classes, y_train, test.y_true, folds, self.priors, y_real
        )
        dataset = replace(
            dataset.weighted(self._released_weights(release, rows)),
            rows=replace(test, slot=dataset.rows.slot),
            real_rows=dataset.real_rows and self.rows(dataset.real_rows.slot),
        )
        warning = (
            f"'{release.name}' repeats rows or copies the original's. One person's rows were kept in one "
            "fold, so that no model is tested on a copy of a row that it was trained on."
        )
        return Output(dataset, suppressed, reason, (warning,) if copies else ())

    def blend(self, release: Release, released: Collection[str]) -> Dataset:
        """A paired release's `released` columns beside the original's others, with no row suppressed.

        A suppressed row shows the label that its values have elsewhere in the release, so that a column is
        not blamed for suppression. Raises Unmappable where those labels are unknown.
        """
        (rows, y_train, suppressed), task = self._aligned(release), self.task
        features = {}
        for name, mapped in zip(task.predictors, map_real_rows(release, task.predictors), strict=True):
            if name in released:
                both = Feature.of(release.column(name), rows).followed_by(mapped, self.kept)
                features[name] = both.take(np.arange(len(rows)) + len(rows) * suppressed)
            else:
                features[name] = Feature.of(self.original.column(name), self.kept)
        y_train = np.where(suppressed, self.y_true, y_train) if task.target in released else self.y_true
        weight = self._released_weights(release, rows) if task.weight_column in released else self.weight
        return self._paired(features, y_train, weight)

    def restored(self, release: Release, intact: Collection[str]) -> Dataset:
        """A paired release with some columns as the original has them. Suppressed rows stay suppressed."""
        (rows, y_train, suppressed), task = self._aligned(release), self.task
        features = {}
        for name in task.predictors:
            if name in intact:
                hidden = rows < 0 if name in task.features else suppressed
                features[name] = Feature.of(self.original.column(name), np.where(hidden, -1, self.kept))
            else:
                features[name] = Feature.of(release.column(name), rows)
        y_train = without_labels(self.y_true, suppressed) if task.target in intact else y_train
        weight = self.weight if task.weight_column in intact else self._released_weights(release, rows)
        return self._paired(features, y_train, weight)

    def ordered(self, features: Mapping[str, Feature]) -> list[Feature]:
        """In the table's order, or the order in which they were chosen would move the forest."""
        return [features[name] for name in self.original.table.columns if name in features]

    def _paired(
        self, features: Mapping[str, Feature], y_train: np.ndarray, weight: np.ndarray | None
    ) -> Dataset:
        dataset = build_dataset(
            self.ordered(features), self.classes, y_train, self.y_true, self.folds, self.priors
        )
        return replace(dataset.weighted(weight), rows=self.rows(dataset.rows.slot))

    def _released_weights(self, release: Release, rows: np.ndarray) -> np.ndarray | None:
        weights = self.task.released_weights(release)
        return None if weights is None else np.append(weights, weights.mean())[rows]

    def _aligned(self, release: Release) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row with a target: its row of the release (-1 if dropped), its label, its suppression."""
        rows = np.full(self.original.table.rows, -1)
        rows[release.pairing.original_rows] = np.arange(release.table.rows)
        rows = rows[self.kept]
        suppressed = np.append(release.suppressed, True)[rows]
        return rows, without_labels(self.task.y_released(release)[rows], suppressed), suppressed

    def _own_folds(self, release: Release, copies: RowOwners | None) -> tuple[np.ndarray, np.ndarray, Rows]:
        """An unpaired release's rows, with a suppressed one (-1) for each that it lacks; folds; test rows."""
        released = self.task.y_released(release)
        rows = np.flatnonzero(labelled(released))
        lacking = self._lacking(released[rows], max(0, len(self.y_true) - len(rows)))
        y_true = np.concatenate([released[rows], lacking]).astype(released.dtype)
        person = None
        if copies:
            person = pd.factorize(np.concatenate([copies.person[rows], -1 - np.arange(len(lacking))]))[0]
        if most_folds(y_true, person) < self.count:
            raise InputError(f"'{release.name}' has too few rows for {self.count} folds. Use fewer folds.")
        folds = make_folds(y_true, self.count, self.config.shuffle, self.seed, person)
        if copies:
            fold_of = np.full(self.original.table.rows + 1, -1)
            fold_of[self.people[self.kept]] = self.folds
            theirs = fold_of[np.append(self.people, -1)[copies.source[rows]]]
            folds[: len(rows)] = np.where(theirs >= 0, theirs, folds[: len(rows)])
        rows = np.concatenate([rows, np.full(len(lacking), -1)])
        weight = self._released_weights(release, rows)
        weight, household = weight if weight is None or weight.any() else None, None
        if (key := self.original.roles.household) and release.has(key):
            keys = np.append(key_codes(release.table, [key]), -1)[rows]
            household = joined(np.where(rows < 0, -1 - np.arange(len(rows)), keys), person)
        return rows, folds, Rows(folds, y_true, weight, person, household)

    def _lacking(self, released: np.ndarray, wanted: int) -> np.ndarray:
        """Shape (wanted,). The likely labels of the rows that an unpaired release dropped."""
        if not self.classes:
            return np.quantile(self.y_true, (np.arange(wanted) + 0.5) / max(wanted, 1))
        short = np.maximum(np.bincount(self.y_true) - np.bincount(released, minlength=len(self.classes)), 0)
        added = np.diff(np.rint(np.cumsum(short) * wanted / max(short.sum(), 1)), prepend=0).astype(int)
        return np.repeat(np.arange(len(short)), added)
