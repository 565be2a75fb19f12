"""What every loaded release changed, and whether the chosen estimates hold."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from utility_core.api.compare import ComparisonResult, compare
from utility_core.fidelity.analysis import Analysis
from utility_core.options import ESTIMATES
from utility_core.serialise import plain, restore
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored, view


@dataclass(frozen=True, kw_only=True)
class CompareRequest(Request[ComparisonResult]):
    slot = "compare"
    title = "The comparison"
    page = "estimates"
    repeatable = True
    release_field = "release"

    mean: tuple[str, ...] = ()
    share: tuple[str, ...] = ()
    by: str | None = None
    regress: str | None = None
    on: tuple[str, ...] = ()
    strata: str | None = None
    cluster: str | None = None
    derive: tuple[str, ...] = ()
    details: bool = False
    """They wait to be asked for, as the overview reads this result too."""
    release: str | None = view()

    @property
    def analysis(self) -> Analysis:
        """Empty if the estimates are left to be picked."""
        return Analysis(**{name: getattr(self, name) for name in ESTIMATES})

    def reads(self, inputs: Inputs, result: ComparisonResult | None = None) -> Inputs:
        return replace(inputs.without_population(), holdout=None, config=None, baskets=None)

    def compute(self, context: Context) -> ComparisonResult:
        analysis = self.analysis.within(context.original)
        return compare(
            context.original,
            context.releases,
            details=self.details,
            progress=context.progress,
            **analysis.arguments(),
        )

    def without(self, result: ComparisonResult, releases: Collection[str]) -> ComparisonResult | None:
        left = tuple(release for release in result.releases if release.name not in releases)
        gone = {warning for release in result.releases for warning in release.warnings}
        gone -= {warning for release in left for warning in release.warnings}
        warnings = tuple(warning for warning in result.warnings if warning not in gone)
        return replace(result, releases=left, warnings=warnings) if left else None

    def store(self, result: ComparisonResult) -> Stored:
        return plain(result)

    def restore(self, stored: Stored, context: Context) -> ComparisonResult:
        return restore(ComparisonResult, stored)
