"""What an evaluation returns."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from utility_core.display import Block, Result
from utility_core.errors import InputError, suggest
from utility_core.evaluation import export, summary
from utility_core.evaluation.comparison import EvaluationSetup, ReleaseResult
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.scores import Scores
from utility_core.prediction.scoring import Scoring
from utility_core.prediction.task import PredictionTask
from utility_core.serialise import Json, plain
from utility_core.tables.original import Original

Figure = Any
"""A `plotly.graph_objects.Figure`. Plotly is loaded only when one is asked for."""
Which = ReleaseResult | str | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Result):
    """Models on an original and on its releases.

    The figure methods take a release or its name, and a model's name; by default, the first release and
    the best model on the original.
    """

    quasi_identifiers: tuple[str, ...]
    releases: tuple[ReleaseResult, ...]
    config: ClassificationConfig
    setup: EvaluationSetup
    all_warnings: tuple[tuple[str | None, str], ...]
    """Each with the name of the release that it is about."""
    receipt: Callable[[], Json]
    original: Original
    examples: bool = False
    """Whether its JSON may quote cells."""

    @property
    def rows(self) -> int:
        """The original's rows that have a target."""
        return len(self.setup.kept)

    @property
    def target(self) -> str:
        return self.setup.target

    @property
    def task(self) -> str:
        return self.scoring.task

    @property
    def features(self) -> tuple[str, ...]:
        """The predictors beside the quasi-identifiers."""
        return tuple(name for name in self.setup.predictors if name not in self.quasi_identifiers)

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a regression."""
        return self.setup.classes

    @property
    def models(self) -> tuple[str, ...]:
        """Those that ran, beside the baseline."""
        return tuple(self.releases[0].classifiers)

    @property
    def baseline(self) -> Scores:
        return self.setup.baseline.scores

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text for _, text in self.all_warnings))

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

        return difference_figure(self.find(release))

    def roc_figure(self, release: Which = None, model: str | None = None, label: str | None = None) -> Figure:
        """One class's ROC curves; by default, the last class's. `model` may be "all"."""
        from utility_core.figures.curves import models_roc_figure, roc_figure

        self._need("classification")
        label = _one_of(self.classes[-1] if label is None else str(label), self.classes, "label")
        if model == "all":
            return models_roc_figure(self.find(release), label)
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

    def blocks(self) -> list[Block]:
        return summary.evaluation_blocks(self)

    @property
    def quotes_cells(self) -> bool:
        return self.examples

    def content(self) -> Json:
        record = export.evaluation_record(self)
        return record if self.examples else export.without_examples(plain(record))

    def __repr__(self) -> str:
        predictors = len(self.setup.predictors)
        lines = [
            f"Evaluation: {self.task} of '{self.target}' from {predictors} column(s), {self.rows:,} rows"
        ]
        for release in self.releases:
            verdict = release.verdict()
            lines += [
                f"  {release.name}: {verdict.sentence}",
                *(f"    {caveat}" for caveat in verdict.caveats),
            ]
        return "\n".join(lines + [f"  {len(self.warnings)} warning(s): see .warnings"] * bool(self.warnings))

    @property
    def scoring(self) -> Scoring:
        return self.setup.scoring

    @cached_property
    def conditions(self) -> Conditions:
        """For fitting more models on the same folds."""
        return Conditions(PredictionTask(self.original), self.config)

    def without(self, names: Collection[str]) -> "Evaluation | None":
        releases = tuple(release for release in self.releases if release.name not in names)
        warnings = tuple((about, text) for about, text in self.all_warnings if about not in names)
        return replace(self, releases=releases, all_warnings=warnings) if releases else None

    def with_tolerance(self, tolerance: float) -> "Evaluation":
        if tolerance == self.config.tolerance:
            return self
        releases = tuple(replace(release, tolerance=tolerance) for release in self.releases)
        return replace(self, releases=releases, config=self.config.replace(tolerance=tolerance))

    def find(self, release: Which) -> ReleaseResult:
        if not isinstance(release, str):
            return release or self.releases[0]
        named = {result.name: result for result in self.releases}
        return named[_one_of(release, named, "release")]

    def _scores(self, release: Which, model: str | None) -> dict[str, Scores]:
        result = self.find(release)
        if (model := model or result.leading_model) is None:
            return {"baseline": self.baseline}
        return result.classifiers[_one_of(model, result.classifiers, "model")].conditions

    def _need(self, task: str) -> None:
        if self.task != task:
            raise InputError(f"That figure is for a {task}, and this is a {self.task}.")


def _one_of(name: str, valid: Collection[str], parameter: str) -> str:
    if name not in valid:
        raise InputError(
            f"There is no {parameter} '{name}' in this evaluation. {suggest(name, valid)}", parameter
        )
    return name
