"""A first look at one release, to show while its evaluation is being computed."""

import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from utility_core.evaluation.plan import Plan
from utility_core.evaluation.results import Evaluation
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.progress import Progress, time_left
from utility_core.tables.release import Release

_QUICK_SECONDS, _INSTANT_SECONDS = 5.0, 0.25
_REPORT_SECONDS = 0.1


class _TooSlow(Exception):
    pass


@dataclass(frozen=True)
class Sketch:
    evaluation: Evaluation
    """Of the quick models and the forests' first trees. It is for drawing, and never for a verdict."""
    trees: dict[str, tuple[int, int]]
    """For each forest that was cut short: how many trees it has here, and how many it will have."""
    whole: bool = False
    """Whether every model is fitted in full on every release, and only the risk is still to come."""


def sketches(
    release: Release,
    config: ClassificationConfig,
    runner: Runner,
    progress: Progress,
    compiling: Collection[str],
) -> Iterator[Sketch]:
    """One with each model that gets ready, while another thread takes those out of `compiling`."""
    learners = Plan(release.original, [release], config).learners
    fast = {name for name, learner in learners.items() if learner.engine == "fast"}
    while waiting := {name for name in fast if name in compiling}:
        if first := sketch(release, config, runner, progress, without=waiting):
            yield first
        while all(name in compiling for name in waiting):
            progress(0, "Compiling the other models, which is needed once")
            time.sleep(_REPORT_SECONDS)
    if first := sketch(release, config, runner, progress):
        yield first


def sketch(
    release: Release,
    config: ClassificationConfig,
    runner: Runner,
    progress: Progress,
    without: Collection[str] = (),
) -> Sketch | None:
    """It ends before a model that proves slow, and is None if the whole was instant.

    What it fits in full stays in the runner's cache.
    """
    plan, settings = Plan(release.original, [release], config), config.written_out()
    models, trees, left = [], {}, plan.models_left(runner)
    for name, learner in plan.learners.items():
        first, wanted = learner.definition.first_trees, learner.params.get("n_estimators", 0)
        if name in left and (learner.engine != "fast" or name in without):
            continue
        if name in left and 0 < first < wanted:
            settings["classifiers"][name]["params"]["n_estimators"] = first
            trees[name] = first, wanted
        models.append(name)
    if not models or not left:
        return None
    started = time.monotonic()
    quick = Plan(release.original, [release], ClassificationConfig(**settings, active_models=models))

    def watch(share: float, doing: str) -> None:
        progress(share, str(doing))  # its time left is not the evaluation's
        if (wait := time_left(doing)) and wait.seconds > _QUICK_SECONDS:
            raise _TooSlow

    try:
        found = quick.run(runner, watch)
    except _TooSlow:
        if (finished := quick.run_finished(runner)) is None:
            return None
        return Sketch(finished, {n: of for n, of in trees.items() if n in finished.releases[0].classifiers})
    whole = not trees and len(models) == len(plan.learners)
    return None if whole and time.monotonic() - started < _INSTANT_SECONDS else Sketch(found, trees)
