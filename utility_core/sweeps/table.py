"""The tidy table of releases by measures. The chart, the printed table and the choice all read it."""

from collections.abc import Iterable
from dataclasses import astuple, replace

import pandas as pd

from utility_core.measures import QUALITY, RISK, SCORES, UTILITY_AXES
from utility_core.measures.measure import Interval, Measure
from utility_core.prediction.scoring import SCORINGS
from utility_core.serialise import Undefined, defined
from utility_core.sweeps.candidates import Candidate, Candidates

GAIN_KEPT, FIDELITY = "gain_kept", "fidelity"


def merit(value: float, measure: Measure) -> float:
    """Higher is better, whatever the measure."""
    return value if measure.higher_is_better else -value


def figure_of(candidate: Candidate, measure: Measure, model: str | None) -> float | Interval | Undefined:
    if (kind := candidate.risk.kind) not in measure.kinds:
        return Undefined(f"{in_sentence(measure)} does not describe a {kind} release")
    if measure.group != "score":
        return (candidate.risk if measure.group == "risk" else candidate.quality).figure(measure.key)
    if model is None:
        return Undefined("no target is chosen")
    scores = candidate.classifiers[model]
    if measure.key == GAIN_KEPT:
        return scores.headline_gain_kept
    # An unpaired release would be graded on its own labels.
    tested = scores.output if candidate.paired else scores.real or scores.output
    return tested.metrics.get(measure.key, Undefined("it was not measured"))


def value_of(candidate: Candidate, measure: Measure, model: str | None) -> float | None:
    figure = figure_of(candidate, measure, model)
    return figure.estimate if isinstance(figure, Interval) else defined(figure)


def utility_axes(sweep: Candidates) -> dict[str, Measure]:
    """The axes that apply to a sweep's task, or to its lack of one."""
    scoring, scores = SCORINGS[sweep.task or "classification"], {}
    if sweep.model:
        scores = {GAIN_KEPT: replace(scoring.kept, key=GAIN_KEPT)} | {
            key: SCORES[key] for key in scoring.metrics
        }
    return scores | {key: axis for key, axis in UTILITY_AXES.items() if axis.group == "quality"}


def in_sentence(measure: Measure) -> str:
    title = measure.title
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def measure_table(sweep: Candidates, models: Iterable[str]) -> pd.DataFrame:
    """A row for each release and measure, and for a score, each of `models`."""
    scores = [
        (axis, model) for model in models for axis in utility_axes(sweep).values() if axis.group == "score"
    ]
    measures = [
        *((axis, None) for axis in RISK.values()),
        *scores,
        *((axis, None) for axis in QUALITY.values()),
    ]
    rows = []
    for candidate in sweep.releases:
        for measure, model in measures:
            figure = figure_of(candidate, measure, model)
            numbers = astuple(figure) if isinstance(figure, Interval) else (defined(figure), None, None)
            about = candidate.name, candidate.making.method, candidate.risk.kind, measure.group, measure.key
            rows.append((*about, model, *numbers, figure.reason if isinstance(figure, Undefined) else None))
    names = ["release", "method", "kind", "group", "measure", "model", "value", "low", "high", "reason"]
    return pd.DataFrame(rows, columns=names).astype(dict.fromkeys(("value", "low", "high"), float))
