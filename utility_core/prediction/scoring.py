"""How each kind of task is scored. Code that reads this serves classification and regression alike."""

from dataclasses import dataclass
from typing import Literal

from utility_core.measures import SCORES
from utility_core.measures.measure import Measure
from utility_core.measures.scores import CHANCE

TaskKind = Literal["classification", "regression"]


@dataclass(frozen=True, kw_only=True)
class Scoring:
    task: TaskKind
    metrics: tuple[str, ...]
    headline: str
    """The metric on which verdicts rest."""
    origin: float
    """The headline of a model that knows nothing."""
    notable: float
    """A headline this high is worth keeping, however few the rows."""
    gain: str
    """What a release keeps a share of, in a sentence."""
    error: str
    """A metric that is a mean of each row's error."""
    kept_key: str

    @property
    def kept(self) -> Measure:
        """The description of `gain_kept`."""
        return SCORES[self.kept_key]

    @property
    def headline_title(self) -> str:
        return SCORES[self.headline].title


CLASSIFICATION = Scoring(
    task="classification",
    metrics=("accuracy", "auc", "brier"),
    headline="auc",
    origin=CHANCE,
    notable=0.65,
    gain="the AUC gain over chance",
    error="brier",
    kept_key="gain_kept",
)
REGRESSION = Scoring(
    task="regression",
    metrics=("r2", "rmse", "mae"),
    headline="r2",
    origin=0.0,
    notable=0.1,
    gain="the R²",
    error="mae",
    kept_key="r2_kept",
)
SCORINGS: dict[str, Scoring] = {scoring.task: scoring for scoring in (CLASSIFICATION, REGRESSION)}


def scoring_of(classes: tuple[str, ...]) -> Scoring:
    """A task without classes is a regression."""
    return CLASSIFICATION if classes else REGRESSION
