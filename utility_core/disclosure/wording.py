"""The sentences that commands, pages and the report share. None quotes a cell.

They read the JSON form of a `Risk`, which is what a saved study holds.
"""

from collections.abc import Mapping
from typing import Any

from utility_core.disclosure.findings import CHECKS, Remedy, count_people
from utility_core.errors import Message, quoted
from utility_core.measures import RISK

Document = Mapping[str, Any]

_OF_SENSITIVE = ("l", "entropy_l", "t", "disclosed_rows")
FLOOR = "These checks give a floor on the risk: an observer may know more, or try something else."


def shown(risk: Document, key: str) -> float | None:
    """A measure's value, or None if it is undefined, could be anything, or does not describe this kind."""
    value = risk.get(key) if risk["kind"] in RISK[key].kinds else None
    if isinstance(value, Mapping):
        return None if (value["low"], value["high"]) == (0, 1) else value["estimate"]
    return value


def _findings(risk: Document, severity: str) -> list[Document]:
    return [finding for finding in risk["findings"] if finding["severity"] == severity]


def _topics(entries: list[Document]) -> str:
    return "; ".join(dict.fromkeys(CHECKS[entry["code"]] for entry in entries))


def status_sentence(risk: Document) -> str:
    """Short enough to stand under a verdict on utility."""
    if risk["status"] == "stop":
        return f"Do not publish this file as it is. Found: {_topics(_findings(risk, 'stop'))}."
    if risk["status"] == "caution":
        return f"Look before publishing. Found: {_topics(_findings(risk, 'caution'))}."
    if risk["status"] == "not_checked":
        return "The file as a whole was not checked."
    if risk["not_checked"]:
        return "The checks that could run found nothing, but not all could."
    return "The checks found nothing against this file."


def risk_sentence(risk: Document) -> str:
    """The headline. A stop comes before any figure that might reassure."""
    if risk["status"] == "stop":
        return f"{status_sentence(risk)} {_reidentified_sentence(risk)}".strip()
    if risk["kind"] == "generalised":
        return _classes_sentence(risk)
    if risk["kind"] == "synthetic":
        return _synthetic_sentence(risk)
    if risk["linked_share"] is None:
        untried = f"Linking was not tried: {risk['linked_share_reason']}."
        return f"{_reidentified_sentence(risk) or untried} k says nothing here."
    return (
        f"Someone who knows {risk['linkage']['known_rows']} of the rows can link "
        f"{risk['linked_share']:.1%} of the others to their own, against "
        f"{risk['linkage']['undistorted_share']:.1%} with no distortion. k says nothing here."
    )


def answer_sentence(risk: Document) -> str:
    """The headline where the findings follow it: whom an observer would find, rather than k."""
    if risk["status"] == "stop":
        return risk_sentence(risk)
    if risk["status"] != "caution":
        return f"{status_sentence(risk)} {risk_sentence(risk)}"
    figures = "" if risk["kind"] == "synthetic" else _reidentified_sentence(risk)
    return f"Read the cautions before publishing. {figures or risk_sentence(risk)}"


def _reidentified_sentence(risk: Document) -> str:
    share, show = risk["reidentified_share_all_columns"], RISK["own_row_share"].show
    if share is None or "identifier" in [finding["code"] for finding in _findings(risk, "stop")]:
        return ""
    sentence = (
        f"Someone who knows the quasi-identifiers would pick out {show(risk['reidentified_share'])} of people"
    )
    if show(share) != show(risk["reidentified_share"]):
        sentence += f", and someone who knows the other columns too, {show(share)}"
    return f"{sentence}."


def _synthetic_sentence(risk: Document) -> str:
    own, show = risk["own_row_share"], RISK["own_row_share"].show
    for entry in risk["not_checked"]:
        if entry["code"] == "copied_rows":
            return f"The rows seem synthetic, but {entry['reason']}."
    if own["low"] > 0:
        return (
            f"Most rows seem synthetic, but about {show(own['estimate'])} of people have a near copy of "
            "theirs in the file."
        )
    return (
        "The rows seem synthetic: no more of them are near copies of real people than chance would give "
        f"(at most {show(own['high'])} of people)."
    )


def _classes_sentence(risk: Document) -> str:
    if risk["k"] is None:
        return "Every row is suppressed, so the quasi-identifiers pick out nobody."
    k, unit = (risk["k"], "row") if risk["k_in_people"] is None else (risk["k_in_people"], "person")
    if k > 1:
        others = "one other" if k == 2 else f"{k - 1:,} others"
        sentence = f"k = {k:,}: every {unit} looks like at least {others} in the quasi-identifiers."
    elif risk["unique_rows"]:
        sentence = (
            f"k = 1: {risk['unique_rows']:,} of {risk['released_rows']:,} rows look like nobody else's."
        )
    else:
        sentence = "k = 1, counted in people."
    if risk["id_columns"]:
        sentence += " But an id is still in the table."
    if hidden := risk["suppressed_rows"]:
        sentence += f" {hidden:,} of the rows ({hidden / risk['rows']:.1%}) are suppressed."
    return f"{sentence} {disclosure_sentence(risk)}".strip()


def disclosure_sentence(risk: Document) -> str:
    if shown(risk, "l") is None:
        return ""
    columns = risk["by_sensitive"] or {risk["sensitive"]: risk}
    measured = {name: own for name, own in columns.items() if own["l"] is not None}
    told = [
        f"for {count_people(own.get('disclosed_people', own['disclosed_rows']))}, "
        f"the class gives '{name}' away"
        for name, own in measured.items()
        if own["disclosed_rows"]
    ]
    return f"l = {risk['l']:,}: {'; '.join(told) or f'no class gives {quoted(measured)} away'}."


def coverage_sentence(risk: Document) -> str:
    """What k covers, and what it leaves out."""
    if risk["kind"] != "generalised":
        return f"k and l are not shown: they describe nobody in a {risk['kind']} file."
    if risk["status"] == "not_checked":
        return "k covers only the quasi-identifiers. The other columns were not checked."
    sentence = f"k covers only {quoted(risk['quasi_identifiers'], 10)}."
    if risk["other_columns"]:
        sentence += f" It leaves out {quoted(risk['other_columns'], 10)}"
        share, known = risk["reidentified_share_all_columns"], risk["reidentified_share"]
        if named := [name for name in risk["id_columns"] if name in risk["other_columns"]]:
            sentence += f": someone who knows {quoted(named)} needs nothing else"
        elif share is not None and share > known:
            but = ", but for the sensitive ones," if risk["sensitive"] else ""
            picked = RISK["own_row_share"].show(share)
            sentence += f": someone who knows those too{but} would pick out {picked} of people"
        sentence += "."
    if risk["k_in_people"] is None:
        sentence += " It takes each row for a different person."
    return f"{sentence} The figures assume that the observer knows who is in the file."


def finding_lines(risk: Document) -> list[Message]:
    """Each finding with its remedy, which names the argument that applies it."""
    remedies = (Remedy.from_json(finding["remedy"]).sentence for finding in risk["findings"])
    return [
        Message(f"{finding['severity'].capitalize()}: {finding['sentence']} {remedy}", *remedy.parameters)
        for finding, remedy in zip(risk["findings"], remedies, strict=True)
    ]


def not_checked_sentence(risk: Document) -> str:
    """Empty if every check ran."""
    by_reason: dict[str, list[Document]] = {}
    for entry in risk["not_checked"]:
        by_reason.setdefault(entry["reason"], []).append(entry)
    parts = [f"{_topics(entries)} ({reason})" for reason, entries in by_reason.items()]
    return f"Not checked: {'; '.join(parts)}." if parts else ""


def risk_rows(*risks: Document) -> list[list[str]]:
    """A figure's title, its value in each of `risks`, and its meaning, for those that the last one has."""
    rows = []
    for key, figure in RISK.items():
        values = [shown(own, key) for own in risks]
        if values[-1] is not None:
            rows.append([figure.title, *map(figure.show, values), figure.meaning])
    return rows


SENSITIVE_HEADER = ["Sensitive column", *(RISK[key].title for key in _OF_SENSITIVE)]


def sensitive_rows(risk: Document) -> list[list[str]]:
    """Each sensitive column's own figures, where there are several."""
    if risk["kind"] != "generalised" or len(risk["by_sensitive"]) < 2:
        return []
    return [
        [name, *(RISK[key].show(own[key]) for key in _OF_SENSITIVE)]
        for name, own in risk["by_sensitive"].items()
    ]


def sensitive_target_warning(target: str) -> str:
    return (
        f"'{target}' is both the target and the sensitive column. Keeping it predictable is itself a "
        "disclosure: the better a release scores, the better anyone can guess it from the quasi-identifiers."
    )
