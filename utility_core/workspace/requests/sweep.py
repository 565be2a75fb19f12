"""The Trade-off page's request."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.methods import METHODS
from utility_core.api.sweep import SweepResult, sweep
from utility_core.disclosure.stored import checked
from utility_core.evaluation.storage import restore_evaluation, store_evaluation
from utility_core.fidelity.analysis import Analysis
from utility_core.sweeps.grid import Grid, default_methods
from utility_core.sweeps.points import View
from utility_core.sweeps.run import Candidates, is_among, renamed
from utility_core.sweeps.table import LOADED
from utility_core.tables.release import Release
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored, view
from utility_core.workspace.requests.anonymise import as_made, making_inputs, still_fitting


@dataclass(frozen=True, kw_only=True)
class Sweep(Request[SweepResult]):
    slot = "sweep"
    title = "The sweep"
    page = "trade_off"

    methods: tuple[str, ...] = field(default_factory=default_methods)
    goals: tuple[str, ...] = ()
    """Empty for each method's default, which follows the target."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """Those that are not left at their usual values."""
    # The estimates that must hold.
    mean: tuple[str, ...] = ()
    share: tuple[str, ...] = ()
    by: str | None = None
    regress: str | None = None
    on: tuple[str, ...] = ()
    privacy: str | None = view()
    utility: str | None = view()
    model: str | None = view()
    point: str | None = view()
    """The release that is looked into; None for the recommended one."""

    def __post_init__(self) -> None:
        grid = Grid(methods=self.methods, goals=self.goals, parameters=self.parameters)
        own = {name: value for name, value in grid.parameters.items() if name in grid.taken()}
        for name, value in (
            ("methods", tuple(self.methods)),
            ("goals", tuple(self.goals)),
            ("parameters", own),
        ):
            object.__setattr__(self, name, value)
        View(privacy=self.privacy, utility=self.utility)

    @property
    def estimates(self) -> Analysis:
        return Analysis(mean=self.mean, share=self.share, by=self.by, regress=self.regress, on=self.on)

    def reads(self, inputs: Inputs, result: SweepResult | None = None) -> Inputs:
        made = result._candidates.tables.values() if result else ()
        return replace(
            making_inputs(inputs, [METHODS[key] for key in self.methods]),
            releases=tuple(table for table in inputs.releases if not is_among(table, made)),
            config=inputs.config if inputs.roles.target else None,
        )

    def compute(self, context: Context) -> SweepResult:
        return sweep(
            context.original,
            context.releases,
            methods=self.methods,
            goals=self.goals or None,
            privacy=None,
            secret=context.secret,
            config=context.inputs.config,
            progress=context.progress,
            _runner=context.runner,
            **self.estimates.within(context.original).arguments(),
            **still_fitting(self.parameters, context.original),
        )

    def viewed(self, result: SweepResult, inputs: Inputs) -> SweepResult:
        tolerance = inputs.config.tolerance if inputs.config else result._view.tolerance
        return result.viewed(
            privacy=self.privacy, utility=self.utility, model=self.model, tolerance=tolerance
        )

    def without(self, result: SweepResult, releases: Collection[str]) -> SweepResult | None:
        return result._without(releases)

    def store(self, result: SweepResult) -> Stored:
        evaluation = result._evaluation and store_evaluation(result._evaluation)
        return {"document": result._document, "tables": result._candidates.tables, "evaluation": evaluation}

    def restore(self, stored: Stored, context: Context) -> SweepResult:
        document, evaluation = dict(stored["document"]), None
        for risk in (document["original_risk"], *(entry["risk"] for entry in document["releases"])):
            checked(risk)
        made = (entry for entry in document["releases"] if entry["method"] != LOADED)
        tables = {entry["name"]: as_made(stored["tables"][entry["name"]], entry) for entry in made}
        if stored["evaluation"] is not None:
            loaded = {release.name: release for release in context.releases}
            releases = [
                Release(tables[entry["name"]], context.original)
                if entry["name"] in tables
                else renamed(loaded[entry.get("loaded_as", entry["name"])], entry["name"])
                for entry in document["releases"]
            ]
            evaluation = restore_evaluation(stored["evaluation"], context.original, releases, context.config)
        result = SweepResult(Candidates(document, tables, evaluation), View(privacy=None))
        result.to_dict()  # a document that cannot be read is damaged
        return result
