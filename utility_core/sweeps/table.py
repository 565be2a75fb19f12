"""The tidy table of releases by measures. The chart, the printed table and the choice all read it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from utility_core.measures import QUALITY, RISK, SCORES, Group
from utility_core.measures.measure import Measure
from utility_core.prediction.scoring import SCORINGS, Scoring

Document = Mapping[str, Any]

LOADED = "loaded"
"""The `method` of a release that the sweep did not make."""
GAIN_KEPT, FIDELITY = "gain_kept", "fidelity"
PRIVACY_AXES = Group("risk", axes=True)
UTILITY_AXES = Group("score", "quality", axes=True)


@dataclass(frozen=True)
class Cell:
    """One measure of one release: a value, perhaps with an interval, or the reason why there is none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def of(cls, document: Document, key: str) -> "Cell":
        value = document.get(key)
        if isinstance(value, Mapping):
            return cls(value["estimate"], value["low"], value["high"])
        if value is None:
            return cls(reason=document.get(f"{key}_reason") or "it was not measured")
        return cls(value)

    @property
    def least(self) -> float | None:
        return self.value if self.low is None else self.low


def kind_of(entry: Document) -> str:
    return entry["risk"]["kind"]


def merit(value: float, measure: Measure) -> float:
    """Higher is better, whatever the measure."""
    return value if measure.higher_is_better else -value


def cell_of(entry: Document, measure: Measure, model: str | None) -> Cell:
    if (kind := kind_of(entry)) not in measure.kinds:
        return Cell(reason=f"{in_sentence(measure)} does not describe a {kind} release")
    if measure.group != "score":
        return Cell.of(entry[measure.group], measure.key)
    if model is None:
        return Cell(reason="no target is chosen")
    scores = entry["classifiers"][model]
    if measure.key == GAIN_KEPT:
        own, real = Cell.of(scores, GAIN_KEPT), Cell.of(scores, f"real_{GAIN_KEPT}")
    else:
        own, real = (Cell.of(scores.get(test) or {}, measure.key) for test in ("output", "real"))
    # An unpaired release would be graded on its own labels.
    return own if (entry["paired"] and kind != "synthetic") or real.value is None else real


def scoring_in(document: Document) -> Scoring:
    return SCORINGS[document.get("task") or "classification"]


def utility_axes(document: Document) -> dict[str, Measure]:
    """The axes that apply to a sweep's task, or to its lack of one."""
    scoring, scores = scoring_in(document), {}
    if document["model"]:
        scores = {GAIN_KEPT: replace(scoring.kept, key=GAIN_KEPT)} | {
            key: SCORES[key] for key in scoring.metrics
        }
    return scores | {key: own for key, own in UTILITY_AXES.items() if own.group == "quality"}


def in_sentence(measure: Measure) -> str:
    title = measure.title
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def measure_table(document: Document, model: str | None) -> pd.DataFrame:
    """A row for each release and measure. Scores are `model`'s."""
    scores = (own for own in utility_axes(document).values() if own.group == "score")
    measures = [*RISK.values(), *scores, *QUALITY.values()]
    return pd.DataFrame(
        {"release": entry["name"], "method": entry["method"], "kind": kind_of(entry)}
        | {"group": measure.group, "measure": measure.key}
        | asdict(cell_of(entry, measure, model))
        for entry in document["releases"]
        for measure in measures
    )
