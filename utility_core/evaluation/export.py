"""An evaluation as tidy tables and as JSON."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from utility_core.measures.measure import Interval
from utility_core.output import JSON_FORMAT_VERSION
from utility_core.prediction.metrics import METRIC_NAMES, Scores
from utility_core.tables.receipt import original_receipt, release_receipt

if TYPE_CHECKING:
    from utility_core.evaluation.results import ClassifierResult, Evaluation, ReleaseResult

_NO_ROWS = "The condition has no row of this class, or no row of any other."
_NO_GAIN = "The input's AUC is not clearly above 0.5, so there is no gain to keep."


def conditions_of(baseline: Scores, result: "ClassifierResult") -> dict[str, Scores]:
    found = {"baseline": baseline, "input": result.input, "output": result.output}
    return found | ({"real": result.real} if result.real else {})


def _each(evaluation: "Evaluation") -> Iterator[tuple[dict[str, Any], Scores, "ClassifierResult | None"]]:
    for release in evaluation.releases:
        about = {"release": release.name, "paired": release.paired}
        yield about | {"model": "zero_r", "condition": "baseline"}, evaluation.baseline, None
        for model, result in release.classifiers.items():
            for condition, scores in conditions_of(evaluation.baseline, result).items():
                if condition != "baseline":
                    yield about | {"model": model, "condition": condition}, scores, result


def score_table(evaluation: "Evaluation") -> pd.DataFrame:
    rows = []
    for about, scores, result in _each(evaluation):
        row = about | {metric: getattr(scores, metric) for metric in METRIC_NAMES}
        if result:
            row |= {"engine": result.engine, "converged": scores.converged}
            if about["condition"] == "output":
                row |= {
                    "relative_accuracy": result.relative_accuracy,
                    "relative_accuracy_reliable": result.relative_accuracy_reliable,
                    "brier_skill_score": result.brier_skill_score,
                    "gain_kept": result.gain_kept and result.gain_kept.estimate,
                }
            differences = {"output": result.differences, "real": result.real_differences}.get(
                about["condition"]
            )
            for metric, interval in (differences or {}).items():
                row |= {
                    f"{metric}_difference{end}": value
                    for end, value in zip(("", "_low", "_high"), asdict(interval).values(), strict=True)
                }
        rows.append(row)
    return pd.DataFrame(rows)


def class_table(evaluation: "Evaluation") -> pd.DataFrame:
    fields = ("rows", "sensitivity", "specificity", "auc", "brier")
    return pd.DataFrame(
        about | {"class": name} | {field: getattr(own, field) for field in fields}
        for about, scores, _ in _each(evaluation)
        for name, own in scores.per_class.items()
    )


def roc_table(evaluation: "Evaluation") -> pd.DataFrame:
    curves = [
        pd.DataFrame(about | {"class": name} | own.roc.to_dict("list"))
        for about, scores, _ in _each(evaluation)
        for name, own in scores.per_class.items()
    ]
    return pd.concat(curves, ignore_index=True)


def document(evaluation: "Evaluation") -> dict[str, Any]:
    return {
        "format_version": JSON_FORMAT_VERSION,
        "rows": evaluation.rows,
        "target": evaluation.target,
        "quasi_identifiers": evaluation.quasi_identifiers,
        "classes": evaluation.classes,
        "warnings": evaluation.warnings,
        "config": evaluation.config._written_out(),
        "receipt": original_receipt(evaluation._conditions.original).to_dict(),
        "baseline": scores_document(evaluation.baseline),
        "releases": [_release(release) for release in evaluation.releases],
    }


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
    per_class = {}
    for name, own in scores.per_class.items():
        entry: dict[str, Any] = {"rows": own.rows}
        for metric in ("sensitivity", "specificity", "auc", "brier"):
            entry |= _defined(metric, getattr(own, metric), _NO_ROWS)
        for curve in ("roc", "precision_recall", "calibration"):
            points = getattr(own, curve)
            entry |= _defined(
                curve, None if points.isna().any(axis=None) else points.to_dict("list"), _NO_ROWS
            )
        per_class[name] = entry
    return {
        "accuracy": scores.accuracy,
        **_defined("auc", scores.auc, _NO_ROWS),
        "brier": scores.brier,
        "converged": scores.converged,
        "confusion": scores.confusion.to_numpy(),
        "per_class": per_class,
    }


def _release(result: "ReleaseResult") -> dict[str, Any]:
    pairing, verdict = result._release.pairing, result.verdict()
    return {
        "name": result.name,
        "suppressed_rows": result.suppressed_rows,
        "dropped_rows": result._release.dropped_rows,
        "pairing": {
            "method": pairing.method,
            "paired": pairing.paired,
            "exact": pairing.exact,
            "evidence": pairing.evidence,
            "id_column": pairing.id_column,
            "sure_columns": result._release.original.table.columns if pairing.exact else pairing.sure_columns,
        },
        "verdict": asdict(verdict) | _defined("gain_kept", _interval(verdict.gain_kept), _NO_GAIN),
        "receipt": release_receipt(result._release).to_dict(),
        "classifiers": classifiers_document(result),
    }


def classifiers_document(result: "ReleaseResult") -> dict[str, Any]:
    return {name: _classifier(own, result.real_reason) for name, own in result.classifiers.items()}


def _classifier(result: "ClassifierResult", real_reason: str | None) -> dict[str, Any]:
    return {
        "engine": result.engine,
        "input": scores_document(result.input),
        "output": scores_document(result.output),
        **_defined(
            "relative_accuracy", result.relative_accuracy, "The input's accuracy equals the baseline's."
        ),
        "relative_accuracy_reliable": result.relative_accuracy_reliable,
        **_defined("brier_skill_score", result.brier_skill_score, "The input's Brier score is 0."),
        **_defined("gain_kept", _interval(result.gain_kept), _NO_GAIN),
        "differences": _intervals(result.differences),
        **_defined("real", result.real and scores_document(result.real), real_reason),
        **_defined(
            "real_differences", result.real_differences and _intervals(result.real_differences), real_reason
        ),
    }
