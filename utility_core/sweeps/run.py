"""Make every release of a grid, and measure and evaluate it beside those from other tools."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from utility_core.anonymization.make import AnonymizationResult, make_release
from utility_core.anonymization.problem import CannotMeet
from utility_core.disclosure.risk import measure_risk
from utility_core.disclosure.wording import sensitive_target_warning
from utility_core.errors import InputError
from utility_core.evaluation.export import classifiers_document, scores_document
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.quality import measure_quality
from utility_core.measures.scores import CHANCE
from utility_core.output import plain
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, part, silent
from utility_core.sweeps.choice import View, decided
from utility_core.sweeps.grid import Grid
from utility_core.tables.original import Original
from utility_core.tables.read import free_name
from utility_core.tables.release import Release
from utility_core.tables.table import Table

_BULKY = ("roc", "precision_recall", "calibration")


@dataclass(frozen=True, eq=False)
class SweepResult:
    document: dict[str, Any]
    """In JSON's types only: what `utility-lens sweep --json` prints."""
    tables: dict[str, Table]
    """The releases made here, by name, in the original's order."""


def run_sweep(
    original: Original,
    grid: Grid,
    config: ClassificationConfig,
    *,
    loaded: Sequence[Release] = (),
    runner: Runner | None = None,
    secret: str | None = None,
    progress: Progress = silent,
) -> SweepResult:
    """Settings that cannot be met are listed under `skipped`, with what would work."""
    runner, requests = runner or Runner(), grid.settings()
    if not config.models:
        raise InputError("No classifier is switched on, so there is no utility to compare. Switch one on.")
    task = PredictionTask(original)  # a target that cannot be predicted is refused before any work
    made: list[AnonymizationResult] = []
    skipped = []
    for place, settings in enumerate(requests):
        step = part(part(progress, 0, 2), place, len(requests), f"{settings.name}: ")
        step(0, "Starting")
        try:
            made.append(
                make_release(original, settings, secret=secret, config=config, runner=runner, progress=step)
            )
        except CannotMeet as why:
            skipped.append({"name": settings.name, "settings": settings.to_json(), "reason": str(why)})

    entries = [_made_entry(one) for one in made]
    releases = [one.release for one in made]
    for release in loaded:
        # A point that was opened has joined the loaded releases.
        if not any(
            release.source.digest == m.table.digest and release.name.startswith(m.table.name) for m in made
        ):
            progress(0.5, f"Measuring {release.name}")
            entries.append(_loaded_entry(release, [entry["name"] for entry in entries]))
            releases.append(release)
    if not releases:
        why_not = f" {skipped[0]['name']}: {skipped[0]['reason']}" if skipped else " Choose a method."
        raise InputError(f"The sweep has no release to show.{why_not}")

    evaluation = evaluate_releases(original, releases, config, runner=runner, progress=part(progress, 1, 2))
    verdict = evaluation.releases[0].verdict()
    for entry, result in zip(entries, evaluation.releases, strict=True):
        entry["paired"], entry["classifiers"] = result.paired, _slim(classifiers_document(result))
        for name, classifier in result.classifiers.items():
            kept = classifier._real_auc and classifier._real_auc.ratio(CHANCE)
            reason = result.real_reason or "The input's AUC is not clearly above 0.5."
            entry["classifiers"][name] |= (
                {"real_gain_kept": asdict(kept)}
                if kept
                else {"real_gain_kept": None, "real_gain_kept_reason": reason}
            )
    document = {
        "rows": evaluation.rows,
        "target": task.target,
        "classes": task.classes,
        "quasi_identifiers": original.quasi_identifiers,
        "sensitive": original.roles.first_sensitive,
        "model": verdict.model,
        "nothing_to_lose": verdict.status == "nothing to lose",
        "baseline": _slim(scores_document(evaluation.baseline)),
        "original_risk": measure_risk(original).to_json(),
        "releases": entries,
        "skipped": skipped,
        "notes": _notes(made),
        "warnings": _warnings(original, grid, made, evaluation),
    }
    document = decided(plain(document), View(tolerance=config.tolerance))
    return SweepResult(document, {one.table.name: one.table for one in made})


def _made_entry(made: AnonymizationResult) -> dict[str, Any]:
    """Quality is measured without hierarchies, so that every method is held against the same values."""
    settings = made.method.to_json()
    asked = {"k": settings["k"]} if "k" in settings else {"k": None, "k_reason": "the method has no k"}
    return {
        "name": made.table.name,
        "method": made.method.key,
        **asked,
        "settings": settings,
        "digest": made.table.digest,
        **made.outcome.details,
        "risk": made.risk.to_json(),
        "quality": measure_quality(made.release).to_json(),
    }


def _loaded_entry(release: Release, taken: list[str]) -> dict[str, Any]:
    risk = measure_risk(release)
    reason = "its numbers are distorted" if risk.distorted else risk.reasons.get("k")
    return {
        "name": free_name(release.name, taken),
        "method": "loaded",
        **({"k": None, "k_reason": reason} if reason else {"k": risk.k}),
        "digest": release.source.digest,
        "risk": risk.to_json(),
        "quality": measure_quality(release).to_json(),
    }


def _slim(document: Any) -> Any:
    """Scores without their curves."""
    if not isinstance(document, dict):
        return document
    curves = (*_BULKY, *(f"{key}_reason" for key in _BULKY)) if "sensitivity" in document else ()
    return {key: _slim(value) for key, value in document.items() if key not in curves}


def _notes(made: list[AnonymizationResult]) -> list[str]:
    notes = [
        "The recommendation is the best of several on the same folds, so its score is a little flattered."
    ]
    if any(one.method.to_json().get("for_target") for one in made):
        notes.append("The levels of the releases made for the target were chosen on other folds than these.")
    return notes


def _warnings(
    original: Original, grid: Grid, made: list[AnonymizationResult], evaluation: Evaluation
) -> list[str]:
    found = [*evaluation.warnings, *grid.warnings(), *(text for one in made for text in one.outcome.warnings)]
    if original.roles.first_sensitive == evaluation.target:
        found.insert(0, sensitive_target_warning(evaluation.target))
    return list(dict.fromkeys(found))
