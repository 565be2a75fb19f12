"""Each figure described once, and the sentences that commands, pages and the report share.

These read the JSON form of a `Risk` or a `Quality`, which is what a saved study holds.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Document = Mapping[str, Any]
UNDEFINED = "–"


@dataclass(frozen=True)
class Figure:
    title: str
    help: str
    form: str
    higher_is_better: bool = False

    def show(self, value: float | None) -> str:
        return UNDEFINED if value is None else format(value, self.form)


RISK_FIGURES = {
    "k": Figure("k", "The fewest rows that look alike in the quasi-identifiers.", ",d", True),
    "l": Figure("l", "The fewest different sensitive values among rows that look alike.", ",d", True),
    "entropy_l": Figure(
        "Entropy l", "As l, but a rare value counts for less than a common one.", ".2f", True
    ),
    "t": Figure(
        "t", "How far any class's sensitive values stray from the whole table's, from 0 to 1.", ".3f"
    ),
    "disclosed_rows": Figure(
        "Disclosed people", "People whose whole class shares their sensitive value.", ",d"
    ),
    "highest_risk": Figure(
        "Highest risk", "The chance of picking out the most exposed person: 1 / k.", ".2%"
    ),
    "average_risk": Figure("Average risk", "The chance of picking out a person, averaged over all.", ".2%"),
    "unique_rows": Figure("Unique rows", "Rows that look like no other.", ",d"),
    "rows_at_risk": Figure("Rows at risk", "Rows whose risk is above the threshold (by default 20%).", ",d"),
    "equivalence_classes": Figure("Equivalence classes", "Groups of rows that look alike.", ",d"),
    "suppressed_rows": Figure(
        "Suppressed rows", "Rows that were blanked or dropped. They are no class.", ",d"
    ),
    "linked_share": Figure(
        "Linked rows",
        "For distorted numbers: rows that someone who knows a few can link to their own.",
        ".1%",
    ),
}
QUALITY_FIGURES = {
    "suppressed_share": Figure("Share suppressed", "Rows that were blanked or dropped.", ".1%"),
    "granularity_loss": Figure(
        "Granularity loss", "How much of its column's values a cell's label covers.", ".1%"
    ),
    "loss": Figure("Loss", "The geometric mean of the columns' granularity loss: ARX's default.", ".4f"),
    "entropy_loss": Figure(
        "Non-uniform entropy", "The share of the columns' information that is gone.", ".1%"
    ),
    "discernibility": Figure("Discernibility", "The sum over rows of the rows that each could be.", ",d"),
    "average_class_size": Figure("Average class size", "Rows for each equivalence class.", ",.1f"),
}
_KEPT_WHEN_DISTORTED = ("linked_share", "suppressed_rows")


def risk_sentence(risk: Document) -> str:
    if risk["k"] is None:
        return "Every row is suppressed, so there is nobody to pick out and nothing to learn."
    if risk["distorted"]:
        if risk["linked_share"] is None:
            return f"k says nothing here, and linking was not tried: {risk['linked_share_reason']}."
        return (
            f"Someone who knows {risk['linkage']['known_rows']} of the rows can link "
            f"{risk['linked_share']:.1%} of the others to their own, against "
            f"{risk['linkage']['undistorted_share']:.1%} with no distortion. k says nothing here."
        )
    if risk["k"] == 1:
        sentence = f"k = 1: {risk['unique_rows']:,} of {risk['released_rows']:,} rows look like no other."
    else:
        others = "one other" if risk["k"] == 2 else f"{risk['k'] - 1:,} others"
        sentence = f"k = {risk['k']:,}: every row looks like at least {others}."
    if risk["id_columns"]:
        sentence += " But an id is still in the table."
    if hidden := risk["suppressed_rows"]:
        sentence += f" {hidden:,} of the rows ({hidden / risk['rows']:.1%}) are suppressed."
    return " ".join([sentence, disclosure_sentence(risk)]).strip()


def disclosure_sentence(risk: Document) -> str:
    if risk["l"] is None:
        return ""
    if not risk["disclosed_rows"]:
        return f"l = {risk['l']:,}: no class gives '{risk['sensitive']}' away."
    people = "1 person" if risk["disclosed_rows"] == 1 else f"{risk['disclosed_rows']:,} people"
    return f"l = {risk['l']:,}: for {people}, the class gives '{risk['sensitive']}' away."


def risk_rows(*risks: Document) -> list[list[str]]:
    """A figure's title, its value in each of `risks`, and its meaning, for those that the last one has."""
    rows = []
    for key, figure in RISK_FIGURES.items():
        values = [None if own["distorted"] and key not in _KEPT_WHEN_DISTORTED else own[key] for own in risks]
        if values[-1] is not None:
            rows.append([figure.title, *map(figure.show, values), figure.help])
    return rows


def quality_rows(quality: Document) -> list[list[str]]:
    """A figure's title, its value, and its meaning or why it has none."""
    return [
        [
            figure.title,
            figure.show(quality[key]),
            figure.help if quality[key] is not None else _why(quality, key),
        ]
        for key, figure in QUALITY_FIGURES.items()
    ]


def _why(document: Document, key: str) -> str:
    return f"Undefined: {document[f'{key}_reason']}."


COLUMN_HEADER = ("Column", "Missing", "Granularity loss", "Non-uniform entropy", "Measured against")


def column_rows(quality: Document) -> list[list[str]]:
    """The rows under `COLUMN_HEADER`."""
    return [
        [
            name,
            f"{column['missing_share']:.1%}",
            *(QUALITY_FIGURES[key].show(column[key]) for key in ("granularity_loss", "entropy_loss")),
            "its hierarchy" if column["from_hierarchy"] else "the original's values",
        ]
        for name, column in quality["columns"].items()
    ]


def sensitive_target_warning(target: str) -> str:
    return (
        f"'{target}' is both the target and the sensitive column. Keeping it predictable is itself a "
        "disclosure: the better a release scores, the better anyone can guess it from the quasi-identifiers."
    )
