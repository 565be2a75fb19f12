"""An evaluation as tables of text, the same on the page, in the terminal and in the report."""

import pandas as pd

from utility_core.evaluation.export import conditions_of
from utility_core.evaluation.results import ClassifierResult, Evaluation, ReleaseResult
from utility_core.glossary import CONDITIONS
from utility_core.measures import SCORES
from utility_core.measures.measure import UNDEFINED, Interval
from utility_core.prediction.metrics import METRIC_NAMES
from utility_core.prediction.models import MODELS


def release_title(release: ReleaseResult) -> str:
    return release.name if release.paired else f"{release.name} (unpaired)"


def interval_text(interval: Interval | None, metric: str, *, signed: bool = True) -> str:
    if interval is None:
        return UNDEFINED
    estimate, low, high = (
        SCORES[metric].show(value, signed=signed)
        for value in (interval.estimate, interval.low, interval.high)
    )
    return f"{estimate} ({low} to {high})"


def relative_accuracy_text(result: ClassifierResult) -> str:
    text = SCORES["relative_accuracy"].show(result.relative_accuracy)
    return text if result.relative_accuracy_reliable or text == UNDEFINED else f"{text} (unreliable)"


def score_rows(evaluation: Evaluation, release: ReleaseResult) -> pd.DataFrame:
    """Accuracy, AUC and Brier score of each model in each condition."""
    found = [("zero_r", "baseline", evaluation.baseline)]
    for model, result in release.classifiers.items():
        found += [(model, *each) for each in conditions_of(evaluation.baseline, result).items()][1:]
    return pd.DataFrame(
        {"Model": MODELS[model].title, "Condition": CONDITIONS[condition]}
        | {SCORES[metric].title: SCORES[metric].show(getattr(scores, metric)) for metric in METRIC_NAMES}
        for model, condition, scores in found
    )


def kept_rows(release: ReleaseResult) -> pd.DataFrame:
    """What each model keeps."""
    return pd.DataFrame(
        {
            "Model": MODELS[model].title,
            SCORES["gain_kept"].title: interval_text(result.gain_kept, "gain_kept", signed=False),
            SCORES["relative_accuracy"].title: relative_accuracy_text(result),
            SCORES["brier_skill_score"].title: SCORES["brier_skill_score"].show(result.brier_skill_score),
            "Engine": result.engine,
        }
        for model, result in release.classifiers.items()
    )


def difference_rows(release: ReleaseResult) -> pd.DataFrame:
    """Output minus input, with 95% intervals."""
    return pd.DataFrame(
        {"Model": MODELS[model].title}
        | {SCORES[metric].title: interval_text(own, metric) for metric, own in result.differences.items()}
        for model, result in release.classifiers.items()
    )


def class_rows(evaluation: Evaluation, result: ClassifierResult, fewest: int = 0) -> pd.DataFrame:
    """One model's scores for each class that has at least `fewest` rows."""
    return pd.DataFrame(
        {"Class": name, "Condition": CONDITIONS[condition], "Rows": f"{own.rows:,}"}
        | {
            SCORES[m].title: SCORES[m].show(getattr(own, m))
            for m in ("sensitivity", "specificity", "auc", "brier")
        }
        for name in evaluation.classes
        for condition, scores in conditions_of(evaluation.baseline, result).items()
        if (own := scores.per_class[name]).rows >= fewest
    )


def release_rows(evaluation: Evaluation, tolerance: float | None = None) -> pd.DataFrame:
    """The releases side by side, each judged by the best model."""
    rows = []
    for release in evaluation.releases:
        verdict = release.verdict(tolerance)
        row = {
            "Release": release_title(release),
            "Verdict": verdict.status,
            SCORES["gain_kept"].title: interval_text(verdict.gain_kept, "gain_kept", signed=False),
            "Suppressed": f"{release.suppressed_rows / evaluation.rows:.1%}",
        }
        if verdict.model:
            output = release.classifiers[verdict.model].output
            row |= {SCORES[m].title: SCORES[m].show(getattr(output, m)) for m in METRIC_NAMES}
        rows.append(row)
    return pd.DataFrame(rows)
