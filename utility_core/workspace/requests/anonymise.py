"""The Anonymise page's request."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import DEFAULT_METHOD, all_parameters, make_method, method_class
from utility_core.api.anonymize import AnonymizationResult, anonymize
from utility_core.disclosure.risk import measure_risk
from utility_core.disclosure.stored import checked
from utility_core.errors import InputError
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.storage import restore_evaluation, store_evaluation
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.models import models_for
from utility_core.prediction.task import PredictionTask
from utility_core.progress import part
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored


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

    def __post_init__(self) -> None:
        kind = method_class(self.method)
        declared = kind.parameters()
        checked = {
            name: declared[name].checked(name, value)
            for name, value in self.parameters.items()
            if name in declared and value is not None
        }
        own = {name: value for name, value in checked.items() if value != getattr(kind, name)}
        object.__setattr__(self, "parameters", own)

    def arguments(self, target: str | None) -> dict[str, Any]:
        """The method's parameters. Of those that goals set, only the chosen goal's apply."""
        kind = method_class(self.method)
        goals = kind.goals_for(target)
        goal = goals.get(str(self.goal)) or next(iter(goals.values()), None)
        values = dict(goal.values) if goal else {}
        others = kind.goal_parameters() - values.keys()
        return values | {name: value for name, value in self.parameters.items() if name not in others}

    def reads(self, inputs: Inputs, result: AnonymizationResult | None = None) -> Inputs:
        kind = method_class(self.method)
        predicts = kind.predicts_with(self.arguments(inputs.roles.target))
        return replace(making_inputs(inputs, [kind]), config=inputs.config if predicts else None)

    def compute(self, context: Context) -> AnonymizationResult:
        original, start = context.original, time.monotonic()
        result = anonymize(
            original,
            method=self.method,
            secret=context.secret,
            config=context.inputs.config,
            progress=part(context.progress, 0, 2),
            _runner=context.runner,
            **still_fitting(self.arguments(original.roles.target), original),
        )
        extra: dict[str, Any] = {"original_risk": measure_risk(original).to_json()}
        preview = None
        if original.roles.target:
            try:
                releases, config = [Release(result._table, original)], _quick_config(original)
                progress = part(context.progress, 1, 2)
                preview = evaluate_releases(
                    original, releases, config, runner=context.runner, progress=progress, findings=False
                )
            except InputError as error:
                extra["preview_reason"] = error.message
        return replace(result, _context=extra | {"seconds": time.monotonic() - start}, _preview=preview)

    def store(self, result: AnonymizationResult) -> Stored:
        preview = result._preview and store_evaluation(result._preview)
        return {
            "table": result._table,
            "document": result._document,
            "context": result._context,
            "preview": preview,
        }

    def restore(self, stored: Stored, context: Context) -> AnonymizationResult:
        table, original, preview = as_made(stored["table"], stored["document"]), context.original, None
        if stored["preview"] is not None:
            releases = [Release(table, original)]
            preview = restore_evaluation(stored["preview"], original, releases, _quick_config(original))
        return AnonymizationResult(table, checked(stored["document"]), stored["context"], preview)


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
    roles = inputs.roles
    used = roles.sensitive + roles.quasi_identifiers * any(method.uses_hierarchies for method in methods)
    hierarchies = {name: own for name, own in inputs.hierarchies.items() if name in used}
    return Inputs(table=inputs.table, roles=roles, hierarchies=hierarchies, holdout=inputs.holdout)


def as_made(table: Table, entry: Mapping[str, Any]) -> Table:
    """A stored release, with the method that its entry names."""
    if not isinstance(table, Table):
        raise ValueError("a release is no table")
    return replace(table, name=entry["name"], made_by=make_method(**entry["settings"]))
