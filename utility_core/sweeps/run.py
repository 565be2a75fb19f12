"""Make every release of a grid, and measure and evaluate it beside those from other tools."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from utility_core.anonymization.guarantee import Guarantee
from utility_core.anonymization.make import MadeRelease
from utility_core.anonymization.maker import Making
from utility_core.anonymization.problem import CannotMeet
from utility_core.anonymization.requirements import check_roles
from utility_core.assessment import Assessment
from utility_core.disclosure.wording import sensitive_target_warning
from utility_core.errors import InputError, quoted
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.analysis import Analysis
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, part, silent
from utility_core.recipes.make import follow
from utility_core.sweeps.candidates import LOADED, Candidate, Candidates, Skipped
from utility_core.sweeps.grid import Grid
from utility_core.tables.formats.read import free_name
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table


def is_among(table: Table, made: Iterable[Table]) -> bool:
    """Whether a loaded release is one of a sweep's own, which was added to the loaded ones."""
    return any(table.digest == other.digest and table.name.startswith(other.name) for other in made)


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
    runner, recipes, target = runner or Runner(), grid.candidates(original), original.roles.target
    check_roles(original, grid.requirement)
    estimates = estimates and estimates.resolved(original)
    # A target that cannot be predicted is refused before any work.
    if target and not config.models_for(PredictionTask(original).scoring.task):
        raise InputError("No model is switched on, so there is no utility to compare.", "active_models")
    making = part(progress, 0, 2) if target else progress
    made: dict[str, MadeRelease] = {}
    skipped = []
    for place, (name, recipe) in enumerate(recipes.items()):
        step = part(making, place, len(recipes), f"{name}: ")
        step(0, "Starting")
        try:
            one = follow(
                original, recipe, name=name, secret=secret, config=config, runner=runner, progress=step
            )
            made[one.table.name] = one
        except CannotMeet as why:
            skipped.append(Skipped(name, recipe.method.settings if recipe.method else {}, why.message))

    def judged(release: Release, about: Making) -> Candidate:
        checking = partial(_checking, making, release.name)
        Assessment(release).risk(checking)
        return _with_requirements(
            Candidate.of(Assessment(release), about), release, grid.requirement, estimates, checking
        )

    releases = [one.release for one in made.values()]
    candidates = [judged(one.release, one.making) for one in made.values()]
    for release in loaded:
        if not is_among(release.source, (one.table for one in made.values())):
            releases.append(renamed(release, free_name(release.name, [one.name for one in candidates])))
            candidate = judged(releases[-1], Making(LOADED, warnings=releases[-1].warnings))
            candidates.append(
                candidate if releases[-1] is release else replace(candidate, loaded_as=release.name)
            )
    if not releases:
        why_not = f" {skipped[0].name}: {skipped[0].reason}" if skipped else " Choose a method."
        raise InputError(f"The sweep has no release to show.{why_not}")

    evaluation = None
    if target:
        evaluation = evaluate_releases(
            original, releases, config, runner=runner, progress=part(progress, 1, 2)
        )
    found = Candidates.of(original, candidates, evaluation)
    warnings = [sensitive_target_warning(target)] if target and target in original.roles.sensitive else []
    warnings += [] if evaluation else [text for release in releases for text in release.warnings]
    warnings += [*found.warnings, *grid.warnings(), *_methods_warnings(made.values())]
    return replace(
        found,
        skipped=tuple(skipped),
        notes=(*found.notes, *grid.notes(target)),
        warnings=tuple(dict.fromkeys(warnings)),
        made={name: one.release for name, one in made.items()},
    )


def _with_requirements(
    candidate: Candidate,
    release: Release,
    requirement: Guarantee,
    analysis: Analysis | None,
    progress: Progress,
) -> Candidate:
    """With the estimates that must hold, and any requirement that it fails."""
    faults, risk = [], candidate.risk
    if requirement.l is not None or requirement.t is not None:
        if risk.kind != "generalised":
            faults.append(f"a {risk.kind} release has no classes that could meet {requirement}")
        elif broken := requirement.broken_by(risk):
            faults.append(f"it has {' and '.join(broken)}, where you ask for {requirement}")
    estimates = Assessment(release).comparison(analysis, progress).estimates if analysis else ()
    if failed := [estimate.name for estimate in estimates if estimate.holds is False]:
        faults.append(f"the estimate {quoted(failed, 2)} does not hold in it")
    return replace(candidate, estimates=estimates, unmet=", and ".join(faults))


def _methods_warnings(made: Iterable[MadeRelease]) -> list[str]:
    """Each once, with the releases that it is about."""
    names: dict[str, list[str]] = {}
    for one in made:
        for text in one.making.warnings:
            names.setdefault(text, []).append(one.table.name)
    return [f"{quoted(about, 3)}: {text}" for text, about in names.items()]


def _checking(progress: Progress, name: str, share: float, doing: str) -> None:
    progress(1, f"{name}: {doing}")


def candidates_of(evaluation: Evaluation) -> Candidates:
    """An evaluation's releases, as a sweep ranks loaded ones. It makes and fits nothing."""
    releases = [Candidate.of(result.assessment) for result in evaluation.releases]
    return Candidates.of(evaluation.original, releases, evaluation)
