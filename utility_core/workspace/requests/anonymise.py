"""The Anonymise page's request."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import DEFAULT_METHOD, make_method, method_class
from utility_core.api.anonymize import AnonymizationResult, anonymize
from utility_core.disclosure.risk import measure_risk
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
        declared, kind = method_class(self.method).parameters(), method_class(self.method)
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
        original = context.original
        result = anonymize(
            original,
            method=self.method,
            secret=context.secret,
            config=context.inputs.config,
            progress=context.progress,
            _runner=context.runner,
            **self.arguments(original.roles.target),
        )
        return replace(result, _context={"original_risk": measure_risk(original).to_json()})

    def store(self, result: AnonymizationResult) -> Stored:
        return {"table": result._table, "document": result._document, "context": result._context}

    def restore(self, stored: Stored, context: Context) -> AnonymizationResult:
        document = stored["document"]
        return AnonymizationResult(as_made(stored["table"], document), document, stored["context"])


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
