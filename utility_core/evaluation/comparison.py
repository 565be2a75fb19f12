"""The results for one model, and for one release."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from utility_core.disclosure.wording import status_sentence
from utility_core.fidelity.changes import changes_sentence, others_changed
from utility_core.measures import SCORES
from utility_core.measures.measure import Interval, Measure
from utility_core.prediction.metrics import scorable_classes
from utility_core.prediction.scores import ScoredPredictions, Scores
from utility_core.prediction.scoring import Scoring, scoring_of
from utility_core.prediction.uncertainty import PairedEstimates, paired_estimates
from utility_core.prediction.verdict import RealBasis, Verdict, judge
from utility_core.tables.release import Release


@dataclass(frozen=True, eq=False, kw_only=True)
class EvaluationSetup:
    """What all the results of one evaluation share."""

    target: str
    predictors: tuple[str, ...]
    classes: tuple[str, ...]
    folds: int
    kept: np.ndarray
    """Shape (n_rows,). The original's rows that have a target."""
    baseline: ScoredPredictions
    missing_models: tuple[str, ...] = ()
    """Those that a stopped run did not finish."""

    @property
    def scoring(self) -> Scoring:
        return scoring_of(self.classes)

    def measure(self, metric: str) -> Measure:
        """Its description. One in the target's unit gets the decimals that suit the baseline's error."""
        measure, size = SCORES[metric], getattr(self.baseline.scores, metric)
        if not measure.form.endswith("g") or not size > 0:
            return measure
        return replace(measure, form=f",.{max(0, 4 - math.floor(math.log10(size)))}f")

    @cached_property
    def scorable(self) -> bool:
        return not self.classes or bool(scorable_classes(self.baseline.rows, len(self.classes)).any())


@dataclass(frozen=True, eq=False, repr=False)
class ModelResult:
    """One model on the original and on one release."""

    engine: str
    _protocol: EvaluationSetup
    _paired: bool
    _input: ScoredPredictions
    _output: ScoredPredictions
    _real: ScoredPredictions | None = None
    _holdout_input: ScoredPredictions | None = None

    @property
    def input(self) -> Scores:
        return self._input.scores

    @property
    def output(self) -> Scores:
        return self._output.scores

    @property
    def real(self) -> Scores | None:
        """Trained on the release and tested on real people, where those can be put into its labels."""
        return self._real.scores if self._real else None

    @property
    def holdout_input(self) -> Scores | None:
        """Where the real people are a holdout: trained on the original and tested on them."""
        return self._holdout_input.scores if self._holdout_input else None

    @cached_property
    def differences(self) -> dict[str, Interval]:
        """Output minus input, for each metric."""
        return {metric: self._estimates(metric).contrast() for metric in self._protocol.scoring.metrics}

    @cached_property
    def real_differences(self) -> dict[str, Interval] | None:
        metrics = self._protocol.scoring.metrics
        return {metric: self._real_estimates(metric).contrast() for metric in metrics} if self._real else None

    @property
    def gain_kept(self) -> Interval | None:
        """The share of the input's AUC gain or R² that the output keeps, if the input clearly has any."""
        return self._headline.ratio(self._protocol.scoring.origin)

    @property
    def real_gain_kept(self) -> Interval | None:
        return self._real_headline.ratio(self._protocol.scoring.origin) if self._real_headline else None

    @property
    def headline_gain_kept(self) -> Interval | None:
        """The one that a verdict quotes: for an unpaired release, that on real people if there is one."""
        return self.real_gain_kept if self._real and not self._paired else self.gain_kept

    @property
    def relative_accuracy(self) -> float | None:
        if not (self._accuracy_gain and self._accuracy_gain.estimate):
            return None
        return (
            self.output.accuracy - self._protocol.baseline.scores.accuracy
        ) / self._accuracy_gain.estimate + 0.0

    @property
    def relative_accuracy_reliable(self) -> bool:
        """Whether the input's accuracy is clearly above the baseline's."""
        return self._accuracy_gain is not None and self._accuracy_gain.low > 0

    @property
    def brier_skill_score(self) -> float | None:
        if not self._protocol.classes:
            return None
        if self.input.brier:
            return 1 - self.output.brier / self.input.brier
        return None if self.output.brier else 0.0

    @property
    def _conditions(self) -> dict[str, Scores]:
        found = {
            "baseline": self._protocol.baseline.scores,
            "input": self.input,
            "output": self.output,
            "holdout_input": self.holdout_input,
            "real": self.real,
        }
        return {name: scores for name, scores in found.items() if scores}

    @property
    def _judged(self) -> tuple[Scores, Scores]:
        """The two conditions that `headline_gain_kept` compares."""
        if self.real and not self._paired:
            return self.holdout_input or self.input, self.real
        return self.input, self.output

    @cached_property
    def _headline(self) -> PairedEstimates:
        return self._estimates("headline")

    @cached_property
    def _real_headline(self) -> PairedEstimates | None:
        return self._real_estimates("headline") if self._real else None

    @cached_property
    def _accuracy_gain(self) -> Interval | None:
        own = self._protocol
        if not own.classes:
            return None
        return paired_estimates(
            own.baseline, self._input, "accuracy", paired=True, folds=own.folds
        ).contrast()

    def _estimates(self, metric: str) -> PairedEstimates:
        return paired_estimates(
            self._input, self._output, metric, paired=self._paired, folds=self._protocol.folds
        )

    def _real_estimates(self, metric: str) -> PairedEstimates:
        assert self._real is not None
        before = self._holdout_input or self._input
        return paired_estimates(before, self._real, metric, paired=True, folds=self._protocol.folds)

    def __repr__(self) -> str:
        return f"ModelResult(input={self.input}, output={self.output}, real={self.real})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReleaseResult:
    name: str
    paired: bool
    pairing_method: str
    classifiers: dict[str, ModelResult]
    """By model. A regression's models are here too."""
    real_basis: RealBasis | None
    real_reason: str | None
    """Why there is no test on real rows."""
    risk: Mapping[str, Any] | None
    """The figures and findings of `utility-lens risk --json` that need no heavy attack."""
    _changes: Mapping[str, Any] | None
    _suppressed: np.ndarray
    """For each row that the output is tested on."""
    _describe: Callable[[], Mapping[str, Any]]
    """Gives the JSON of its pairing and receipt, which takes reading every column."""
    _protocol: EvaluationSetup
    _tolerance: float
    _release: Release

    @property
    def suppressed_rows(self) -> int:
        """Blanked or dropped."""
        return int(self._suppressed.sum())

    @property
    def can_be_kept(self) -> bool:
        """False for an unpaired release that was not tested on people whom its generator never saw."""
        return self.paired or self.real_basis in ("refit", "holdout")

    @property
    def changes(self) -> str | None:
        """One line on what changed in the columns that the verdict does not cover."""
        return changes_sentence(self._changes, self._covered) if self._changes else None

    def verdict(self, tolerance: float | None = None) -> Verdict:
        """The headline, at this share of the gain or else at the configuration's."""
        own = self._protocol
        verdict = judge(
            {name: result._headline for name, result in self.classifiers.items()},
            {
                name: result._real_headline
                for name, result in self.classifiers.items()
                if result._real_headline
            },
            paired=self.paired,
            tolerance=self._tolerance if tolerance is None else tolerance,
            scoring=own.scoring,
            basis=self.real_basis,
            missing=own.missing_models,
            scorable=own.scorable,
        )
        if self.risk and self.risk["status"] == "stop":
            verdict = replace(verdict, sentence=f"{verdict.sentence} {status_sentence(self.risk)}")
        if self._others_changed:
            count = len(own.predictors)
            covers = f"This covers only predicting '{own.target}' from {count:,} column{'s' * (count > 1)}."
            verdict = replace(verdict, caveats=(*verdict.caveats, f"{covers} {self.changes}"))
        return verdict

    @property
    def _title(self) -> str:
        return self.name if self.paired else f"{self.name} (unpaired)"

    @property
    def _covered(self) -> tuple[str, ...]:
        return (*self._protocol.predictors, self._protocol.target)

    @property
    def _others_changed(self) -> list[str]:
        return others_changed(self._changes, self._covered) if self._changes else []

    @property
    def _leading_model(self) -> str | None:
        """The model to show first: the best on the original, of those that finished."""
        return max(self.classifiers, key=lambda name: self.classifiers[name].input.headline, default=None)

    def __repr__(self) -> str:
        return f"<Release {self.name!r}: {self.verdict().sentence}>"
