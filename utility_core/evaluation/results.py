"""What an evaluation returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from utility_core.evaluation import export
from utility_core.measures.measure import Interval
from utility_core.measures.scores import CHANCE
from utility_core.output import json_text, plain
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.metrics import ScoredPredictions, Scores
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.uncertainty import PairedEstimates
from utility_core.prediction.verdict import Verdict, judge

if TYPE_CHECKING:
    from utility_core.prediction.conditions import Conditions, Output
    from utility_core.tables.release import Release


@dataclass(frozen=True, eq=False)
class ClassifierResult:
    """One model on the original and on one release."""

    engine: str
    input: Scores
    output: Scores
    real: Scores | None
    """Trained on the release and tested on the original's rows, where those can be put into its labels."""
    relative_accuracy: float | None
    relative_accuracy_reliable: bool
    """Whether the input's accuracy is clearly above the baseline's."""
    brier_skill_score: float | None
    differences: dict[str, Interval]
    """Output minus input, for accuracy, auc and brier."""
    real_differences: dict[str, Interval] | None
    _auc: PairedEstimates = field(repr=False)
    _real_auc: PairedEstimates | None = field(repr=False)
    _input: ScoredPredictions = field(repr=False)
    _output: ScoredPredictions = field(repr=False)

    @property
    def gain_kept(self) -> Interval | None:
        """(output AUC − 0.5) / (input AUC − 0.5), unless the input is not clearly above 0.5."""
        return self._auc.ratio(CHANCE)


@dataclass(frozen=True, eq=False)
class ReleaseResult:
    name: str
    suppressed_rows: int
    """Blanked or dropped."""
    paired: bool
    pairing_method: str
    classifiers: dict[str, ClassifierResult]
    real_reason: str | None
    """Why there is no test on real rows."""
    _tolerance: float = field(repr=False)
    _release: "Release" = field(repr=False)
    _output: "Output" = field(repr=False)

    def verdict(self, tolerance: float | None = None) -> Verdict:
        """The headline, at this share of the AUC gain or else at the configuration's."""
        return judge(
            {name: result._auc for name, result in self.classifiers.items()},
            {name: result._real_auc for name, result in self.classifiers.items() if result._real_auc},
            paired=self.paired,
            tolerance=self._tolerance if tolerance is None else tolerance,
        )


@dataclass(frozen=True, eq=False)
class Evaluation:
    rows: int
    """The original's rows that have a target."""
    target: str
    quasi_identifiers: tuple[str, ...]
    classes: tuple[str, ...]
    warnings: tuple[str, ...]
    baseline: Scores
    releases: tuple[ReleaseResult, ...]
    config: ClassificationConfig = field(repr=False)
    _conditions: "Conditions" = field(repr=False)
    _predictions: dict[str, Predictions] = field(repr=False)

    def table(self) -> pd.DataFrame:
        """One row for each release, model and condition, with every overall score."""
        return export.score_table(self)

    def class_table(self) -> pd.DataFrame:
        """One row for each release, model, condition and class."""
        return export.class_table(self)

    def roc_table(self) -> pd.DataFrame:
        """The 100 points of every ROC curve."""
        return export.roc_table(self)

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens evaluate --json` prints."""
        return plain(export.document(self))

    def to_json(self) -> str:
        return json_text(export.document(self))
