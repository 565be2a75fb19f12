"""A risk as tables and blocks, led by the three questions of the EU's Article 29 Working Party."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from utility_core.disclosure.exposure import Guessing
from utility_core.disclosure.result import OF_SENSITIVE, Risk
from utility_core.disclosure.wording import coverage_sentence, finding_lines, not_checked_sentence, percent
from utility_core.display import Block, table, text
from utility_core.measures import RISK
from utility_core.measures.measure import Interval
from utility_core.provenance.provenance import MOST_TRIED
from utility_core.serialise import Undefined, defined

QUESTIONS = {
    "Singling out": "Does a person's row stand alone?",
    "Linking": "Would someone who knows a person find their row?",
    "Inference": "What would they learn?",
}


class Answer(NamedTuple):
    question: str
    figure: str
    original: float | None
    release: float
    low: float | None = None
    high: float | None = None
    of_people: bool = True
    """Whether it is a share of the people, and so can share an axis with the others."""


def answers(risk: Risk, before: Risk | None) -> list[Answer]:
    """Those that could be measured. `before` is the original's risk, if `risk` is a release's."""
    found: list[Answer] = []

    def add(
        question: str, figure: str, original: float | None, value: object, of_people: bool = True
    ) -> None:
        original = original if before else None
        if isinstance(value, Interval) and value.high - value.low < 1:
            low, high = (value.low, value.high) if value.low < value.high else (None, None)
            found.append(Answer(question, figure, original, value.estimate, low, high, of_people))
        elif isinstance(value, float | int):
            found.append(Answer(question, figure, original, value, of_people=of_people))

    def unique(of: Risk | None) -> float | None:
        return of.unique_rows / of.rows if of and of.kind == "generalised" else None

    def disclosed(of: Risk | None, name: str) -> float | None:
        rows = defined(of.by_sensitive[name].disclosed_rows) if of and name in of.by_sensitive else None
        return None if of is None or rows is None else rows / of.rows

    add("Singling out", "Have a row of their own", 1.0, risk.own_row_share)
    if copies := risk.exact_copies:
        # Nothing was copied into a file of real rows.
        held = "left unchanged" if risk.kind in ("generalised", "perturbed") else "copied exactly"
        add("Singling out", f"Unique rows {held}", 1.0, copies.share)
        add("Singling out", "Unique rows matched by chance", None, copies.by_chance)
    add("Singling out", "Alone by the quasi-identifiers", unique(before), unique(risk))
    add("Singling out", "Alone by all columns", risk.original_singled_out_share, risk.singled_out_share)
    add(
        "Linking", "Found by the quasi-identifiers", risk.original_reidentified_share, risk.reidentified_share
    )
    by_all = risk.original_reidentified_share_all_columns, risk.reidentified_share_all_columns
    add("Linking", "Found by all columns", *by_all)
    add("Linking", RISK["membership_advantage"].title, None, risk.membership_advantage, False)
    for name in risk.by_sensitive if risk.kind == "generalised" else ():
        add("Inference", f"Class gives '{name}' away", disclosed(before, name), disclosed(risk, name))
    for name, advantage in (risk.inference or {}).items():
        add("Inference", f"'{name}' guessed better for members", None, advantage, False)
    return found


def finding_table(risk: Risk) -> pd.DataFrame:
    rows = (
        [f.code, f.severity, list(f.columns), f.people, f.sentence, f.remedy.label] for f in risk.findings
    )
    return pd.DataFrame(rows, columns=["code", "severity", "columns", "people", "sentence", "remedy"])


def finding_blocks(risk: Risk) -> list[Block]:
    return [*text("caution", *finding_lines(risk)), *text("note", not_checked_sentence(risk))]


def answer_blocks(risk: Risk, before: Risk | None, guessing: Mapping[str, Guessing]) -> list[Block]:
    """The three questions, and what their figures rest on."""
    rows = []
    for answer in answers(risk, before):
        interval = "" if answer.low is None else f" ({percent(answer.low)} to {percent(answer.high)})"
        rows.append(
            [answer.question, answer.figure, percent(answer.original), percent(answer.release) + interval]
        )
    for name, guess in guessing.items():
        if not isinstance(guess.auc, Undefined):
            aucs = (
                "–" if isinstance(auc, Undefined) else f"{auc:.2f}" for auc in (guess.original_auc, guess.auc)
            )
            rows.append(["Inference", f"AUC in predicting '{name}' (0.5 is chance)", *aucs])
    header = ["Question", "Figure", *(["Original", "Release"] if before else ["Value"])]
    shown = table(header, rows if before else [[*row[:2], row[3]] for row in rows], left=2)
    return shown + text("note", *_method_notes(risk))


def figure_blocks(risk: Risk, before: Risk | None = None) -> list[Block]:
    """Every figure that the table has, with its meaning, and what they cover."""
    rows = [
        [measure.title, *(measure.show(one.shown(key)) for one in (before, risk) if one), measure.meaning]
        for key, measure in RISK.items()
        if risk.shown(key) is not None
    ]
    header = ["Risk", *(["Original", "Release"] if before else ["Value"]), "Meaning"]
    blocks = table(header, rows, left=len(header))
    if risk.kind == "generalised" and len(risk.by_sensitive) > 1:
        blocks += table(
            ["Sensitive column", *(RISK[key].title for key in OF_SENSITIVE)],
            (
                [name, *(RISK[key].show(defined(getattr(diversity, key))) for key in OF_SENSITIVE)]
                for name, diversity in risk.by_sensitive.items()
            ),
        )
    return blocks + text("note", coverage_sentence(risk))


def _method_notes(risk: Risk) -> list[str]:
    notes, people = [], risk.people or 0
    if risk.kind == "generalised" and (risk.k or 0) > 1 and risk.exact_copies and risk.exact_copies.share:
        notes.append(
            f"A row can be unique and left unchanged although k is {risk.k:,}: its quasi-identifiers are "
            "common enough to stay as they are, and the other columns make it unique."
        )
    if attack := risk.membership:
        notes.append(
            f"Set to raise few false alarms, the membership attack finds {attack.true_positive_rate:.1%} of "
            f"members, and wrongly marks {attack.false_positive_rate:.1%} of other people. {attack.basis}"
        )
    if population := risk.population:
        households = defined(population.expected_reidentifications_households)
        through = "" if households is None else f" ({households:,.1f} through households)"
        notes.append(
            "As this is a sample, someone who does not know who is in it can expect "
            f"{population.expected_reidentifications:,.1f} right matches in the population{through}. The "
            f"highest risk of one person is {RISK['highest_risk'].show(population.highest_individual_risk)}."
        )
    if (searched := risk.people_searched) and searched < risk.released_rows:
        notes.append(f"The shares of people are estimated from a sample of {searched:,}.")
    elif risk.kind == "perturbed" and people > MOST_TRIED:
        notes.append("In a large file, the shares of people are estimated from a sample of them.")
    if risk.shown("t") is not None:
        notes.append(f"t is measured against the released rows' distribution, by {risk.t_distance} distance.")
    return notes
