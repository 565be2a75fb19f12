"""What each step of a recipe costs and buys: a sweep of the table as it stands after each."""

from dataclasses import dataclass
from itertools import pairwise

from utility_core.disclosure.hundred import people_found
from utility_core.disclosure.wording import percent
from utility_core.display import Block, Result, text
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.progress import Progress, part, silent
from utility_core.recipes.make import TRIAL_SECRET
from utility_core.recipes.recipe import Recipe
from utility_core.sweeps.candidates import Candidates
from utility_core.sweeps.nearby import follow_once, points_by_name, side_by_side
from utility_core.sweeps.points import Point
from utility_core.tables.release import Release

_UNKNOWN = "not known"


@dataclass(frozen=True, eq=False)
class StepCosts(Result):
    candidates: Candidates
    """Before the first step, after each, and after the method if there is one."""
    order: tuple[str, ...]
    """Their names."""

    @property
    def sentences(self) -> list[str]:
        """For each step, and then the method."""
        figures = {name: self._figures(point) for name, point in points_by_name(self.candidates).items()}
        return [_changes(figures[before], figures[after]) for before, after in pairwise(self.order)]

    def _figures(self, point: Point) -> dict[str, str]:
        found, fidelity = people_found(point.candidate.risk), point.candidate.quality.fidelity
        figures = {
            "People found by their quasi-identifiers": percent(found.by_quasi_identifiers) if found else "",
            "by all columns": percent(found.by_all_columns) if found else "",
            "Stops": str(len(point.stops)),
            "Fidelity": f"{fidelity:z.1%}" if isinstance(fidelity, float) else "",
        }
        if self.candidates.model and not self.candidates.nothing_to_lose:
            figures["Prediction left"] = f"{point.kept.estimate:z.1%}" if point.kept else ""
        return {name: figure or _UNKNOWN for name, figure in figures.items()}

    def blocks(self) -> list[Block]:
        return text("p", *self.sentences)


def _changes(before: dict[str, str], after: dict[str, str]) -> str:
    parts = (
        f"{'. ' if name[0].isupper() else '; '}{name}: "
        + (f"still {now}" if now == before[name] else f"{before[name]} → {now}")
        for name, now in after.items()
        if name != "Stops" or {now, before[name]} != {"0"}
    )
    return f"{''.join(parts)[2:]}."


def measure_step_costs(
    release: Release,
    recipe: Recipe,
    config: ClassificationConfig | None,
    *,
    runner: Runner,
    progress: Progress = silent,
) -> StepCosts:
    """`release` is the one that `recipe` made. Random steps are measured on one trial draw throughout, lest
    the difference between two draws pass for a step's effect."""
    drawn = any(step.draws or step.keyed for step in recipe.steps)
    original, count = release.original, len(recipe.steps) + bool(recipe.method or drawn)
    releases = []
    for done in range(count):
        begun = Recipe(steps=recipe.steps[:done], name=f"after {done} steps")
        step = part(progress, done, 2 * count, f"After step {done}: " * bool(done))
        releases.append(follow_once(original, begun, secret=TRIAL_SECRET, progress=step, room=count).release)
    releases += [release] * bool(recipe.method or not drawn)
    candidates = side_by_side([(one, None) for one in releases], config, runner, part(progress, 1, 2))
    return StepCosts(candidates, tuple(one.name for one in releases))
