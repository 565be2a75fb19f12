"""Releases' results as tidy tables and as JSON."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from utility_core.evaluation.comparison import ModelResult, ReleaseResult
from utility_core.measures.measure import Interval
from utility_core.prediction.models import baseline_model
from utility_core.prediction.scores import Scores
from utility_core.serialise import FLAT, OPTIONAL, Json, Undefined, defined, plain
from utility_core.tables.receipt import release_receipt
from utility_core.tables.release import Release

if TYPE_CHECKING:
    from utility_core.evaluation.results import Evaluation

T = TypeVar("T")
_CURVES = ("roc", "precision_recall", "calibration")
CLASS_METRICS = ("sensitivity", "specificity", "auc", "brier")
_NO_ROWS = "The condition has no row of this class, or no row of any other."
_NO_VARIANCE = "The target has one value in this condition's rows."
_NO_GAIN = {
    "classification": "The input's AUC is not clearly above 0.5, so there is no gain to keep.",
    "regression": "The input's R² is not clearly above 0, so there is nothing to keep.",
}


def _each(releases: Sequence[ReleaseResult]) -> Iterator[tuple[dict[str, Any], Scores, ModelResult | None]]:
    for release in releases:
        about = {"release": release.name, "paired": release.paired}
        baseline = {"model": baseline_model().name, "condition": "baseline"}
        yield about | baseline, release.setup.baseline.scores, None
        for model, result in release.classifiers.items():
            for condition, scores in result.conditions.items():
                if condition != "baseline":
                    yield about | {"model": model, "condition": condition}, scores, result


def score_table(releases: Sequence[ReleaseResult]) -> pd.DataFrame:
    rows = []
    for about, scores, result in _each(releases):
        row = about | scores.overall
        if result:
            row |= {"engine": result.engine, "converged": scores.converged}
            if about["condition"] == "output" and scores.per_class:
                row |= {name: defined(value) for name, value in _ratios(result).items()}
            kept, differences = {
                "output": (result.gain_kept, result.differences),
                "real": (result.real_gain_kept, result.real_differences),
            }.get(about["condition"], (None, None))
            intervals = {f"{metric}_difference": change for metric, change in (differences or {}).items()}
            for name, interval in ({"gain_kept": kept} | intervals if differences else {}).items():
                ends = astuple(interval) if interval else [math.nan] * 3
                row |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
        rows.append(row)
    return pd.DataFrame(rows)


def class_table(releases: Sequence[ReleaseResult]) -> pd.DataFrame:
    return pd.DataFrame(
        about | {"class": name} | {key: getattr(of_class, key) for key in ("rows", *CLASS_METRICS)}
        for about, scores, _ in _each(releases)
        for name, of_class in scores.per_class.items()
    )


def roc_table(releases: Sequence[ReleaseResult]) -> pd.DataFrame:
    curves = [
        pd.DataFrame(about | {"class": name} | of_class.roc.to_dict("list"))
        for about, scores, _ in _each(releases)
        for name, of_class in scores.per_class.items()
    ]
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


@dataclass(frozen=True)
class ScoresRecord:
    """`Scores` as the JSON and a sweep hold them."""

    converged: bool
    confusion: Sequence[Sequence[float]] = field(default=(), metadata=OPTIONAL)
    per_class: Json = field(default_factory=dict, metadata=OPTIONAL)
    calibration: Json = field(default_factory=dict, metadata=OPTIONAL)
    residuals: Json = field(default_factory=dict, metadata=OPTIONAL)
    metrics: Mapping[str, float | Undefined] = field(default_factory=dict, metadata=FLAT)


@dataclass(frozen=True, kw_only=True)
class ModelRecord:
    """A `ModelResult` as the JSON and a sweep hold it."""

    engine: str
    input: ScoresRecord
    output: ScoresRecord
    gain_kept: Interval | Undefined
    real_gain_kept: Interval | Undefined
    headline_gain_kept: Interval | Undefined
    differences: Mapping[str, Interval]
    real: ScoresRecord | Undefined
    real_differences: Mapping[str, Interval] | Undefined
    holdout_input: ScoresRecord | None = field(default=None, metadata=OPTIONAL)
    probabilities_spoilt: str = field(default="", metadata=OPTIONAL)
    ratios: Json = field(default_factory=dict, metadata=FLAT)
    """A classification's relative accuracy and Brier skill."""


def _unless(value: T | None, reason: str) -> T | Undefined:
    return Undefined(reason) if value is None or (isinstance(value, float) and math.isnan(value)) else value


def scores_record(scores: Scores, *, curves: bool = True) -> ScoresRecord:
    why = _NO_ROWS if scores.per_class else _NO_VARIANCE
    per_class = {}
    for name, of_class in scores.per_class.items():
        drawn = {curve: getattr(of_class, curve) for curve in _CURVES if curves}
        figures = {key: getattr(of_class, key) for key in ("rows", *CLASS_METRICS)}
        figures |= {
            curve: None if points.isna().any(axis=None) else points for curve, points in drawn.items()
        }
        per_class[name] = {key: _unless(value, why) for key, value in figures.items()}
    return ScoresRecord(
        scores.converged,
        scores.confusion.to_numpy().tolist() or (),
        per_class,
        scores.calibration.to_dict("list") if curves else {},
        scores.residuals.to_dict("list") if curves else {},
        {metric: _unless(value, why) for metric, value in scores.overall.items()},
    )


def model_records(release: ReleaseResult, *, curves: bool = True) -> dict[str, ModelRecord]:
    no_gain, record = _NO_GAIN[release.setup.scoring.task], partial(scores_record, curves=curves)
    no_real = release.real_reason or no_gain
    return {
        name: ModelRecord(
            engine=result.engine,
            input=record(result.input),
            output=record(result.output),
            gain_kept=_unless(result.gain_kept, no_gain),
            real_gain_kept=_unless(result.real_gain_kept, no_real),
            headline_gain_kept=_unless(result.headline_gain_kept, no_gain),
            differences=result.differences,
            real=record(result.real) if result.real else Undefined(no_real),
            real_differences=_unless(result.real_differences, no_real),
            holdout_input=record(result.holdout_input) if result.holdout_input else None,
            probabilities_spoilt=result.spoilt,
            ratios=_ratios(result) if release.setup.classes else {},
        )
        for name, result in release.classifiers.items()
    }


def _ratios(result: ModelResult) -> Json:
    return {
        "relative_accuracy": _unless(result.relative_accuracy, "The input's accuracy equals the baseline's."),
        "relative_accuracy_reliable": result.relative_accuracy_reliable,
        "brier_skill_score": _unless(result.brier_skill_score, "The input's Brier score is 0."),
    }


def describe_release(release: Release) -> Json:
    """How it was read and paired."""
    pairing = release.pairing
    return {
        "dropped_rows": release.dropped_rows,
        "pairing": {
            "method": pairing.method,
            "paired": pairing.paired,
            "exact": pairing.exact,
            "evidence": pairing.evidence,
            "id_column": pairing.id_column,
            "sure_columns": release.original.table.columns if pairing.exact else list(pairing.sure_columns),
        },
        "receipt": plain(release_receipt(release)),
    }


def evaluation_record(evaluation: "Evaluation") -> Json:
    named = ("task", "rows", "target", "quasi_identifiers", "features", "classes", "warnings")
    return {name: getattr(evaluation, name) for name in named} | {
        "config": evaluation.config.written_out(evaluation.task),
        "receipt": evaluation.receipt(),
        "baseline": scores_record(evaluation.baseline),
        "releases": [
            {
                "name": release.name,
                "suppressed_rows": release.suppressed_rows,
                **release.description(),
                "verdict": release.verdict(),
                "real_basis": _unless(release.real_basis, release.real_reason or ""),
                "risk": release.assessment.risk(),
                "changes": release.changes,
                "classifiers": model_records(release),
            }
            for release in evaluation.releases
        ],
    }


def without_examples(document: Any) -> Any:
    """With none in its receipts."""
    if isinstance(document, dict):
        examples: Json = {"examples": []} if "unread_cells" in document and "examples" in document else {}
        return {key: without_examples(value) for key, value in document.items()} | examples
    if isinstance(document, list):
        return [without_examples(value) for value in document]
    return document
