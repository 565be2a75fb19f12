"""Releases' results as tidy tables and as JSON."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from utility_core.evaluation.comparison import ModelResult, ReleaseResult
from utility_core.measures.measure import Interval
from utility_core.prediction.models import baseline_model
from utility_core.prediction.scores import Scores
from utility_core.tables.receipt import release_receipt
from utility_core.tables.release import Release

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
        yield about | baseline, release._protocol.baseline.scores, None
        for model, result in release.classifiers.items():
            for condition, scores in result._conditions.items():
                if condition != "baseline":
                    yield about | {"model": model, "condition": condition}, scores, result


def score_table(releases: Sequence[ReleaseResult]) -> pd.DataFrame:
    rows = []
    for about, scores, result in _each(releases):
        row = about | scores._overall
        if result:
            row |= {"engine": result.engine, "converged": scores.converged}
            if about["condition"] == "output" and scores.per_class:
                row |= {
                    "relative_accuracy": result.relative_accuracy,
                    "relative_accuracy_reliable": result.relative_accuracy_reliable,
                    "brier_skill_score": result.brier_skill_score,
                }
            kept, differences = {
                "output": (result.gain_kept, result.differences),
                "real": (result.real_gain_kept, result.real_differences),
            }.get(about["condition"], (None, None))
            if differences:
                row["gain_kept"] = kept and kept.estimate
            for metric, interval in (differences or {}).items():
                row |= {
                    f"{metric}_difference{end}": value
                    for end, value in zip(("", "_low", "_high"), asdict(interval).values(), strict=True)
                }
        rows.append(row)
    return pd.DataFrame(rows)


def class_table(releases: Sequence[ReleaseResult]) -> pd.DataFrame:
    return pd.DataFrame(
        about | {"class": name} | {field: getattr(own, field) for field in ("rows", *CLASS_METRICS)}
        for about, scores, _ in _each(releases)
        for name, own in scores.per_class.items()
    )


def roc_table(releases: Sequence[ReleaseResult]) -> pd.DataFrame:
    curves = [
        pd.DataFrame(about | {"class": name} | own.roc.to_dict("list"))
        for about, scores, _ in _each(releases)
        for name, own in scores.per_class.items()
    ]
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


def _defined(key: str, value: Any, reason: str | None) -> dict[str, Any]:
    undefined = value is None or (isinstance(value, float) and math.isnan(value))
    return {key: None, f"{key}_reason": reason} if undefined else {key: value}


def _interval(interval: Interval | None) -> dict[str, Any] | None:
    if interval is None:
        return None
    return asdict(interval) | ({"estimate_reason": _NO_ROWS} if math.isnan(interval.estimate) else {})


def _intervals(intervals: Mapping[str, Interval]) -> dict[str, Any]:
    return {metric: _interval(interval) for metric, interval in intervals.items()}


def scores_document(scores: Scores) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for metric, value in scores._overall.items():
        document |= _defined(metric, value, _NO_ROWS if scores.per_class else _NO_VARIANCE)
    document["converged"] = scores.converged
    if not scores.per_class:
        return document
    per_class = {}
    for name, own in scores.per_class.items():
        entry: dict[str, Any] = {"rows": own.rows}
        for metric in CLASS_METRICS:
            entry |= _defined(metric, getattr(own, metric), _NO_ROWS)
        for curve in ("roc", "precision_recall", "calibration"):
            points = getattr(own, curve)
            entry |= _defined(
                curve, None if points.isna().any(axis=None) else points.to_dict("list"), _NO_ROWS
            )
        per_class[name] = entry
    return document | {"confusion": scores.confusion.to_numpy(), "per_class": per_class}


def describe_release(release: Release) -> dict[str, Any]:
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
            "sure_columns": release.original.table.columns if pairing.exact else pairing.sure_columns,
        },
        "receipt": release_receipt(release).to_dict(),
    }


def release_document(result: ReleaseResult) -> dict[str, Any]:
    verdict = result.verdict()
    undecided = result._protocol.missing_models or not result._protocol.scorable
    reason = verdict.sentence if undecided else _NO_GAIN[result._protocol.scoring.task]
    return {
        "name": result.name,
        "suppressed_rows": result.suppressed_rows,
        **result._describe(),
        "verdict": asdict(verdict) | _defined("gain_kept", _interval(verdict.gain_kept), reason),
        **_defined("real_basis", result.real_basis, result.real_reason),
        "risk": result.risk,
        "changes": result.changes,
        "classifiers": classifiers_document(result),
    }


def classifiers_document(result: ReleaseResult) -> dict[str, Any]:
    return {name: _model(own, result.real_reason) for name, own in result.classifiers.items()}


def _model(result: ModelResult, real_reason: str | None) -> dict[str, Any]:
    no_gain = _NO_GAIN[result._protocol.scoring.task]
    document: dict[str, Any] = {
        "engine": result.engine,
        "input": scores_document(result.input),
        "output": scores_document(result.output),
    }
    if result._protocol.classes:
        document |= {
            **_defined(
                "relative_accuracy", result.relative_accuracy, "The input's accuracy equals the baseline's."
            ),
            "relative_accuracy_reliable": result.relative_accuracy_reliable,
            **_defined("brier_skill_score", result.brier_skill_score, "The input's Brier score is 0."),
        }
    return document | {
        **_defined("gain_kept", _interval(result.gain_kept), no_gain),
        **_defined("real_gain_kept", _interval(result.real_gain_kept), real_reason or no_gain),
        **_defined("headline_gain_kept", _interval(result.headline_gain_kept), no_gain),
        "differences": _intervals(result.differences),
        **_defined("real", result.real and scores_document(result.real), real_reason),
        **_defined(
            "real_differences", result.real_differences and _intervals(result.real_differences), real_reason
        ),
        **({"holdout_input": scores_document(result.holdout_input)} if result.holdout_input else {}),
    }
