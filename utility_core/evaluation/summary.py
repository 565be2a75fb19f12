"""An evaluation as tables of text, the same on the page, in the terminal and in the report."""

import pandas as pd

from utility_core.evaluation.comparison import ModelResult, ReleaseResult
from utility_core.evaluation.export import CLASS_METRICS
from utility_core.evaluation.results import Evaluation
from utility_core.glossary import CONDITIONS
from utility_core.measures import SCORES
from utility_core.measures.measure import UNDEFINED, Interval, Measure
from utility_core.prediction.models import MODELS

CHANGE = "Change (95% interval)"
_HEADINGS = {"baseline": "Baseline", "input": "Input", "output": "Output"}
_RISK = {"stop": "stop", "caution": "caution", "no_finding": "no finding"}


def interval_text(interval: Interval | None, measure: Measure, *, signed: bool = True) -> str:
    if interval is None:
        return UNDEFINED
    estimate, low, high = (measure.show(value, signed=signed) for value in vars(interval).values())
    return f"{estimate} ({low} to {high})"


def task_sentence(evaluation: Evaluation) -> str:
    """What was predicted, from what, and how."""
    own, roles = evaluation._protocol, evaluation._original.roles
    further = f" and {len(evaluation.features):,} further column(s)" * bool(evaluation.features)
    together = f" Each {roles.person}'s rows share a fold." if roles.person else ""
    weighted = f" Fits and scores are weighted by '{roles.sample_weight}'." if roles.sample_weight else ""
    return (
        f"Predicting '{own.target}'{' as a number' * (not own.classes)} from the quasi-identifiers{further}, "
        f"for {evaluation.rows:,} rows in {own.folds} folds.{together}{weighted}"
    )


def real_sentence(release: ReleaseResult) -> str:
    """Who the real rows are, or why there are none."""
    if release.real_basis is None:
        return f"No test on real rows. {release.real_reason}"
    people = {
        "original": "the original's people",
        "optimistic": "the original's people, whom its generator may have seen",
        "refit": "the original's people; for each fold, its method was run again without them",
        "holdout": "the holdout's people",
    }
    return f"Real rows is the release's model tested on {people[release.real_basis]}."


def score_rows(evaluation: Evaluation, release: ReleaseResult) -> pd.DataFrame:
    """For each model and metric, the conditions side by side, with output minus input."""
    rows = []
    for model, result in release.classifiers.items():
        for metric, change in result.differences.items():
            measure = release._protocol.measure(metric)
            row = {"Model": MODELS[model].title, "Metric": measure.title}
            for condition, scores in result._conditions.items():
                row[_HEADINGS.get(condition) or CONDITIONS[condition]] = measure.show(getattr(scores, metric))
                row |= {CHANGE: interval_text(change, measure)} if condition == "output" else {}
            rows.append(row)
    baseline = evaluation.baseline._overall.items()
    return pd.DataFrame(
        rows or [{"Metric": SCORES[m].title, "Baseline": SCORES[m].show(v)} for m, v in baseline]
    )


def kept_rows(release: ReleaseResult) -> pd.DataFrame:
    """What each model keeps."""
    kept, rows = release._protocol.scoring.kept, []
    for model, result in release.classifiers.items():
        row = {
            "Model": MODELS[model].title,
            kept.title: interval_text(result.headline_gain_kept, kept, signed=False),
        }
        if result.real and not release.paired:
            row["On its own labels"] = kept.show(result.gain_kept.estimate if result.gain_kept else None)
        if release._protocol.classes:
            relative, skill = SCORES["relative_accuracy"], SCORES["brier_skill_score"]
            doubtful = result.relative_accuracy is not None and not result.relative_accuracy_reliable
            row[relative.title] = relative.show(result.relative_accuracy) + " (unreliable)" * doubtful
            row[skill.title] = skill.show(result.brier_skill_score)
        rows.append(row | {"Engine": result.engine})
    return pd.DataFrame(rows)


def class_rows(evaluation: Evaluation, result: ModelResult, fewest: int = 0) -> pd.DataFrame:
    """One model's scores for each class that has at least `fewest` rows."""
    return pd.DataFrame(
        {"Class": name, "Condition": CONDITIONS[condition], "Rows": f"{own.rows:,}"}
        | {SCORES[metric].title: SCORES[metric].show(getattr(own, metric)) for metric in CLASS_METRICS}
        for name in evaluation.classes
        for condition, scores in result._conditions.items()
        if (own := scores.per_class[name]).rows >= fewest
    )


def release_rows(evaluation: Evaluation) -> pd.DataFrame:
    """The releases side by side, each with the figures that its verdict rests on."""
    rows, scoring = [], evaluation._scoring
    for release in evaluation.releases:
        verdict = release.verdict()
        row = {"Release": release._title, "Verdict": verdict.status}
        if release.risk:
            row["Risk"] = _RISK.get(release.risk["status"], "not checked")
        row[scoring.kept.title] = interval_text(verdict.gain_kept, scoring.kept, signed=False)
        row["Suppressed"] = f"{release.suppressed_rows / evaluation.rows:.1%}"
        if verdict.model:
            scores = release.classifiers[verdict.model]._judged[1]
            row |= {
                SCORES[m].title: release._protocol.measure(m).show(getattr(scores, m))
                for m in scoring.metrics
            }
        rows.append(row)
    return pd.DataFrame(rows)
