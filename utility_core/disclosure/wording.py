"""The sentences that commands, pages and the report share.

These read the JSON form of a `Risk` or a `Quality`, which is what a saved study holds.
"""

from collections.abc import Mapping
from typing import Any

from utility_core.measures import RISK

Document = Mapping[str, Any]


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
    for key, figure in RISK.items():
        values = [
            None if own["distorted"] and "perturbed" not in figure.kinds else own.get(key) for own in risks
        ]
        if values[-1] is not None:
            rows.append([figure.title, *map(figure.show, values), figure.meaning])
    return rows


def sensitive_target_warning(target: str) -> str:
    return (
        f"'{target}' is both the target and the sensitive column. Keeping it predictable is itself a "
        "disclosure: the better a release scores, the better anyone can guess it from the quasi-identifiers."
    )
