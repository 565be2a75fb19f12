"""The three questions of the EU's Article 29 Working Party, answered from a full risk document."""

from collections.abc import Mapping
from typing import NamedTuple

from utility_core.disclosure.reidentification import MOST_TRIED
from utility_core.disclosure.wording import Document, shown
from utility_core.measures import RISK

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


def answers(risk: Document) -> list[Answer]:
    """Those that could be measured. `original` is None where the original has no such figure."""
    before = risk.get("original_risk")
    found: list[Answer] = []

    def add(
        question: str, figure: str, original: float | None, value: object, of_people: bool = True
    ) -> None:
        original = original if before else None
        if isinstance(value, Mapping) and value["high"] - value["low"] < 1:
            low, high = (value["low"], value["high"]) if value["low"] < value["high"] else (None, None)
            found.append(Answer(question, figure, original, value["estimate"], low, high, of_people))
        elif isinstance(value, float | int):
            found.append(Answer(question, figure, original, value, of_people=of_people))

    def unique(own: Document | None) -> float | None:
        count = own and shown(own, "unique_rows")
        return count / own["rows"] if own and isinstance(count, int) else None

    add("Singling out", "Have a row of their own", 1.0, risk["own_row_share"])
    add("Singling out", "Alone by the quasi-identifiers", unique(before), unique(risk))
    for question, figure, key in (
        ("Singling out", "Alone by all columns", "singled_out_share"),
        ("Linking", "Found by the quasi-identifiers", "reidentified_share"),
        ("Linking", "Found by all columns", "reidentified_share_all_columns"),
    ):
        add(question, figure, risk[f"original_{key}"], risk[key])
    add("Linking", RISK["membership_advantage"].title, None, risk.get("membership_advantage"), False)
    if risk["kind"] == "generalised":
        for name, own in risk["by_sensitive"].items():
            if own["l"] is not None:
                earlier = before and before["by_sensitive"].get(name, {}).get("disclosed_rows")
                share = None if not before or earlier is None else earlier / before["rows"]
                add("Inference", f"Class gives '{name}' away", share, own["disclosed_rows"] / risk["rows"])
    for name, interval in (risk.get("inference") or {}).items():
        add("Inference", f"'{name}' guessed better for members", None, interval, False)
    return found


def answer_rows(risk: Document) -> list[list[str]]:
    """Question, figure, the original's value if there is an original, and the table's."""
    show, rows = RISK["own_row_share"].show, []
    for own in answers(risk):
        interval = "" if own.low is None else f" ({show(own.low)} to {show(own.high)})"
        rows.append([own.question, own.figure, show(own.original), show(own.release) + interval])
    for name, own in risk.get("guessing", {}).items():
        if own["auc"] is not None:
            values = ("–" if auc is None else f"{auc:.2f}" for auc in (own["original_auc"], own["auc"]))
            rows.append(["Inference", f"AUC in predicting '{name}' (0.5 is chance)", *values])
    return rows if risk.get("original_risk") else [[*row[:2], row[3]] for row in rows]


def answer_header(risk: Document) -> list[str]:
    return ["Question", "Figure", *(["Original", "Release"] if risk.get("original_risk") else ["Value"])]


def method_notes(risk: Document) -> list[str]:
    """What the figures rest on, and those that no table holds."""
    notes = []
    if membership := risk.get("membership"):
        found, marked = membership["true_positive_rate"], membership["false_positive_rate"]
        notes.append(
            f"Set to raise few false alarms, the membership attack finds {found:.1%} of members, and wrongly "
            f"marks {marked:.1%} of other people. {membership['basis']}"
        )
    if population := risk["population"]:
        households = population["expected_reidentifications_households"]
        through = "" if households is None else f" ({households:,.1f} through households)"
        highest = RISK["highest_risk"].show(population["highest_individual_risk"])
        notes.append(
            "As this is a sample, someone who does not know who is in it can expect "
            f"{population['expected_reidentifications']:,.1f} right matches in the population{through}. "
            f"The highest risk of one person is {highest}."
        )
    if (searched := risk["people_searched"]) and searched < risk["people"]:
        notes.append(f"Copies were sought for a sample of {searched:,} of the {risk['people']:,} people.")
    elif risk["kind"] == "perturbed" and risk["people"] > MOST_TRIED:
        notes.append("In a large file, the shares of people are estimated from a sample of them.")
    if shown(risk, "t") is not None:
        distance = risk["t_distance"]
        notes.append(f"t is measured against the released rows' own distribution, by {distance} distance.")
    return notes
