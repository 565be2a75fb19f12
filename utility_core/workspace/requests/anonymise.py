"""The Anonymise page's request."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.maker import Making
from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import DEFAULT_METHOD, all_parameters, method_class, method_for
from utility_core.api.anonymize import AnonymizationResult, measured
from utility_core.assessment import Assessment
from utility_core.disclosure.result import Risk
from utility_core.errors import InputError
from utility_core.evaluation.plan import Plan
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.storage import restore_evaluation, store_evaluation
from utility_core.fidelity.quality import Quality
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.models import models_for
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, part
from utility_core.recipes.make import NoMethod
from utility_core.recipes.recipe import Recipe, read_recipe
from utility_core.recipes.recoding import Recoding
from utility_core.recipes.steps import make_step
from utility_core.serialise import Undefined, plain, restore
from utility_core.sweeps.nearby import follow_once
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Result, Stored

_STORED: dict[str, Any] = {
    "making": Making,
    "risk": Risk,
    "original_risk": Risk,
    "quality": Quality,
    "warnings": tuple[str, ...],
}


@dataclass(frozen=True, kw_only=True)
class Anonymise(Request[AnonymizationResult]):
    slot = "anonymise"
    title = "The release"
    page = "anonymise"

    method: str = DEFAULT_METHOD
    goal: str | None = None
    """None is the method's default, which follows the target."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """Those that differ from the method's defaults."""
    steps: tuple[dict[str, Any], ...] = ()
    """The recipe's, as its file holds them. After them, `method` may be `NoMethod`'s key."""
    recodings: dict[str, Recoding] = field(default_factory=dict)
    """What the levels mean, where a saved recipe says so."""

    @classmethod
    def of(cls, recipe: Recipe, target: str | None) -> "Anonymise":
        method, steps = recipe.method or NoMethod(), tuple(step.settings for step in recipe.steps)
        values = method.settings
        # Levels that are given overrule a search, and they are the last goal.
        goals = [
            key
            for key, goal in method.goals_for(target).items()
            if all(values.get(n) == v or (not goal.swept and n in values) for n, v in goal.values.items())
        ]
        goal = next((key for key in goals if not method.goals[key].swept), next(iter(goals), None))
        return cls(
            method=method.key, goal=goal, parameters=values, steps=steps, recodings={**recipe.hierarchies}
        )

    @property
    def has_method(self) -> bool:
        return self.method != NoMethod.key

    @property
    def kind(self) -> type[Method]:
        return method_class(self.method) if self.has_method else NoMethod

    def recipe(self, original: Original) -> Recipe:
        target = original.roles.target
        arguments = still_fitting(self.arguments(target), original)
        return Recipe(
            steps=tuple(map(make_step, self.steps)),
            method=method_for(target, self.method, **arguments) if self.has_method else None,
            hierarchies=self.recodings,
        )

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(make_step(step).settings for step in self.steps))
        if not (self.steps or self.has_method):
            object.__setattr__(self, "method", DEFAULT_METHOD)
        kind = self.kind
        declared = kind.parameters()
        checked = {
            name: declared[name].checked(name, value)
            for name, value in self.parameters.items()
            if name in declared and value is not None
        }
        changed = {name: value for name, value in checked.items() if value != getattr(kind, name)}
        object.__setattr__(self, "parameters", changed)

    def arguments(self, target: str | None) -> dict[str, Any]:
        """The method's parameters. Of those that goals set, only the chosen goal's apply."""
        kind = self.kind
        goals = kind.goals_for(target)
        goal = goals.get(str(self.goal)) or next(iter(goals.values()), None)
        values = dict(goal.values) if goal else {}
        others = kind.goal_parameters() - values.keys()
        return values | {name: value for name, value in self.parameters.items() if name not in others}

    def reads(self, inputs: Inputs, result: AnonymizationResult | None = None) -> Inputs:
        kind = self.kind
        predicts = kind.predicts_with(self.arguments(inputs.roles.target))
        return replace(making_inputs(inputs, [kind]), config=inputs.config if predicts else None)

    def compute(self, context: Context) -> AnonymizationResult:
        original, secret, steps = context.original, context.secret, 3
        made = follow_once(
            original,
            self.recipe(original),
            secret=secret,
            config=context.inputs.config,
            runner=context.runner,
            progress=part(context.progress, 0, steps),
        )
        if context.show and not Assessment(made.release).known_risk():  # no curve waits for the risk
            first = _preview(_not_remade(made.release), context.runner, part(context.progress, 1, steps))
            if first:
                context.show(first)
        result = measured(made, secret=secret, progress=part(context.progress, 1, steps))
        if result.recipe and result.making.recipe_digest:  # the page's recipe is no file until it is saved
            result = replace(result, making=replace(result.making, recipe_digest=result.recipe.digest))
        preview = _preview(made.release, context.runner, part(context.progress, 2, steps))
        return replace(result, original_risk=Assessment(original).risk(), preview=preview)

    def store(self, result: AnonymizationResult) -> Stored:
        stored = plain({name: getattr(result, name) for name in _STORED})
        preview = {"preview": result.preview and store_evaluation(result.preview)}
        return (
            stored
            | {"table": result.release.source, "order": result.order}
            | {"recipe": result.recipe and result.recipe.document, "recipe_notes": result.recipe_notes}
            | (preview if result.preview else plain(preview))
        )

    def restore(self, stored: Stored, context: Context) -> AnonymizationResult:
        release = Release(restore(Table, stored["table"]), context.original)
        preview = stored["preview"] and restore_evaluation(
            stored["preview"], context.original, [release], _quick_config(context.original)
        )
        return AnonymizationResult(
            **{name: restore(kind, stored[name]) for name, kind in _STORED.items()},
            name=release.name,
            release=release,
            order=stored["order"],
            recipe=read_recipe(stored["recipe"]) if stored.get("recipe") else None,
            recipe_notes=tuple(stored.get("recipe_notes", ())),
            preview=Undefined(stored["preview_reason"]) if "preview_reason" in stored else preview,
        )


@dataclass(frozen=True, kw_only=True)
class AroundRelease(Request[Result]):
    """Work on the release that the Anonymise page has made, which sets others beside it."""

    page = "anonymise"

    around: Anonymise = field(default_factory=Anonymise)
    digest: str = ""
    """Of the release that was made, as a random method makes another each time."""

    def reads(self, inputs: Inputs, result: Result | None = None) -> Inputs:
        return replace(self.around.reads(inputs), config=inputs.config if inputs.roles.target else None)

    def made(self, context: Context) -> AnonymizationResult:
        made = context.current.get(Anonymise.slot)
        if made is None or made.release.source.digest != self.digest:
            raise InputError("Make the release first.")
        return made

    def models(self, context: Context) -> ClassificationConfig | None:
        """None where nothing can be predicted."""
        preview = self.made(context).preview
        return context.config if preview and context.config.models_for(preview.task) else None

    def store(self, result: Result) -> Stored:
        return plain(result)


def _preview(release: Release, runner: Runner, progress: Progress) -> Evaluation | Undefined | None:
    if not release.original.roles.target:
        return None
    try:
        return Plan(release.original, [release], _quick_config(release.original)).run(runner, progress)
    except InputError as error:
        return Undefined(error.message)


def _not_remade(release: Release) -> Release:
    """A synthetic release as if it came from elsewhere, so that its method is not run again for each fold."""
    if release.pairing.paired:
        return release
    return Release(replace(release.source, made_by=None), release.original, release.pairing)


def _quick_config(original: Original) -> ClassificationConfig:
    """Fixed, so that the Evaluate page's settings do not outdate a release that they did not shape."""
    quickest = min(models_for(PredictionTask(original).scoring.task).values(), key=lambda model: model.cost)
    return ClassificationConfig(n_folds=3, active_models=[quickest.name])


def still_fitting(parameters: Mapping[str, Any], original: Original) -> dict[str, Any]:
    """Without the levels of columns that are no longer quasi-identifiers, which have no control left."""
    names = original.quasi_identifiers
    return {
        name: {column: value[column] for column in value if column in names}
        if all_parameters()[name].type == "levels"
        else value
        for name, value in parameters.items()
    }


def making_inputs(inputs: Inputs, methods: Iterable[type[Method]]) -> Inputs:
    """The original, with the hierarchies that these methods, or the measuring of t, would read."""
    roles = inputs.without_population().roles
    used = roles.sensitive + roles.quasi_identifiers * any(method.uses_hierarchies for method in methods)
    hierarchies = {name: hierarchy for name, hierarchy in inputs.hierarchies.items() if name in used}
    return Inputs(
        table=inputs.table,
        roles=roles,
        hierarchies=hierarchies,
        holdout=inputs.holdout,
        codebook=inputs.codebook,
    )
