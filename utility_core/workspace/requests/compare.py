"""What every loaded release changed, and whether the chosen estimates hold."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from utility_core.api.compare import ComparisonResult, compare
from utility_core.fidelity.analysis import Analysis
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored, view


@dataclass(frozen=True, kw_only=True)
class CompareRequest(Request[ComparisonResult]):
    slot = "compare"
    title = "The comparison"
    page = "estimates"

    mean: tuple[str, ...] = ()
    share: tuple[str, ...] = ()
    by: str | None = None
    regress: str | None = None
    on: tuple[str, ...] = ()
    release: str | None = view()

    @property
    def analysis(self) -> Analysis:
        """Empty if the estimates are left to be picked."""
        return Analysis(mean=self.mean, share=self.share, by=self.by, regress=self.regress, on=self.on)

    def reads(self, inputs: Inputs, result: ComparisonResult | None = None) -> Inputs:
        return replace(inputs, holdout=None, config=None, baskets=None)

    def compute(self, context: Context) -> ComparisonResult:
        analysis = self.analysis.within(context.original)
        return compare(context.original, context.releases, progress=context.progress, **analysis.arguments())

    def without(self, result: ComparisonResult, releases: Collection[str]) -> ComparisonResult | None:
        document = result._document
        left = [own for own in document["releases"] if own["name"] not in releases]
        warnings = [own for own in document["warnings"] if not any(f"'{name}'" in own for name in releases)]
        return ComparisonResult({**document, "releases": left, "warnings": warnings}) if left else None

    def store(self, result: ComparisonResult) -> Stored:
        return result._document

    def restore(self, stored: Stored, context: Context) -> ComparisonResult:
        result = ComparisonResult(stored)
        result.table(), result.column_table(), result.association_table()  # these raise if a part is lacking
        return result
