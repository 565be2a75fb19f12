"""Each condition's test rows, and the keys under which a study holds their predictions."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from utility_core.studies.version1.frozen.pairing import Pairing
from utility_core.studies.version1.frozen.real_rows import Feature, Unmappable, map_real_rows
from utility_core.studies.version1.frozen.release import Original, Release
from utility_core.studies.version1.frozen.table import group_rows

_SEEDED = ("logistic_regression", "random_forest", "zero_r")


class Rows(NamedTuple):
    slot: np.ndarray
    """Which prediction is each row's."""
    y_true: np.ndarray


@dataclass(frozen=True, eq=False)
class Dataset:
    digest: str
    slots: int
    """How many predictions a model made on it."""
    rows: Rows
    real_rows: Rows | None


@dataclass(frozen=True, eq=False)
class Output:
    dataset: Dataset
    suppressed: np.ndarray
    real_reason: str | None
    """Why the dataset has no real rows."""


class Conditions:
    """`y_true` and `folds` follow `kept`: the original's rows that have a target."""

    def __init__(self, original: Original, config: Mapping[str, Any]) -> None:
        """`config` is as format 1 stored it, with every default written out."""
        self.original, self.config = original, config
        target = original.column(original.target)
        size = len(target.distinct)
        self.classes = tuple(target.labels[np.unique(target.rank, return_index=True)[1][:size]].tolist())
        self.kept = np.flatnonzero(target.rank[target.codes] < size)
        self.y_true = target.rank.astype(np.int16)[target.codes[self.kept]]
        self.count = min(config["n_folds"], int(np.bincount(self.y_true).max()))
        self.folds = self._folds(self.y_true)
        held_out = np.bincount(self.folds * size + self.y_true, None, self.count * size).reshape(-1, size)
        training = held_out.sum(axis=0) - held_out
        self.priors = training / training.sum(axis=1, keepdims=True)
        features = {name: Feature.of(original.column(name), self.kept) for name in original.quasi_identifiers}
        self.input = self._dataset(features, self.y_true, self.y_true, self.folds)

    def output(self, release: Release, pairing: Pairing) -> Output:
        names, released, blank = self.original.quasi_identifiers, self._y_released(release), release.blank
        if pairing.original_rows is not None:
            rows = np.full(self.original.table.rows, -1)
            rows[pairing.original_rows] = np.arange(release.table.rows)
            rows, y_true, folds = rows[self.kept], self.y_true, self.folds
            blank = blank & ~self.original.blank[pairing.original_rows]
        else:
            rows = np.flatnonzero(released >= 0)
            lacking = self._lacking(released[rows])
            y_true = np.concatenate([released[rows], lacking]).astype(np.int16)
            rows, folds = np.concatenate([rows, np.full(len(lacking), -1)]), self._folds(y_true)
        suppressed = np.append(blank, True)[rows]
        y_train, reason = np.where(suppressed, -1, released[rows]), None
        features = {name: Feature.of(release.column(name), rows) for name in names}
        try:
            mapped = zip(names, map_real_rows(release, pairing), strict=True)
            features = {name: features[name].followed_by(real, self.kept) for name, real in mapped}
            folds = np.concatenate([folds, self.folds])
        except Unmappable as why:
            reason = why.args[0]
        return Output(self._dataset(features, y_train, y_true, folds), suppressed, reason)

    def key(self, dataset: Dataset, model: str, engine: str) -> str:
        preprocessing = self.config["classifiers"][model].get("preprocessing", {})
        settings = json.dumps([model, engine, self._params(model), preprocessing], sort_keys=True)
        return hashlib.sha256((dataset.digest + settings).encode()).hexdigest()

    def baseline(self) -> tuple[np.ndarray, Rows, np.ndarray | None]:
        """Its probabilities, its test rows, and its guesses where they are not the likeliest class."""
        params = self._params("zero_r")
        if params["strategy"] == "prior":
            return self.priors, Rows(self.folds, self.y_true), None
        from sklearn.dummy import DummyClassifier

        size = len(self.y_true)
        y_proba, y_pred = np.zeros((size, len(self.classes))), np.zeros(size, np.int64)
        for fold in range(self.count):
            test, train = np.flatnonzero(self.folds == fold), np.flatnonzero(self.folds != fold)
            model = DummyClassifier(**params).fit(train, self.y_true[train])
            y_proba[np.ix_(test, model.classes_)] = model.predict_proba(test)
            y_pred[test] = model.predict(test)
        return y_proba, Rows(np.arange(size), self.y_true), y_pred

    def _params(self, model: str) -> dict[str, Any]:
        params = {
            k: math.inf if v == "inf" else v for k, v in self.config["classifiers"][model]["params"].items()
        }
        if isinstance(weights := params.get("class_weight"), dict):
            params["class_weight"] = {place: weights.get(name, 1) for place, name in enumerate(self.classes)}
        if params.get("constant") is not None:
            params["constant"] = self.classes.index(str(params["constant"]))
        if model in _SEEDED and params.get("random_state") is None:
            params["random_state"] = self.config["random_state"]
        return params

    def _folds(self, y_true: np.ndarray) -> np.ndarray:
        random, folds = np.random.RandomState(self.config["random_state"]), np.empty(len(y_true), np.int32)
        label = pd.factorize(y_true)[0]
        by_class = np.argsort(label, kind="stable")
        for places in np.split(np.arange(len(label)), np.cumsum(np.bincount(label))[:-1]):
            dealt = np.sort(places % self.count)
            folds[by_class[places]] = random.permutation(dealt) if self.config["shuffle"] else dealt
        return folds

    def _y_released(self, release: Release) -> np.ndarray:
        column, known = (
            release.column(self.original.target),
            self.original.column(self.original.target).distinct,
        )
        value = column.single_values()
        place = np.minimum(np.searchsorted(known, value), len(known) - 1)
        return np.where(known[place] == value, place, -1).astype(np.int16)[column.codes]

    def _lacking(self, released: np.ndarray) -> np.ndarray:
        """The likely labels of the rows that an unpaired release dropped."""
        wanted = max(0, len(self.y_true) - len(released))
        short = np.maximum(np.bincount(self.y_true) - np.bincount(released, minlength=len(self.classes)), 0)
        added = np.diff(np.rint(np.cumsum(short) * wanted / max(short.sum(), 1)), prepend=0).astype(int)
        return np.repeat(np.arange(len(short)), added)

    def _dataset(
        self, named: Mapping[str, Feature], y_train: np.ndarray, y_true: np.ndarray, folds: np.ndarray
    ) -> Dataset:
        """Any rows beyond those of `y_true` are the original's, in the release's labels."""
        features = [named[name] for name in self.original.table.columns if name in named]
        distinct = [
            pd.factorize(f.values, use_na_sentinel=False)[0].astype(np.int32)[f.codes] for f in features
        ]
        pattern, member = group_rows(distinct)
        slot, first = group_rows([folds, pattern])
        order = np.argsort(folds[first], kind="stable")
        slot, first = np.argsort(order).astype(np.int32)[slot], first[order]
        own, real = slot[: len(y_true)], slot[len(y_true) :]
        digest = hashlib.sha256("\x00".join(self.classes).encode())
        for part in (y_train, pattern[first], folds[first], own, np.array([f.categorical for f in features])):
            digest.update(b"%d:" % len(part) + part.astype("<i4").tobytes())
        for numbers in (np.column_stack([f.values[f.codes[member]] for f in features]), self.priors):
            digest.update(np.nan_to_num(numbers, nan=-np.inf).astype("<f8").tobytes())
        real_rows = Rows(real, self.y_true) if len(real) else None
        return Dataset(digest.hexdigest(), len(first), Rows(own, y_true), real_rows)
