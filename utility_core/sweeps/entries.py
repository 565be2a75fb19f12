"""A sweep's document, in JSON's types: an entry for each release, with its risk, quality and scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from utility_core.anonymization.make import MadeRelease
from utility_core.anonymization.problem import Guarantee
from utility_core.disclosure.membership import membership_advantage
from utility_core.disclosure.risk import measure_risk
from utility_core.errors import quoted
from utility_core.evaluation.export import classifiers_document, scores_document
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.estimates import compare_estimates
from utility_core.fidelity.quality import measure_quality
from utility_core.output import plain
from utility_core.progress import Progress
from utility_core.sweeps.table import LOADED, kind_of
from utility_core.tables.original import Original
from utility_core.tables.release import Release

Entry = dict[str, Any]
_FLATTERED = "The best of several releases on the same folds has a score that is a little flattered."
_CURVES = ("roc", "precision_recall", "calibration")


def made_entry(made: MadeRelease) -> Entry:
    settings = made.method.to_json()
    asked = {"k": settings["k"]} if "k" in settings else {"k": None, "k_reason": "the method has no k"}
    about = {"method": made.method.key, **asked, "settings": settings, **made.output.details}
    about |= {"notes": made.notes, "warnings": made.output.warnings}
    about |= {"promise": made.method.promise} if made.method.promise else {}
    return _entry(made.release, made.risk.to_json(), about)


def loaded_entry(release: Release, risk: Mapping[str, Any] | None = None) -> Entry:
    """`risk` is the release's, if it has been measured."""
    risk = risk or measure_risk(release).to_json()
    reason = "its numbers are distorted" if risk["distorted"] else risk.get("k_reason")
    about = {"method": LOADED, **({"k": None, "k_reason": reason} if reason else {"k": risk["k"]})}
    if epsilon := release.source.options.claimed_epsilon:
        about["claimed_epsilon"] = epsilon
    return _entry(release, dict(risk), about)


def membership(release: Release, entry: Entry, progress: Progress) -> Entry:
    """Synthetic releases tie on the shared axis, and this attack may part them."""
    if kind_of(entry) != "synthetic":
        return {}
    found, key = membership_advantage(release, progress), "membership_advantage"
    measured = {key: None, f"{key}_reason": found} if isinstance(found, str) else {key: asdict(found)}
    return {"risk": {k: value for k, value in entry["risk"].items() if k != f"{key}_reason"} | measured}


def judged(
    release: Release, entry: Entry, requirement: Guarantee, estimates: Analysis | None, progress: Progress
) -> Entry:
    """The estimates that must hold, and under `unmet` any requirement that the release fails."""
    found: Entry = {}
    faults = []
    if requirement.l is not None or requirement.t is not None:
        if kind_of(entry) != "generalised":
            faults.append(f"a {kind_of(entry)} release has no classes that could meet {requirement}")
        elif broken := requirement.broken_by(entry["risk"]):
            faults.append(f"it has {' and '.join(broken)}, where you ask for {requirement}")
    if estimates:
        found["estimates"] = [one.to_json() for one in compare_estimates(release, estimates, progress)]
        if failed := [one["name"] for one in found["estimates"] if one["holds"] is False]:
            faults.append(f"the estimate {quoted(failed, 2)} does not hold in it")
    return found | ({"unmet": ", and ".join(faults)} if faults else {})


def _entry(release: Release, risk: dict[str, Any], about: Entry) -> Entry:
    """Quality is measured without hierarchies, so that every method is held against the same values."""
    return {
        "name": release.name,
        **about,
        "digest": release.source.digest,
        "risk": risk,
        "quality": measure_quality(release).to_json(),
        "paired": release.pairing.paired,
        "classifiers": {},
    }


def sweep_document(original: Original, entries: Sequence[Entry], evaluation: Evaluation | None) -> Entry:
    """`evaluation` is of the same releases in the same order, or None where there is no target."""
    document = {
        "rows": original.table.rows,
        "target": None,
        "task": None,
        "classes": [],
        "quasi_identifiers": original.quasi_identifiers,
        "sensitive": original.roles.first_sensitive,
        "model": None,
        "nothing_to_lose": False,
        "baseline": None,
        "original_risk": measure_risk(original).to_json(),
        "releases": entries,
        "skipped": [],
        "notes": [],
        "warnings": original.warnings,
    }
    return plain(document | (_scores(entries, evaluation) if evaluation else {}))


def _scores(entries: Sequence[Entry], evaluation: Evaluation) -> Entry:
    scored = [
        entry
        | {"paired": result.paired, "real_basis": result.real_basis, "can_be_kept": result.can_be_kept}
        | {"classifiers": _slim(classifiers_document(result))}
        for entry, result in zip(entries, evaluation.releases, strict=True)
    ]
    verdict = evaluation.releases[0].verdict()
    return {
        "rows": evaluation.rows,
        "target": evaluation.target,
        "task": evaluation.task,
        "classes": evaluation.classes,
        "model": verdict.model,
        "nothing_to_lose": verdict.status == "nothing to lose",
        "baseline": _slim(scores_document(evaluation.baseline)),
        "releases": scored,
        "notes": [_FLATTERED],
        "warnings": evaluation.warnings,
    }


def _slim(document: Any) -> Any:
    """Scores without their curves."""
    if not isinstance(document, dict):
        return document
    curves = (*_CURVES, *(f"{key}_reason" for key in _CURVES)) if "sensitivity" in document else ()
    return {key: _slim(value) for key, value in document.items() if key not in curves}
