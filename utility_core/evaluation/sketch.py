"""A first look at one release, to show while its evaluation is being computed."""

from dataclasses import dataclass

from utility_core.evaluation.plan import Plan, evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.progress import Progress
from utility_core.tables.release import Release

_QUICK_SECONDS, _INSTANT_SECONDS = 2.0, 0.25


@dataclass(frozen=True)
class Sketch:
    evaluation: Evaluation
    """Of the quick models and the forests' first trees. It is for drawing, and never for a verdict."""
    trees: dict[str, tuple[int, int]]
    """For each forest that was cut short: how many trees it has here, and how many it will have."""


def sketch(
    release: Release, config: ClassificationConfig, runner: Runner, progress: Progress
) -> Sketch | None:
    """None if no model is quick, or all are instant. What it fits in full stays in the runner's cache."""
    plan, settings = Plan(release.original, [release], config), config._written_out()
    models, trees, left = [], {}, plan.seconds_left(runner)
    for name, seconds in left.items():
        recipe = plan.recipes[name]
        first, wanted = recipe.definition.first_trees, recipe.params.get("n_estimators", 0)
        if seconds and 0 < first < wanted and recipe.engine == "fast":
            settings["classifiers"][name]["params"]["n_estimators"] = first
            trees[name] = first, wanted
        elif seconds > _QUICK_SECONDS:
            continue
        models.append(name)
    if not models or (not trees and sum(left.values()) < _INSTANT_SECONDS):
        return None
    quick = ClassificationConfig(**settings, active_models=models)
    found = evaluate_releases(
        release.original, [release], quick, runner=runner, progress=progress, findings=False
    )
    return Sketch(found, trees)
