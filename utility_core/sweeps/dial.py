"""What one step of a method's dial costs and buys: a sweep of a release and its two neighbours."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from utility_core.anonymization.maker import Making
from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import CannotMeet
from utility_core.disclosure.hundred import Found, people_found
from utility_core.disclosure.wording import percent
from utility_core.display import Block, Result, text
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.models import model_in_sentence
from utility_core.prediction.runner import Runner
from utility_core.progress import Progress, part, silent
from utility_core.recipes.recipe import Recipe
from utility_core.serialise import Undefined
from utility_core.sweeps.candidates import Candidates
from utility_core.sweeps.nearby import follow_once, points_by_name, side_by_side
from utility_core.sweeps.points import Point, View
from utility_core.tables.release import Release

MILDER, NOW, STRONGER = "milder", "now", "stronger"


@dataclass(frozen=True)
class DialStep:
    side: str
    setting: str
    """Such as "k = 10"."""
    point: Point | None
    """None if the table cannot meet the setting."""

    @property
    def found(self) -> Found | Undefined:
        return people_found(self.point.candidate.risk) if self.point else Undefined("it cannot be made")


@dataclass(frozen=True, eq=False, kw_only=True)
class DialSteps(Result):
    settings: Mapping[str, str]
    """By side. The dial's ends have a neighbour on one side only."""
    names: Mapping[str, str]
    """By side, of the releases that could be made."""
    candidates: Candidates
    tolerance: float = View.tolerance

    @property
    def steps(self) -> list[DialStep]:
        """From the mildest to the strongest."""
        points = points_by_name(self.candidates, self.tolerance)
        sides = (side for side in (MILDER, NOW, STRONGER) if side in self.settings)
        return [DialStep(side, self.settings[side], points.get(self.names.get(side, ""))) for side in sides]

    @property
    def utility(self) -> str:
        """What is kept."""
        model = self.candidates.model
        return f"Prediction left ({model_in_sentence(model)})" if model else "Fidelity"

    @property
    def sentence(self) -> str:
        """On the stronger step, or where there is none the milder."""
        steps = {step.side: step for step in self.steps if step.point}
        now, other = steps[NOW], steps.get(STRONGER) or steps.get(MILDER)
        if other is None or other.point is None or now.point is None:
            return f"No setting next to {now.setting} can be met on this table."
        if now.point.candidate.digest == other.point.candidate.digest:
            return f"A step to {other.setting} gives the same release."
        changes = []
        if now.point.kept and other.point.kept and not self.candidates.nothing_to_lose:
            what = "the prediction" if self.candidates.model else "fidelity"
            changes.append(
                _change(what, *(f"{one.estimate:z.1%}" for one in (now.point.kept, other.point.kept)))
            )
        if (before := now.found) and (after := other.found):
            shares = percent(before.by_all_columns), percent(after.by_all_columns)
            changes.append(_change("the people found", *shares))
        if not changes:
            return f"What a step to {other.setting} costs and buys cannot be told."
        return f"A step to {other.setting} {' and '.join(changes)}."

    def blocks(self) -> list[Block]:
        return text("p", self.sentence)


def _change(what: str, before: str, after: str) -> str:
    return f"leaves {what} at {before}" if before == after else f"takes {what} from {before} to {after}"


def dial_values(method: Method, rows: int) -> dict[str, float]:
    """By side: the method's own value, and the slider's stops on either side of it."""
    dial = str(method.dial())
    parameter, value = method.parameters()[dial], getattr(method, dial)
    stops = parameter.stops(rows)
    below = max((stop for stop in stops if stop < value), default=None)
    above = min((stop for stop in stops if stop > value), default=None)
    milder, stronger = (below, above) if parameter.higher_is_safer else (above, below)
    values = {MILDER: milder, NOW: value, STRONGER: stronger}
    return {side: value for side, value in values.items() if value is not None}


def measure_dial(
    release: Release,
    making: Making,
    recipe: Recipe,
    config: ClassificationConfig | None,
    *,
    runner: Runner,
    secret: str | None = None,
    progress: Progress = silent,
) -> DialSteps:
    """`release` is the one that `recipe` made. Without a `config`, utility is fidelity."""
    method = recipe.method
    assert method is not None
    original, dial = release.original, str(method.dial())
    parameter, values = method.parameters()[dial], dial_values(method, original.table.rows)
    settings = {
        side: f"{(parameter.symbol or parameter.title).lower()} = {value:,g}"
        for side, value in values.items()
    }
    releases = {NOW: (release, making)}
    for place, side in enumerate(side for side in values if side != NOW):
        step = part(progress, place, 4, f"{settings[side]}: ")
        step(0, "Starting")
        neighbour = replace(recipe, method=replace(method, **{dial: values[side]}))
        with suppress(CannotMeet):
            made = follow_once(
                original, neighbour, secret=secret, config=config, runner=runner, progress=step
            )
            releases[side] = made.release, made.making
    return DialSteps(
        settings=settings,
        names={side: one.name for side, (one, _) in releases.items()},
        candidates=side_by_side(list(releases.values()), config, runner, part(progress, 1, 2)),
    )
