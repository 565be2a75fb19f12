"""A workspace at one moment. Pages, downloads, the report and the study all read this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from utility_core.prediction.config import ClassificationConfig
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Request, Result, Run
from utility_core.workspace.requests.evaluate import Evaluate

AnyRequest = TypeVar("AnyRequest", bound=Request[Any])
Status = Literal["none", "current", "outdated"]


@dataclass(frozen=True, eq=False)
class State:
    """All that a study holds, and that an undo brings back. It is replaced, never changed."""

    inputs: Inputs = field(default_factory=lambda: Inputs(config=ClassificationConfig()))
    requests: Mapping[str, Request[Any]] = field(default_factory=dict)
    runs: Mapping[str, Run[Any]] = field(default_factory=dict)
    roles_chosen: bool = False
    """Whether the roles are the user's, and not merely suggested."""
    credit: str | None = None
    """Whose data the original is, if it is the built-in example."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """What pages merely remember, such as a tab, in JSON's types. Nothing but that page reads it."""

    def request(self, kind: type[AnyRequest]) -> AnyRequest:
        held = self.requests.get(kind.slot)
        return held if isinstance(held, kind) else kind()

    def status(self, kind: type[Request[Any]]) -> Status:
        if (run := self.runs.get(kind.slot)) is None:
            return "none"
        return "current" if run.is_current(self.request(kind), self.inputs) else "outdated"

    def result(self, kind: type[Request[Result]]) -> Result | None:
        """The last result, current or not, as the request now views it."""
        run = self.runs.get(kind.slot)
        return None if run is None else self.request(kind).viewed(run.result, self.inputs)

    def current(self, kind: type[Request[Result]]) -> Result | None:
        """The result, if it answers what is asked now. Downloads and the report take no other."""
        return self.result(kind) if self.status(kind) == "current" else None

    def config_file(self) -> ClassificationConfig:
        """The settings with the columns' roles, which together repeat the evaluation."""
        assert self.inputs.config is not None
        config, evaluation = self.inputs.config, self.current(Evaluate)
        if evaluation:  # it holds the seed that was drawn for an empty one
            config = config.replace(random_state=evaluation.config.random_state)
        return config.with_roles(self.inputs.roles)

    @property
    def is_empty(self) -> bool:
        return not (self.inputs.table or self.inputs.releases or self.inputs.baskets)

    def changes_since(self, earlier: "State") -> list[str]:
        """In a few words each."""
        now, then = self.inputs, earlier.inputs
        held = {table.name for table in then.releases}
        files = ("table", "holdout", "codebook", "hierarchies", "baskets")
        asked = any(request != earlier.request(type(request)) for request in self.requests.values())
        results = {slot: run.result for slot, run in earlier.runs.items()}
        return [
            *(f"the release '{table.name}'" for table in now.releases if table.name not in held),
            *["the files loaded"] * any(getattr(now, name) != getattr(then, name) for name in files),
            *["the changed roles"] * (now.roles != then.roles),
            *["the changed settings"] * (asked or now.config != then.config),
            *(
                run.request.title.lower()
                for slot, run in self.runs.items()
                if run.result is not results.get(slot)
            ),
        ]

    def pruned(self) -> "State":
        """Without the results of any data that has gone."""
        runs = {slot: kept for slot, run in self.runs.items() if (kept := _pruned(run, self.inputs))}
        return replace(self, runs=runs)


def still_loaded(read: Inputs, now: Inputs) -> bool:
    """Whether the original, holdout and baskets that were read are all still there."""
    pairs = ((read.table, now.table), (read.holdout, now.holdout), (read.baskets, now.baskets))
    return all(
        before is None or (after is not None and before.digest == after.digest) for before, after in pairs
    )


def _pruned(run: Run[Any], now: Inputs) -> Run[Any] | None:
    read = run.inputs
    if not still_loaded(read, now):
        return None
    loaded = {(table.name, table.digest) for table in now.releases}
    gone = [table.name for table in read.releases if (table.name, table.digest) not in loaded]
    if not gone:
        return run
    result = run.request.without(run.result, gone)
    left = replace(read, releases=tuple(table for table in read.releases if table.name not in gone))
    pairings = {name: pairing for name, pairing in run.pairings.items() if name not in gone}
    return None if result is None else replace(run, inputs=left, result=result, pairings=pairings)
