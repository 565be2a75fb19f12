"""Someone who knows the sensitive column for some rows of a release, and predicts it for the others."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from utility_core.errors import InputError
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Dataset, Feature, build_dataset
from utility_core.prediction.engines import Fit, make_learner
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.models import MODELS
from utility_core.prediction.runner import Runner
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.task import PredictionTask
from utility_core.prediction.uncertainty import beats_baseline
from utility_core.progress import Progress, part
from utility_core.tables.columns.column import Column
from utility_core.tables.original import Original
from utility_core.tables.release import Release

# Mondrian's hundreds of sets, times a dozen classes, would keep logistic regression busy for many minutes.
_MOST_WEIGHTS = 1000


@dataclass(frozen=True)
class Models:
    config: ClassificationConfig
    runner: Runner

    def scored(
        self, dataset: Dataset, names: tuple[str, ...], about: str, progress: Progress
    ) -> dict[str, ScoredPredictions]:
        tasks = [Fit(dataset, make_learner(self.config, name, dataset.classes), about) for name in names]
        return dict(zip(names, self.runner.scored(tasks, progress), strict=True))


@dataclass(frozen=True)
class Attack:
    """The best that any of the classifiers does."""

    auc: float
    beats_chance: bool
    privacy_level: float


def _features(column: Column, rows: np.ndarray) -> list[Feature]:
    """`*` is a value of its own here, since the pattern of blanks can leak the secret."""
    codes = column.codes[rows]
    if not column.ordered:
        return [Feature(codes, column.state_rank.astype(float), True)]
    blanks = [Feature(codes, column.missing * (2.0 + column.state), True)] if column.missing.any() else []
    return [Feature(codes, column.value, False), *blanks]


def _pooled(features: list[Feature], most: int) -> list[Feature]:
    """With only the `most` commonest labels kept apart; `features` itself if it has no more than that."""
    counts = [np.bincount(f.codes, minlength=len(f.values)) for f in features]
    sizes = np.sort(
        np.concatenate([[0], *(n for n, f in zip(counts, features, strict=True) if f.categorical)])
    )
    if np.count_nonzero(sizes) <= most:
        return features
    return [
        replace(f, values=np.where(n > sizes[-most - 1], f.values, len(f.values))) if f.categorical else f
        for n, f in zip(counts, features, strict=True)
    ]


class Observer:
    def __init__(self, original: Original, models: Models) -> None:
        sensitive = original.roles.first_sensitive
        if sensitive is None:
            raise InputError("No sensitive column is chosen. Choose the column to protect.", "sensitive")
        if sensitive in original.quasi_identifiers:
            raise InputError(
                f"The sensitive column '{sensitive}' is also a quasi-identifier. Give it one role."
            )
        self.names, self.models = original.quasi_identifiers, models
        self.conditions = Conditions(PredictionTask(original, sensitive, role="sensitive"), models.config)
        self.warnings = list(self.conditions.warnings)

    def attack(self, columns: Callable[[str], Column], about: str, progress: Progress) -> Attack:
        """`columns` gives a table's quasi-identifiers, in the original's order of rows."""
        conditions = self.conditions
        features = [feature for name in self.names for feature in _features(columns(name), conditions.kept)]
        pooled = _pooled(features, _MOST_WEIGHTS // len(conditions.classes))
        names = self.models.config.models
        scored: list[ScoredPredictions] = []
        for step, name in enumerate(names):
            seen = pooled if MODELS[name].weight_for_each_label else features
            if seen is not features:
                self.warnings.append(
                    f"For speed, {MODELS[name].title.lower()} saw the rarest labels of {about} as one. Any "
                    "other classifier saw them all."
                )
            dataset = build_dataset(
                seen,
                conditions.classes,
                conditions.y_true,
                conditions.y_true,
                conditions.folds,
                conditions.priors,
            )
            scored += self.models.scored(dataset, (name,), about, part(progress, step, len(names))).values()
        return self._best(scored)

    def attack_synthetic(self, release: Release, progress: Progress) -> Attack:
        """Learn from invented rows, whose sensitive column is published, and predict the real people's."""
        output = self.conditions.output(release)
        dataset, people = output.dataset, output.dataset.real_rows
        if people is None:
            raise InputError(f"'{release.name}' cannot be tried on the real people. {output.real_reason}")
        scored = self.models.scored(dataset, self.models.config.models, release.name, progress)
        return self._best(
            [score_predictions(one.y_proba, people, dataset.classes) for one in scored.values()]
        )

    def _best(self, scored: list[ScoredPredictions]) -> Attack:
        conditions = self.conditions
        best = max(scored, key=lambda each: each.scores.auc)
        chances = (each.y_proba[each.rows.slot, conditions.y_true] for each in scored)
        log_loss = min(-np.log(np.maximum(chance, np.finfo(float).eps)).mean() for chance in chances)
        entropy = -np.log(np.bincount(conditions.y_true)[conditions.y_true] / len(conditions.y_true)).mean()
        privacy = min(1.0, float(log_loss / entropy))
        return Attack(best.scores.auc, beats_baseline(best, "auc", 0.5, conditions.count), privacy)
