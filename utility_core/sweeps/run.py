"""Make every release of a grid, and measure and evaluate it beside those from other tools."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.make import MadeRelease, make_release
from utility_core.anonymization.problem import CannotMeet
from utility_core.disclosure.wording import sensitive_target_warning
from utility_core.errors import InputError
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.output import plain
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, part, silent
from utility_core.sweeps.entries import loaded_entry, made_entry, sweep_document
from utility_core.sweeps.grid import Grid
from utility_core.tables.original import Original
from utility_core.tables.read import free_name
from utility_core.tables.release import Release
from utility_core.tables.table import Table

_FLATTERED = (
    "The recommendation is the best of several on the same folds, so its score is a little flattered."
)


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


def run_sweep(
    original: Original,
    grid: Grid,
    config: ClassificationConfig,
    *,
    loaded: Sequence[Release] = (),
    runner: Runner | None = None,
    secret: str | None = None,
    progress: Progress = silent,
) -> Candidates:
    """Settings that cannot be met are listed under `skipped`, with what would work."""
    runner, methods, target = runner or Runner(), grid.settings(original), original.roles.target
    if target:
        if not config.models:
            raise InputError("No model is switched on, so there is no utility to compare.", "active_models")
        PredictionTask(original)  # a target that cannot be predicted is refused before any work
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
        name, renamed = free_name(release.name, [entry["name"] for entry in entries]), {}
        if name != release.name:
            renamed = {"loaded_as": release.name}
            release = Release(replace(release.source, name=name), original, release.pairing)
        entries.append(loaded_entry(release) | renamed)
        releases.append(release)
    if not releases:
        why_not = f" {skipped[0]['name']}: {skipped[0]['reason']}" if skipped else " Choose a method."
        raise InputError(f"The sweep has no release to show.{why_not}")

    evaluation = None
    if target:
        evaluation = evaluate_releases(
            original, releases, config, runner=runner, progress=part(progress, 1, 2)
        )
    document = sweep_document(original, entries, evaluation)
    warnings = [sensitive_target_warning(target)] if target and target in original.roles.sensitive else []
    warnings += [*document["warnings"], *grid.warnings(), *(t for one in made for t in one.output.warnings)]
    document |= {
        "skipped": plain(skipped),
        "notes": [_FLATTERED, *grid.notes(target)] if target else [],
        "warnings": list(dict.fromkeys(warnings)),
    }
    return Candidates(document, tables, evaluation)


def candidates_of(evaluation: Evaluation) -> Candidates:
    """An evaluation's releases, measured as a sweep measures loaded ones. It makes and fits nothing."""
    releases = [result._release for result in evaluation.releases]
    document = sweep_document(releases[0].original, list(map(loaded_entry, releases)), evaluation)
    return Candidates(document, evaluation=evaluation)
