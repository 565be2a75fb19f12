"""Small sweeps around one release: of its dial's neighbours, or of the stages of its recipe."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from utility_core.anonymization.maker import Making
from utility_core.assessment import Assessment
from utility_core.errors import InputError
from utility_core.evaluation.plan import evaluate_releases
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.progress import Progress, part, silent
from utility_core.recipes.make import TRIAL_SECRET, Followed, follow
from utility_core.recipes.recipe import Recipe
from utility_core.sweeps.candidates import Candidate, Candidates
from utility_core.sweeps.points import SHARED_AXIS, Point, View, points_of
from utility_core.tables.original import Original
from utility_core.tables.release import Release

_KEPT = "followed recipes"
_MOST_KEPT = 6
"""Beyond one for each step: enough for a dial that is moved to and fro."""
_LOCK = threading.Lock()


def follow_once(
    original: Original,
    recipe: Recipe,
    *,
    secret: str | None = None,
    config: ClassificationConfig | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
    room: int = 0,
) -> Followed:
    """As `follow`, but the latest few releases stay with the original, with all that was measured on them.

    One that depends on a user's secret or on fresh draws is never kept. `room` is for so many more.
    """
    method = recipe.method
    drawn = any(step.draws or step.keyed for step in recipe.steps) or bool(method and method.uses_secret)
    if (drawn and secret != TRIAL_SECRET) or (method and method.fresh_noise):
        return follow(original, recipe, secret=secret, config=config, runner=runner, progress=progress)
    key = recipe.digest, recipe.name, config.to_json() if config and method and method.predicts else None
    kept: dict[object, Followed] = original.known.setdefault(_KEPT, {})
    made = kept.get(key) or follow(
        original, recipe, secret=secret, config=config, runner=runner, progress=progress
    )
    with _LOCK:
        kept[key] = kept.pop(key, made)
        for oldest in list(kept)[: -_MOST_KEPT - max(room, len(recipe.steps))]:
            del kept[oldest]
    return made


def side_by_side(
    releases: Sequence[tuple[Release, Making | None]],
    config: ClassificationConfig | None,
    runner: Runner,
    progress: Progress,
) -> Candidates:
    """Without a `config`, or where a step has left no target to predict, utility is fidelity."""
    original, candidates, evaluation = releases[0][0].original, [], None
    for place, (release, making) in enumerate(releases):
        Assessment(release).risk(part(progress, place, len(releases) + 1))
        candidates.append(Candidate.of(Assessment(release), making))
    if config is not None:
        with suppress(InputError):
            last, tables = part(progress, len(releases), len(releases) + 1), [one for one, _ in releases]
            evaluation = evaluate_releases(original, tables, config, runner=runner, progress=last)
    return replace(Candidates.of(original, candidates, evaluation), evaluation=None)


def points_by_name(candidates: Candidates, tolerance: float = View.tolerance) -> dict[str, Point]:
    """On the axis of privacy that every kind of release has."""
    axes = View(privacy=SHARED_AXIS, tolerance=tolerance).axes(candidates)
    return {point.name: point for point in points_of(candidates, axes)}
