"""The results for one model, and for one release."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from utility_core.assessment import Assessment
from utility_core.disclosure.verdict import safety
from utility_core.display import Block, Tone, text, worse
from utility_core.fidelity.sentences import changes_sentence
from utility_core.measures import SCORES
from utility_core.measures.measure import Interval, Measure
from utility_core.prediction.metrics import scorable_classes
from utility_core.prediction.models import model_in_sentence
from utility_core.prediction.models.base import Model
from utility_core.prediction.scores import ScoredPredictions, Scores
from utility_core.prediction.scoring import Scoring, scoring_of
from utility_core.prediction.uncertainty import PairedEstimates, paired_estimates
from utility_core.prediction.verdict import RealBasis, Verdict, judge, spoilt_sentence
from utility_core.serialise import Json, plain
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

    model: Model
    engine: str
    setup: EvaluationSetup
    _paired: bool
    scored_input: ScoredPredictions
    scored_output: ScoredPredictions
    scored_real: ScoredPredictions | None = None
    scored_holdout_input: ScoredPredictions | None = None

    @property
    def input(self) -> Scores:
        return self.scored_input.scores

    @property
    def output(self) -> Scores:
        return self.scored_output.scores

    @property
    def real(self) -> Scores | None:
        """Trained on the release and tested on real people, where those can be put into its labels."""
        return self.scored_real.scores if self.scored_real else None

    @property
    def holdout_input(self) -> Scores | None:
        """Where the real people are a holdout: trained on the original and tested on them."""
        return self.scored_holdout_input.scores if self.scored_holdout_input else None

    @cached_property
    def differences(self) -> dict[str, Interval]:
        """Output minus input, for each metric."""
        return {metric: self._estimates(metric).contrast() for metric in self.setup.scoring.metrics}

    @cached_property
    def real_differences(self) -> dict[str, Interval] | None:
        metrics = self.setup.scoring.metrics
        return (
            {metric: self._real_estimates(metric).contrast() for metric in metrics}
            if self.scored_real
            else None
        )

    @property
    def gain_kept(self) -> Interval | None:
        """The share of the input's AUC gain or R² that the output keeps, if the input clearly has any."""
        return self.headline.ratio(self.setup.scoring.origin)

    @property
    def real_gain_kept(self) -> Interval | None:
        return self.real_headline.ratio(self.setup.scoring.origin) if self.real_headline else None

    @property
    def headline_gain_kept(self) -> Interval | None:
        """The one that a verdict quotes: for an unpaired release, that on real people if there is one."""
        return self.real_gain_kept if self.scored_real and not self._paired else self.gain_kept

    @property
    def relative_accuracy(self) -> float | None:
        if not (self._accuracy_gain and self._accuracy_gain.estimate):
            return None
        return (
            self.output.accuracy - self.setup.baseline.scores.accuracy
        ) / self._accuracy_gain.estimate + 0.0

    @property
    def relative_accuracy_reliable(self) -> bool:
        """Whether the input's accuracy is clearly above the baseline's."""
        return self._accuracy_gain is not None and self._accuracy_gain.low > 0

    @property
    def brier_skill_score(self) -> float | None:
        if not self.setup.classes:
            return None
        if self.input.brier:
            return 1 - self.output.brier / self.input.brier
        return None if self.output.brier else 0.0

    @cached_property
    def spoilt(self) -> str:
        """A sentence, if the probabilities that real people would be given are spoilt."""
        if not self.setup.classes:
            return ""
        brier = self._real_estimates("brier") if self.scored_real else self._estimates("brier")
        return spoilt_sentence(brier, self.setup.baseline.scores.brier)

    @property
    def scored(self) -> dict[str, ScoredPredictions]:
        """By condition."""
        found = {
            "baseline": self.setup.baseline,
            "input": self.scored_input,
            "output": self.scored_output,
            "holdout_input": self.scored_holdout_input,
            "real": self.scored_real,
        }
        return {name: scored for name, scored in found.items() if scored}

    @property
    def conditions(self) -> dict[str, Scores]:
        return {name: scored.scores for name, scored in self.scored.items()}

    @property
    def judged_conditions(self) -> tuple[str, str]:
        """The two that `headline_gain_kept` compares."""
        if self.real and not self._paired:
            return "holdout_input" if self.holdout_input else "input", "real"
        return "input", "output"

    @property
    def judged(self) -> tuple[Scores, Scores]:
        before, after = self.judged_conditions
        return self.conditions[before], self.conditions[after]

    @cached_property
    def headline(self) -> PairedEstimates:
        return self._estimates("headline")

    @cached_property
    def real_headline(self) -> PairedEstimates | None:
        return self._real_estimates("headline") if self.scored_real else None

    @cached_property
    def _accuracy_gain(self) -> Interval | None:
        own = self.setup
        if not own.classes:
            return None
        return paired_estimates(
            own.baseline, self.scored_input, "accuracy", paired=True, folds=own.folds
        ).contrast()

    def _estimates(self, metric: str) -> PairedEstimates:
        return paired_estimates(
            self.scored_input, self.scored_output, metric, paired=self._paired, folds=self.setup.folds
        )

    def _real_estimates(self, metric: str) -> PairedEstimates:
        assert self.scored_real is not None
        before = self.scored_holdout_input or self.scored_input
        return paired_estimates(before, self.scored_real, metric, paired=True, folds=self.setup.folds)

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
    assessment: Assessment
    suppressed: np.ndarray
    """For each row that the output is tested on."""
    description: Callable[[], Json]
    """Gives the JSON of its pairing and receipt, which takes reading every column."""
    setup: EvaluationSetup
    tolerance: float
    lucky_models: tuple[str, ...] = ()
    """The classifiers that do not clearly beat the baseline on the release's own labels."""

    @property
    def release(self) -> Release:
        return self.assessment.release

    @property
    def risk(self) -> Json:
        """The figures and findings of `utility-lens risk --json`."""
        return plain(self.assessment.risk())

    @property
    def suppressed_rows(self) -> int:
        """Blanked or dropped."""
        return int(self.suppressed.sum())

    @property
    def can_be_kept(self) -> bool:
        """False for an unpaired release that was not tested on people whom its generator never saw."""
        return self.paired or self.real_basis in ("refit", "holdout")

    @property
    def changes(self) -> str:
        """One line on what changed in the columns that the verdict does not cover."""
        return changes_sentence(self.assessment.changes(), self._covered)

    def usefulness(self, tolerance: float | None = None, *, model: str | None = None) -> Verdict:
        """The verdict on prediction alone, which waits for neither the risk nor the other columns."""
        own = self.setup
        verdict = judge(
            {name: result.headline for name, result in self.classifiers.items()},
            {name: result.real_headline for name, result in self.classifiers.items() if result.real_headline},
            paired=self.paired,
            tolerance=self.tolerance if tolerance is None else tolerance,
            scoring=own.scoring,
            basis=self.real_basis,
            missing=own.missing_models,
            scorable=own.scorable,
            model=model,
            lucky=self.lucky_models,
        )
        if spoilt := verdict.model and verdict.gain_kept and self.classifiers[verdict.model].spoilt:
            verdict = replace(verdict, sentence=f"{verdict.sentence} {spoilt}", qualified=True)
        if model not in (None, self.leading_model) and verdict.model:
            # A weaker model has less to lose, so its verdict must not reassure by itself.
            best = self.usefulness(tolerance)
            if best.model and best.status != verdict.status:
                title = model_in_sentence(best.model)
                sentence = f"{verdict.sentence} With {title}, the best on the original: {best.status}."
                verdict = replace(verdict, sentence=sentence)
            verdict = replace(verdict, qualified=verdict.qualified or best.tone in ("unsure", "bad"))
        return verdict

    def verdict(self, tolerance: float | None = None, *, model: str | None = None) -> Verdict:
        """The headline, at this share of the gain or else at the configuration's.

        It is that of `model`, or by default of the best model on the original.
        """
        own, verdict = self.setup, self.usefulness(tolerance, model=model)
        if self.others_changed:
            count = len(own.predictors)
            covers = f"This covers only predicting '{own.target}' from {count:,} column{'s' * (count > 1)}."
            caveats = (*verdict.caveats, f"{covers} {self.changes}")
            verdict = replace(
                verdict, caveats=caveats, qualified=verdict.qualified or verdict.status == "kept"
            )
        if (risk := self.assessment.risk()).stops:
            verdict = replace(verdict, sentence=f"{verdict.sentence} {safety(risk).sentence}")
        return verdict

    def answer(self) -> tuple[str, Tone, tuple[str, ...]]:
        """Both verdicts, the worse of their colours, and the caveats."""
        verdict, risk = self.verdict(), self.assessment.risk()
        parts, caveats = [verdict.sentence], verdict.caveats
        if self.others_changed and verdict.status == "kept":  # it would change the decision
            parts, caveats = [*parts, caveats[-1]], caveats[:-1]
        parts += [] if risk.stops else [safety(risk).sentence]
        caveats += () if self.others_changed else (self.changes,)
        return " ".join(parts), worse(verdict.tone, safety(risk).tone), caveats

    def answer_blocks(self) -> list[Block]:
        sentence, tone, caveats = self.answer()
        return text(tone, sentence) + text("note", *caveats)

    @property
    def title(self) -> str:
        return self.name if self.paired else f"{self.name} (unpaired)"

    @property
    def _covered(self) -> tuple[str, ...]:
        return (*self.setup.predictors, self.setup.target)

    @property
    def others_changed(self) -> list[str]:
        return self.assessment.changes().others_changed(self._covered)

    @property
    def leading_model(self) -> str | None:
        """The model to show first: the best on the original, of those that finished."""
        return max(self.classifiers, key=lambda name: self.classifiers[name].input.headline, default=None)

    def __repr__(self) -> str:
        return f"<Release {self.name!r}: {self.verdict().sentence}>"
