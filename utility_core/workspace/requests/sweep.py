"""The Trade-off page's request."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.methods import METHODS, default_methods
from utility_core.api.sweep import SweepResult, sweep
from utility_core.evaluation.storage import restore_evaluation, store_evaluation
from utility_core.fidelity.analysis import Analysis
from utility_core.serialise import plain, restore
from utility_core.sweeps.candidates import Candidates
from utility_core.sweeps.grid import Grid
from utility_core.sweeps.points import View
from utility_core.sweeps.run import is_among, renamed
from utility_core.tables.release import Release
from utility_core.tables.table import Table
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored, view
from utility_core.workspace.requests.anonymise import making_inputs, still_fitting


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
        taken = {name: value for name, value in grid.parameters.items() if name in grid.taken()}
        for name, value in (
            ("methods", tuple(self.methods)),
            ("goals", tuple(self.goals)),
            ("parameters", taken),
        ):
            object.__setattr__(self, name, value)
        View(privacy=self.privacy, utility=self.utility)

    @property
    def estimates(self) -> Analysis:
        return Analysis(mean=self.mean, share=self.share, by=self.by, regress=self.regress, on=self.on)

    def reads(self, inputs: Inputs, result: SweepResult | None = None) -> Inputs:
        made = result.candidates.tables if result else ()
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
            secret=context.secret,
            config=context.inputs.config,
            progress=context.progress,
            jobs=context.runner,
            **self.estimates.within(context.original).arguments(),
            **still_fitting(self.parameters, context.original),
        )

    def viewed(self, result: SweepResult, inputs: Inputs) -> SweepResult:
        tolerance = inputs.config.tolerance if inputs.config else result.asked.tolerance
        return result.viewed(
            privacy=self.privacy, utility=self.utility, model=self.model, tolerance=tolerance
        )

    def without(self, result: SweepResult, releases: Collection[str]) -> SweepResult | None:
        left = result.candidates.without(releases)
        return replace(result, candidates=left) if left else None

    def store(self, result: SweepResult) -> Stored:
        sweep = result.candidates
        evaluation = sweep.evaluation and store_evaluation(sweep.evaluation)
        return {"candidates": plain(sweep), "tables": sweep.tables, "evaluation": evaluation}

    def restore(self, stored: Stored, context: Context) -> SweepResult:
        sweep, evaluation = restore(Candidates, stored["candidates"]), None
        made = {
            table.name: Release(table, context.original) for table in restore(list[Table], stored["tables"])
        }
        if stored["evaluation"] is not None:
            loaded = {release.name: release for release in context.releases}
            releases = [
                renamed(loaded[one.loaded_as or one.name], one.name) if one.loaded else made[one.name]
                for one in sweep.releases
            ]
            evaluation = restore_evaluation(stored["evaluation"], context.original, releases, context.config)
        return SweepResult(replace(sweep, made=made, evaluation=evaluation), View())
