"""The results of formats 1 and 2, which were nested documents, in the form that requests restore."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from utility_core.anonymization.maker import MethodMaker
from utility_core.anonymization.methods import make_method
from utility_core.disclosure.findings import CHECKS
from utility_core.disclosure.result import OF_SENSITIVE, Risk
from utility_core.errors import Message
from utility_core.measures import QUALITY, RISK
from utility_core.serialise import Json
from utility_core.sweeps.candidates import LOADED
from utility_core.tables.table import Table

Old = Mapping[str, Any]

_UNCHECKED = "the study was saved before this check was made"
_MAKING = ("method", "settings", "levels", "search", "untouched_columns", "notes")
_DETAILS = ("blocks", "privacy", "blanked_cells", "blanked_by_column")


def upgraded(slot: str, stored: Any) -> Any:
    upgrades = {"evaluate": _evaluation, "risk": _risk_result, "anonymise": _release, "sweep": _sweep}
    upgrades["compare"] = _comparison
    return upgrades[slot](stored) if slot in upgrades else stored


def _comparison(old: Old) -> Json:
    """Each release gets the warnings that name it, so that they go when it does."""
    named = [[text for text in old["warnings"] if f"'{one['name']}'" in text] for one in old["releases"]]
    releases = [{**one, "warnings": warnings} for one, warnings in zip(old["releases"], named, strict=True)]
    return {**old, "releases": releases}


def _risk(old: Old) -> Json:
    """Its figures and findings stay. The checks that it lacks are named as not made."""
    names = {field.name for field in fields(Risk)}
    new = {key: value for key, value in old.items() if key.removesuffix("_reason") in names}
    new = {key: value for key, value in new.items() if value is not None or f"{key}_reason" in old}
    shares = (old.get(key) for key, measure in RISK.items() if measure.is_share)
    if not all(0 <= share <= 1 + 1e-9 for share in shares if isinstance(share, int | float)):
        raise ValueError("A risk figure is impossible.")
    if "status" not in old:  # format 1
        new |= {"kind": "perturbed" if old["distorted"] else "generalised", "k_in_rows": old["k"]}
        new |= {"k_in_rows_reason": old["k_reason"]} if "k_reason" in old else {}
    if old["sensitive"] and not old.get("by_sensitive") and old["l"] is not None:
        figures = {key: old[key] for key in (*OF_SENSITIVE, "t_distance")}
        new["by_sensitive"] = {old["sensitive"]: figures | {"disclosed_people": old["disclosed_rows"]}}
    if old.get("linkage"):
        new["linkage"] = {"alone_share": 0.0, "share": old["linked_share"], **old["linkage"]}
    lacking = ["membership", "inference"] * ("membership" not in old)
    lacking += ["attribute_disclosure"] * bool(old["disclosed_rows"] and new["kind"] == "generalised")
    lacking += ["linked_records"] * bool(old.get("k_in_people"))
    unchecked = old.get("not_checked", [])
    if old.get("status", "not_checked") == "not_checked":
        unchecked, lacking = [], list(CHECKS)
    return new | {"not_checked": [*unchecked, *({"code": code, "reason": _UNCHECKED} for code in lacking)]}


def _quality(old: Old) -> Json:
    new = dict(old)
    for key in QUALITY.keys() - old.keys():
        new |= {key: None, f"{key}_reason": "the study was saved before it was measured"}
    return new


def _message(old: Old) -> Message:
    message = Message(str(old["text"]), *map(str, old["parameters"]))
    message.in_percent, message.discreet = str(old["in_percent"]), str(old["discreet"])
    return message


def _evaluation(old: Old, risks: Old | None = None) -> Json:
    """A sweep's and a preview's had no risk of their own, and take `risks`, by the releases' names."""
    releases = [
        release
        | {"risk": _risk(release["risk"] or (risks or {})[release["name"]])}
        | {"real_reason": release["real_reason"] and _message(release["real_reason"])}
        for release in old["releases"]
    ]
    warnings = [[about, _message(text)] for about, text in old["warnings"]]
    return {**old, "releases": releases, "warnings": warnings}


def _risk_result(old: Old) -> Json:
    kept = {key: old[key] for key in ("name", "guessing", "exposing_columns", "exposed_rows") if key in old}
    quality = {"quality": None, "quality_reason": "it needs the original"}
    before = {"original_risk": old["original_risk"] and _risk(old["original_risk"])}
    return _risk(old) | kept | before | ({"quality": _quality(old["quality"])} if old["quality"] else quality)


def _made(table: Table, entry: Old) -> Table:
    return replace(table, name=entry["name"], made_by=MethodMaker(make_method(**entry["settings"])))


def _release(old: Old) -> Json:
    document, context = old["document"], old["context"]
    making = {key: document[key] for key in (*_MAKING, *_DETAILS) if key in document}
    return {
        "table": _made(old["table"], document),
        "making": making | {"promise": make_method(**document["settings"]).promise},
        "risk": _risk(document),
        "original_risk": _risk(context["original_risk"]),
        "quality": _quality(document["quality"]),
        "warnings": document["warnings"],
        "order": None,
        "preview": old["preview"] and _evaluation(old["preview"], {document["name"]: document}),
    } | {key: context[key] for key in context.keys() & {"preview_reason"}}


def _sweep(old: Old) -> Json:
    document, releases = old["document"], []
    for entry in document["releases"]:
        new = {"real_basis": "original" if entry["paired"] else "optimistic", **entry}
        new |= {"risk": _risk(entry["risk"]), "quality": _quality(entry["quality"])}
        new["classifiers"] = {name: _model(scores, entry) for name, scores in entry["classifiers"].items()}
        if entry["method"] == LOADED:  # so that they go when it goes
            new["warnings"] = [text for text in document["warnings"] if f"'{entry['name']}'" in text]
        releases.append(new)
    made = (entry for entry in releases if entry["method"] != LOADED)
    risks = {entry["name"]: entry["risk"] for entry in document["releases"]}
    return {
        "candidates": {**document, "releases": releases, "original_risk": _risk(document["original_risk"])},
        "tables": [_made(old["tables"][entry["name"]], entry) for entry in made],
        "evaluation": old["evaluation"] and _evaluation(old["evaluation"], risks),
    }


def _model(scores: Old, entry: Old) -> Json:
    """Format 1 did not say which share a verdict quotes."""
    key = "real_gain_kept" if scores["real"] and not entry["paired"] else "gain_kept"
    return {
        f"headline_gain_kept{end}": scores[key + end] for end in ("", "_reason") if key + end in scores
    } | {**scores}
