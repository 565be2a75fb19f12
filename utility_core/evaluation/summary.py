"""An evaluation as tables of text, the same on the page, in the terminal and in the report."""

from typing import TYPE_CHECKING

import pandas as pd

from utility_core.disclosure.summary import finding_blocks
from utility_core.disclosure.verdict import safety
from utility_core.disclosure.wording import protection_sentence
from utility_core.display import Block, frame_table, text
from utility_core.evaluation.comparison import ModelResult, ReleaseResult
from utility_core.evaluation.export import CLASS_METRICS
from utility_core.glossary import CONDITIONS
from utility_core.measures import SCORES
from utility_core.measures.measure import UNDEFINED, Interval, Measure

if TYPE_CHECKING:
    from utility_core.evaluation.results import Evaluation

CHANGE = "Change (95% interval)"
_HEADINGS = {"baseline": "Baseline", "input": "Input", "output": "Output"}


def interval_text(interval: Interval | None, measure: Measure, *, signed: bool = True) -> str:
    if interval is None:
        return UNDEFINED
    estimate, low, high = (measure.show(value, signed=signed) for value in vars(interval).values())
    return f"{estimate} ({low} to {high})"


def task_sentence(evaluation: "Evaluation") -> str:
    """What was predicted, from what, and how."""
    own, roles = evaluation.setup, evaluation.original.roles
    further = f" and {len(evaluation.features):,} further column(s)" * bool(evaluation.features)
    whose = roles.person[0] if len(roles.person) == 1 else "person"
    together = f" Each {whose}'s rows share a fold." if roles.person else ""
    weighted = f" Fits and scores are weighted by '{roles.sample_weight}'." if roles.sample_weight else ""
    return (
        f"Predicting '{own.target}'{' as a number' * (not own.classes)} from the quasi-identifiers{further}, "
        f"for {evaluation.rows:,} rows in {own.folds} folds.{together}{weighted}"
    )


def real_sentence(release: ReleaseResult) -> str:
    """Who the real rows are, or why there are none."""
    if release.real_basis is None:
        return "No test on real rows."
    people = {
        "original": "the original's people",
        "optimistic": "the original's people, whom its generator may have seen",
        "refit": "the original's people; for each fold, its method was run again without them",
        "holdout": "the holdout's people",
    }
    return f"Real rows is the release's model tested on {people[release.real_basis]}."


def score_rows(evaluation: "Evaluation", release: ReleaseResult) -> pd.DataFrame:
    """For each model and metric, the conditions side by side, with output minus input."""
    rows = []
    for result in release.classifiers.values():
        for metric, change in result.differences.items():
            measure = release.setup.measure(metric)
            row = {"Model": result.model.title, "Metric": measure.title}
            for condition, scores in result.conditions.items():
                row[_HEADINGS.get(condition) or CONDITIONS[condition]] = measure.show(getattr(scores, metric))
                row |= {CHANGE: interval_text(change, measure)} if condition == "output" else {}
            rows.append(row)
    baseline = evaluation.baseline.overall.items()
    return pd.DataFrame(
        rows or [{"Metric": SCORES[m].title, "Baseline": SCORES[m].show(v)} for m, v in baseline]
    )


def kept_rows(release: ReleaseResult) -> pd.DataFrame:
    """What each model keeps."""
    kept, rows = release.setup.scoring.kept, []
    for result in release.classifiers.values():
        row = {
            "Model": result.model.title,
            kept.title: interval_text(result.headline_gain_kept, kept, signed=False),
        }
        if result.real and not release.paired:
            row["On its own labels"] = kept.show(result.gain_kept.estimate if result.gain_kept else None)
        if release.setup.classes:
            relative, skill = SCORES["relative_accuracy"], SCORES["brier_skill_score"]
            reliable = result.relative_accuracy_reliable
            row[relative.title] = relative.show(result.relative_accuracy if reliable else None)
            row[skill.title] = skill.show(result.brier_skill_score)
        rows.append(row | {"Engine": result.engine})
    return pd.DataFrame(rows)


def class_labels(evaluation: "Evaluation") -> dict[str, str]:
    """What to show for each class: its label, where the table holds codes."""
    variable = evaluation.original.codebook.variable(evaluation.target)
    return {name: variable.shown(name) for name in evaluation.classes}


def class_rows(evaluation: "Evaluation", result: ModelResult, fewest: int = 0) -> pd.DataFrame:
    """One model's scores for each class that has at least `fewest` rows."""
    return pd.DataFrame(
        {"Class": label, "Condition": CONDITIONS[condition], "Rows": f"{own.rows:,}"}
        | {SCORES[metric].title: SCORES[metric].show(getattr(own, metric)) for metric in CLASS_METRICS}
        for name, label in class_labels(evaluation).items()
        for condition, scores in result.conditions.items()
        if (own := scores.per_class[name]).rows >= fewest
    )


def release_rows(evaluation: "Evaluation") -> pd.DataFrame:
    """The releases side by side, each with the figures that its verdict rests on."""
    rows, scoring = [], evaluation.scoring
    for release in evaluation.releases:
        verdict = release.verdict()
        row = {"Release": release.title, "Verdict": verdict.status}
        row["Risk"] = safety(release.assessment.risk()).label
        row[scoring.kept.title] = interval_text(verdict.gain_kept, scoring.kept, signed=False)
        row["Suppressed"] = f"{release.suppressed_rows / evaluation.rows:.1%}"
        if verdict.model:
            scores = release.classifiers[verdict.model].judged[1]
            row |= {
                SCORES[m].title: release.setup.measure(m).show(getattr(scores, m)) for m in scoring.metrics
            }
        rows.append(row)
    return pd.DataFrame(rows)


def score_blocks(evaluation: "Evaluation", release: ReleaseResult) -> list[Block]:
    """Every model's scores, and what each keeps."""
    if not release.classifiers:
        return frame_table(score_rows(evaluation, release))
    change = f"The change is output minus input, {'paired' if release.paired else 'unpaired'}."
    skill = "A Brier skill of 0 means nothing lost, and below 0 is a loss."
    results = release.classifiers.values()
    if weak := [result.model.in_sentence for result in results if not result.relative_accuracy_reliable]:
        skill += (
            f" There is no relative accuracy for {' or '.join(weak)}: even on the original, "
            f"{'its' if len(weak) == 1 else 'their'} accuracy is not clearly above the baseline's."
        )
    return [
        *frame_table(score_rows(evaluation, release), left=2),
        *text("note", change, real_sentence(release), release.real_reason),
        *frame_table(kept_rows(release)),
        *text("note", skill if evaluation.classes else None),
    ]


def release_blocks(evaluation: "Evaluation", release: ReleaseResult) -> list[Block]:
    risk = release.assessment.risk()
    figure = text("p", None if risk.stops else f"Risk: {protection_sentence(risk)}")
    return score_blocks(evaluation, release) + release.answer_blocks() + figure + finding_blocks(risk)


def overview_blocks(evaluation: "Evaluation") -> list[Block]:
    several = len(evaluation.releases) > 1
    return text("h2", "All releases") + frame_table(release_rows(evaluation), left=3) if several else []


def evaluation_blocks(evaluation: "Evaluation") -> list[Block]:
    blocks = text("p", task_sentence(evaluation))
    for release in evaluation.releases:
        blocks += text("h2", f"Release: {release.title}") + release_blocks(evaluation, release)
    return blocks + overview_blocks(evaluation)
