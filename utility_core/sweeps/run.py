"""Make every release of a grid, and measure and evaluate it beside those from other tools."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from utility_core.anonymization.make import MadeRelease, make_release
from utility_core.anonymization.problem import CannotMeet
from utility_core.anonymization.requirements import check_roles
from utility_core.disclosure.wording import sensitive_target_warning
from utility_core.errors import InputError, quoted
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.analysis import Analysis
from utility_core.output import plain
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, part, silent
from utility_core.sweeps.entries import judged, loaded_entry, made_entry, membership, sweep_document
from utility_core.sweeps.grid import Grid
from utility_core.tables.original import Original
from utility_core.tables.read import free_name
from utility_core.tables.release import Release
from utility_core.tables.table import Table


@dataclass(frozen=True, eq=False)
class Candidates:
    """What a sweep measured, before it is read along any axes."""

    document: dict[str, Any]
    tables: dict[str, Table] = field(default_factory=dict)
    """The releases made here, by name, unshuffled."""
    evaluation: Evaluation | None = None
    """Of every release, under the document's names. A sweep with no target has none."""


def is_among(table: Table, made: Iterable[Table]) -> bool:
    """Whether a loaded release is one of a sweep's own, which was added to the loaded ones."""
    return any(table.digest == own.digest and table.name.startswith(own.name) for own in made)


def renamed(release: Release, name: str) -> Release:
    same = name == release.name
    return release if same else Release(replace(release.source, name=name), release.original, release.pairing)


def run_sweep(
    original: Original,
    grid: Grid,
    config: ClassificationConfig,
    *,
    loaded: Sequence[Release] = (),
    estimates: Analysis | None = None,
    runner: Runner | None = None,
    secret: str | None = None,
    progress: Progress = silent,
) -> Candidates:
    """Settings that cannot be met are listed under `skipped`, with what would work."""
    runner, methods, target = runner or Runner(), grid.settings(original), original.roles.target
    check_roles(original, grid.requirement)
    estimates = estimates and estimates.resolved(original)
    # A target that cannot be predicted is refused before any work.
    if target and not config.models_for(PredictionTask(original).scoring.task):
        raise InputError("No model is switched on, so there is no utility to compare.", "active_models")
    making = part(progress, 0, 2) if target else progress
    made: list[MadeRelease] = []
    entries, skipped = [], []
    for place, method in enumerate(methods):
        step = part(making, place, len(methods), f"{method.name}: ")
        step(0, "Starting")
        try:
            made.append(
                make_release(original, method, secret=secret, config=config, runner=runner, progress=step)
            )
            entries.append(made_entry(made[-1]))
        except CannotMeet as why:
            skipped.append({"name": method.name, "settings": method.to_json(), "reason": why.message})

    releases, tables = [one.release for one in made], {one.table.name: one.table for one in made}
    for release in loaded:
        if is_among(release.source, tables.values()):
            continue
        making(1, f"Measuring {release.name}")
        releases.append(renamed(release, free_name(release.name, [entry["name"] for entry in entries])))
        source = {} if releases[-1] is release else {"loaded_as": release.name}
        entries.append(loaded_entry(releases[-1]) | source)
    if not releases:
        why_not = f" {skipped[0]['name']}: {skipped[0]['reason']}" if skipped else " Choose a method."
        raise InputError(f"The sweep has no release to show.{why_not}")

    for entry, release in zip(entries, releases, strict=True):
        checking = partial(_checking, making, release.name)
        entry |= membership(release, entry, checking) | judged(
            release, entry, grid.requirement, estimates, checking
        )
    evaluation = None
    if target:
        scoring = part(progress, 1, 2)
        evaluation = evaluate_releases(
            original, releases, config, runner=runner, progress=scoring, findings=False
        )
    document = sweep_document(original, entries, evaluation)
    warnings = [sensitive_target_warning(target)] if target and target in original.roles.sensitive else []
    warnings += [] if evaluation else [text for release in releases for text in release.warnings]
    warnings += [*document["warnings"], *grid.warnings(), *_methods_warnings(made)]
    document |= {
        "skipped": plain(skipped),
        "notes": document["notes"] + grid.notes(target),
        "warnings": list(dict.fromkeys(warnings)),
    }
    return Candidates(document, tables, evaluation)


def _methods_warnings(made: Sequence[MadeRelease]) -> list[str]:
    """Each once, with the releases that it is about."""
    names: dict[str, list[str]] = {}
    for one in made:
        for text in one.output.warnings:
            names.setdefault(text, []).append(one.table.name)
    return [f"{quoted(own, 3)}: {text}" for text, own in names.items()]


def _checking(progress: Progress, name: str, share: float, doing: str) -> None:
    progress(1, f"{name}: {doing}")


def candidates_of(evaluation: Evaluation) -> Candidates:
    """An evaluation's releases, measured as a sweep measures loaded ones. It makes and fits nothing."""
    entries = [loaded_entry(result._release, result.risk) for result in evaluation.releases]
    document = sweep_document(evaluation._original, entries, evaluation)
    return Candidates(document, evaluation=evaluation)
