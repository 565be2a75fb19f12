"""The risk of one loaded release, or of the original."""

from dataclasses import dataclass, replace

from utility_core.api.risk import RiskResult, risk
from utility_core.disclosure.risk import check_threshold
from utility_core.measures.risk import RISK_THRESHOLD
from utility_core.serialise import plain, restore
from utility_core.tables.table import Table
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.reader import as_sample
from utility_core.workspace.request import Context, Request, Stored

THE_ORIGINAL = ""


@dataclass(frozen=True, kw_only=True)
class MeasureRisk(Request[RiskResult]):
    slot = "risk"
    title = "The risk check"
    page = "risk"
    repeatable = True
    release_field = "table"

    table: str | None = None
    """A release's name, or `THE_ORIGINAL`. Anything else stands for the first release, if there is one."""
    missing_matches_any: bool = False
    threshold: float = RISK_THRESHOLD

    def __post_init__(self) -> None:
        check_threshold(self.threshold)

    def chosen(self, inputs: Inputs) -> Table | None:
        """The release, or None for the original."""
        if self.table == THE_ORIGINAL or not inputs.releases:
            return None
        return next((table for table in inputs.releases if table.name == self.table), inputs.releases[0])

    def reads(self, inputs: Inputs, result: RiskResult | None = None) -> Inputs:
        chosen = self.chosen(inputs)
        return replace(inputs, releases=(chosen,) if chosen else (), config=None, baskets=None)

    def compute(self, context: Context) -> RiskResult:
        chosen = self.chosen(context.inputs)
        subject = context.reader.release(context.inputs, chosen) if chosen else context.original
        return risk(
            as_sample(subject, context.inputs.roles.population),
            missing_matches_any=self.missing_matches_any,
            threshold=self.threshold,
            progress=context.progress,
        )

    def store(self, result: RiskResult) -> Stored:
        return plain(result)

    def restore(self, stored: Stored, context: Context) -> RiskResult:
        return restore(RiskResult, stored)
