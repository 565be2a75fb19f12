"""A comparison in words and rows of text, from its JSON form."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from utility_core.errors import quoted
from utility_core.measures import QUALITY

Document = Mapping[str, Any]
Tone = Literal["good", "unsure", "bad"]

SIGNED = ("coefficient", "mean_difference", "share_difference")
"""The kinds of estimate whose sign and significance matter."""
STATUS_TITLES = {
    "sign_flipped": "Sign flips",
    "significance_gained": "Becomes significant",
    "significance_lost": "No longer significant",
    "shifted": "Shifted",
    "unavailable": "Cannot be had",
    "less_precise": "Less precise",
    "holds": "Holds",
    "undefined": "Undefined",
}
"""The gravest first."""
PICKED = "These estimates were picked for you from the columns that changed most, so they are a hard test."
ESTIMATE_HEADER = ("Estimate", "Result", "Original (95%)", "Release (95%)", "Overlap")
CHANGE_HEADER = ("Column", "Change", "What was done", "Distance")
ASSOCIATION_HEADER = ("Columns", "Association", "Original", "Release")
RELEASE_HEADER = ("Release", "Estimates that hold", "Fidelity", "Columns given up")


def number(estimate: Document, value: float) -> str:
    """To about a tenth of the original's interval."""
    share, original = estimate["kind"].startswith("share"), estimate["original"]
    scale = 100 if share else 1
    width = scale * (original["high"] - original["low"])
    places = min(max(1 - math.floor(math.log10(width)), 0), 12) if width > 1e-11 else 3
    unit = "" if not share else "%" if estimate["kind"] == "share" else " points"
    return f"{scale * value:z,.{places}f}{unit}"


def interval_text(estimate: Document, side: str) -> str:
    if (own := estimate[side]) is None:
        return "–"
    low, high = (number(estimate, own[end]).removesuffix(" points") for end in ("low", "high"))
    return f"{number(estimate, own['estimate'])} ({low} to {high})"


def estimate_sentence(estimate: Document) -> str:
    name, status = estimate["name"], estimate["status"]
    if status == "undefined":
        return f"“{name}” is undefined even in the original: {estimate['original_reason']}."
    if status == "unavailable":
        return f"The release can no longer give “{name}”: {estimate['release_reason']}."
    before, after = estimate["original"], estimate["release"]
    move = f"{number(estimate, before['estimate'])} becomes {number(estimate, after['estimate'])}"
    if status == "less_precise":
        move = f"{interval_text(estimate, 'original')} becomes {interval_text(estimate, 'release')}"
    if status != "sign_flipped" and before["estimate"] * after["estimate"] < 0:
        move += ", so its sign flips too" if status != "holds" else ", a flip of sign within its interval"
    said = {
        "sign_flipped": "flips its sign, and is significant both ways",
        "significance_gained": "is significant in the release, but not in the original",
        "significance_lost": "is no longer significant",
        "shifted": "shifts by more than its margin of error",
        "less_precise": "has an interval more than twice as wide",
        "holds": "holds",
    }[status]
    return f"“{name}” {said}: {move}."


def failing(release: Document) -> list[Document]:
    """The estimates that do not hold, the gravest first."""
    failed = (own for own in release["estimates"] if own["holds"] is False)
    return sorted(failed, key=lambda own: (list(STATUS_TITLES).index(own["status"]), own["overlap"] or 0))


def headline(release: Document) -> tuple[Tone, str]:
    """It quotes no cell. It is good only if nothing is known that another analysis would suffer from."""
    judged = [own["status"] for own in release["estimates"] if own["holds"] is not None]
    held, unavailable = judged.count("holds"), judged.count("unavailable")
    vaguer = judged.count("less_precise")
    wrong = len(judged) - held - unavailable - vaguer
    if not judged:
        text = "No estimate could be compared."
    elif held == len(judged):
        text = "The estimate holds." if held == 1 else f"All {held:,} estimates hold."
    else:
        parts = [
            f"{count:,} {one if count == 1 else several}"
            for count, one, several in (
                (wrong, "gives another answer", "give another answer"),
                (unavailable, "can no longer be had", "can no longer be had"),
                (vaguer, "is much less precise", "are much less precise"),
                (held, "holds", "hold"),
            )
            if count
        ]
        listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
        text = f"Of {len(judged):,} estimate{'s' * (len(judged) > 1)}, {listed}."
    doubts = _doubts(release)
    if doubts:
        text += f" Other analyses may suffer: {'; '.join(doubts)}."
    return "bad" if wrong or unavailable else "unsure" if doubts or vaguer or not judged else "good", text


def _doubts(release: Document) -> list[str]:
    columns = [own for own in release["columns"] if not own["identifier"]]
    perturbed = [own["name"] for own in columns if own["change"] == "perturbed"]
    moved = [own["name"] for own in columns if own["change"] != "perturbed" and own["distance"] >= 0.1]
    moved = [name for name in moved if name not in release["given_up"]]
    pairs = len(release["associations"])
    doubts = [
        (release["given_up"], f"it gives up {quoted(release['given_up'], 3)}"),
        (not release["paired"], "its rows are synthetic or cannot be traced"),
        (perturbed and release["paired"], f"it holds other values in {quoted(perturbed, 3)}"),
        (moved, f"it blurs {quoted(moved, 3)}"),
        (release["dropped_share"] >= 0.1, f"it drops {release['dropped_share']:.0%} of the rows"),
        (pairs, f"{pairs:,} association{'s' * (pairs > 1)} between columns changed"),
    ]
    return [text for applies, text in doubts if applies]


def estimate_rows(release: Document) -> list[list[str]]:
    """The rows under `ESTIMATE_HEADER`."""
    return [
        [
            own["name"],
            STATUS_TITLES[own["status"]],
            interval_text(own, "original"),
            interval_text(own, "release"),
            "–" if own["overlap"] is None else f"{own['overlap']:.2f}",
        ]
        for own in release["estimates"]
    ]


def change_rows(release: Document) -> list[list[str]]:
    """The rows under `CHANGE_HEADER`."""
    return [
        [
            own["name"] + " (identifier)" * own["identifier"],
            own["change"],
            own["detail"],
            f"{own['distance']:.3f}",
        ]
        for own in release["columns"]
    ]


def association_rows(release: Document) -> list[list[str]]:
    """The rows under `ASSOCIATION_HEADER`."""
    return [
        [" and ".join(own["columns"]), own["change"], f"{own['original']:.2f}", f"{own['release']:.2f}"]
        for own in release["associations"]
    ]


def release_rows(releases: Iterable[Document]) -> list[list[str]]:
    """The rows under `RELEASE_HEADER`."""
    rows = []
    for release in releases:
        holds = [own["holds"] for own in release["estimates"] if own["holds"] is not None]
        fidelity, given_up = QUALITY["fidelity"].show(release["fidelity"]), ", ".join(release["given_up"])
        rows.append([release["name"], f"{sum(holds):,} of {len(holds):,}", fidelity, given_up or "none"])
    return rows


def association_sentence(release: Document) -> str:
    changes = [own["change"] for own in release["associations"]]
    if not changes:
        return "No association between two columns changed clearly."
    counts = ", ".join(f"{changes.count(change):,} {change}" for change in dict.fromkeys(changes))
    one, other = release["associations"][0]["columns"]
    return f"Associations between two columns: {counts}. The worst is that of '{one}' with '{other}'."


def estimate_sentences(release: Document) -> list[str]:
    """Why estimates fail, the gravest first. Those that are lost for one reason share a line."""
    lost: dict[str, list[Document]] = {}
    for own in failing(release):
        lost.setdefault(own.get("release_reason") or own["name"], []).append(own)
    lines = [
        group[0]["sentence"]
        if len(group) == 1
        else f"The release can no longer give “{group[0]['name']}” and {len(group) - 1:,} more: {reason}."
        for reason, group in lost.items()
    ]
    return lines + [own["sentence"] for own in release["estimates"] if own["holds"] is None]
