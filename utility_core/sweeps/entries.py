"""A sweep's document, in JSON's types: an entry for each release, with its risk, quality and scores."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from utility_core.anonymization.make import MadeRelease
from utility_core.disclosure.risk import measure_risk
from utility_core.evaluation.export import classifiers_document, scores_document
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.quality import measure_quality
from utility_core.output import plain
from utility_core.sweeps.table import LOADED
from utility_core.tables.original import Original
from utility_core.tables.release import Release

Entry = dict[str, Any]
_CURVES = ("roc", "precision_recall", "calibration")


def made_entry(made: MadeRelease) -> Entry:
    settings = made.method.to_json()
    asked = {"k": settings["k"]} if "k" in settings else {"k": None, "k_reason": "the method has no k"}
    about = {"method": made.method.key, **asked, "settings": settings, **made.output.details}
    return _entry(made.release, made.risk.to_json(), about)


def loaded_entry(release: Release) -> Entry:
    risk = measure_risk(release).to_json()
    reason = "its numbers are distorted" if risk["distorted"] else risk.get("k_reason")
    about = {"method": LOADED, **({"k": None, "k_reason": reason} if reason else {"k": risk["k"]})}
    return _entry(release, risk, about)


def _entry(release: Release, risk: dict[str, Any], about: Entry) -> Entry:
    """Quality is measured without hierarchies, so that every method is held against the same values."""
    made_by = release.source.made_by
    return {
        "name": release.name,
        **about,
        "kind": made_by.kind if made_by else "perturbed" if risk["distorted"] else "generalised",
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
    scored = []
    for entry, result in zip(entries, evaluation.releases, strict=True):
        classifiers = _slim(classifiers_document(result))
        for name, classifier in result.classifiers.items():
            kept = classifier.real_gain_kept
            reason = result.real_reason or "The input's AUC is not clearly above 0.5."
            classifiers[name] |= (
                {"real_gain_kept": asdict(kept)}
                if kept
                else {"real_gain_kept": None, "real_gain_kept_reason": reason}
            )
        scored.append(entry | {"paired": result.paired, "classifiers": classifiers})
    verdict = evaluation.releases[0].verdict()
    return {
        "rows": evaluation.rows,
        "target": evaluation.target,
        "classes": evaluation.classes,
        "model": verdict.model,
        "nothing_to_lose": verdict.status == "nothing to lose",
        "baseline": _slim(scores_document(evaluation.baseline)),
        "releases": scored,
        "warnings": evaluation.warnings,
    }


def _slim(document: Any) -> Any:
    """Scores without their curves."""
    if not isinstance(document, dict):
        return document
    curves = (*_CURVES, *(f"{key}_reason" for key in _CURVES)) if "sensitivity" in document else ()
    return {key: _slim(value) for key, value in document.items() if key not in curves}
