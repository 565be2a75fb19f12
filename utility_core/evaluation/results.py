"""What an evaluation returns."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from utility_core.errors import InputError, suggest
from utility_core.evaluation import export
from utility_core.evaluation.comparison import EvaluationSetup, ReleaseResult
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.scores import Scores
from utility_core.prediction.scoring import Scoring
from utility_core.prediction.task import PredictionTask
from utility_core.tables.original import Original

Figure = Any
"""A `plotly.graph_objects.Figure`. Plotly is loaded only when one is asked for."""
Which = ReleaseResult | str | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation:
    """Models on an original and on its releases.

    The figure methods take a release or its name, and a model's name; by default, the first release and
    the best model on the original.
    """

    quasi_identifiers: tuple[str, ...]
    releases: tuple[ReleaseResult, ...]
    config: ClassificationConfig
    _protocol: EvaluationSetup
    _warnings: tuple[tuple[str | None, str], ...]
    """Each with the name of the release that it is about."""
    _receipt: Callable[[], Mapping[str, Any]]
    _original: Original

    @property
    def rows(self) -> int:
        """The original's rows that have a target."""
        return len(self._protocol.kept)

    @property
    def target(self) -> str:
        return self._protocol.target

    @property
    def task(self) -> str:
        return self._scoring.task

    @property
    def features(self) -> tuple[str, ...]:
        """The predictors beside the quasi-identifiers."""
        return tuple(name for name in self._protocol.predictors if name not in self.quasi_identifiers)

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a regression."""
        return self._protocol.classes

    @property
    def models(self) -> tuple[str, ...]:
        """Those that ran, beside the baseline."""
        return tuple(self.releases[0].classifiers)

    @property
    def baseline(self) -> Scores:
        return self._protocol.baseline.scores

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for _, text in self._warnings))

    def table(self) -> pd.DataFrame:
        """One row for each release, model and condition, with every overall score."""
        return export.score_table(self.releases)

    def class_table(self) -> pd.DataFrame:
        """One row for each release, model, condition and class."""
        return export.class_table(self.releases)

    def roc_table(self) -> pd.DataFrame:
        """The 100 points of every ROC curve."""
        return export.roc_table(self.releases)

    def kept_figure(self) -> Figure:
        """The share of each model's gain that each release keeps."""
        from utility_core.figures.scores import kept_figure

        return kept_figure(self.releases, self.config.tolerance)

    def difference_figure(self, release: Which = None) -> Figure:
        """Output minus input, for each model and metric."""
        from utility_core.figures.scores import difference_figure

        return difference_figure(self._release(release))

    def roc_figure(self, release: Which = None, model: str | None = None, label: str | None = None) -> Figure:
        """One class's ROC curves; by default, the last class's. `model` may be "all"."""
        from utility_core.figures.curves import models_roc_figure, roc_figure

        self._need("classification")
        label = _one_of(self.classes[-1] if label is None else str(label), self.classes, "label")
        if model == "all":
            return models_roc_figure(self._release(release), label)
        return roc_figure(self._scores(release, model), label)

    def prediction_figure(self, release: Which = None, model: str | None = None) -> Figure:
        """A regression's true values against its predictions, in bands of at least 10 people."""
        from utility_core.figures.regression import prediction_figure

        self._need("regression")
        return prediction_figure(self._scores(release, model), self.target)

    def residual_figure(self, release: Which = None, model: str | None = None) -> Figure:
        """The distribution of a regression's errors."""
        from utility_core.figures.regression import residual_figure

        self._need("regression")
        return residual_figure(self._scores(release, model), self.target)

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens evaluate --json` prints."""
        document = {
            "format_version": JSON_FORMAT_VERSION,
            "task": self.task,
            "rows": self.rows,
            "target": self.target,
            "quasi_identifiers": self.quasi_identifiers,
            "features": self.features,
            "classes": self.classes,
            "warnings": self.warnings,
            "config": self.config._written_out(self.task),
            "receipt": self._receipt(),
            "baseline": export.scores_document(self.baseline),
            "releases": [export.release_document(release) for release in self.releases],
        }
        return plain(document)

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def __repr__(self) -> str:
        predictors = len(self._protocol.predictors)
        lines = [
            f"Evaluation: {self.task} of '{self.target}' from {predictors} column(s), {self.rows:,} rows"
        ]
        for release in self.releases:
            verdict = release.verdict()
            lines += [f"  {release.name}: {verdict.sentence}", *(f"    {own}" for own in verdict.caveats)]
        return "\n".join(lines + [f"  {len(self.warnings)} warning(s): see .warnings"] * bool(self.warnings))

    @property
    def _scoring(self) -> Scoring:
        return self._protocol.scoring

    @cached_property
    def _conditions(self) -> Conditions:
        """For fitting more models on the same folds."""
        return Conditions(PredictionTask(self._original), self.config)

    def _without(self, names: Collection[str]) -> "Evaluation | None":
        releases = tuple(release for release in self.releases if release.name not in names)
        warnings = tuple((about, text) for about, text in self._warnings if about not in names)
        return replace(self, releases=releases, _warnings=warnings) if releases else None

    def _with_tolerance(self, tolerance: float) -> "Evaluation":
        if tolerance == self.config.tolerance:
            return self
        releases = tuple(replace(release, _tolerance=tolerance) for release in self.releases)
        return replace(self, releases=releases, config=self.config.replace(tolerance=tolerance))

    def _release(self, release: Which) -> ReleaseResult:
        if not isinstance(release, str):
            return release or self.releases[0]
        named = {own.name: own for own in self.releases}
        return named[_one_of(release, named, "release")]

    def _scores(self, release: Which, model: str | None) -> dict[str, Scores]:
        own = self._release(release)
        if (model := model or own._leading_model) is None:
            return {"baseline": self.baseline}
        return own.classifiers[_one_of(model, own.classifiers, "model")]._conditions

    def _need(self, task: str) -> None:
        if self.task != task:
            raise InputError(f"That figure is for a {task}, and this is a {self.task}.")


def _one_of(name: str, valid: Collection[str], parameter: str) -> str:
    if name not in valid:
        raise InputError(
            f"There is no {parameter} '{name}' in this evaluation. {suggest(name, valid)}", parameter
        )
    return name
