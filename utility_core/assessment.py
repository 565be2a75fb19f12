"""All that is known of one release. Pages, commands, sweeps and the report read it, and measure nothing."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from utility_core.disclosure.attacks import with_attacks
from utility_core.disclosure.exposure import Exposure, measure_exposure
from utility_core.disclosure.result import Risk
from utility_core.disclosure.risk import measure_risk
from utility_core.fidelity.changes import Changes, column_changes
from utility_core.measures.risk import RISK_THRESHOLD
from utility_core.progress import Progress, part, silent
from utility_core.provenance.infer import provenance_of
from utility_core.provenance.provenance import Provenance
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.release import Release

if TYPE_CHECKING:
    from utility_core.fidelity.analysis import Analysis
    from utility_core.fidelity.comparison import Comparison
    from utility_core.fidelity.quality import Quality
    from utility_core.fidelity.resemblance import Resemblance
    from utility_core.fidelity.violations import Violations

T = TypeVar("T")


class Assessment:
    """Each part is computed when it is first asked for, and kept with the release or original.

    Scores depend on the models' settings too, so an evaluation adds them, from fits that are kept by content.
    `stored` has parts from a study, which stand in place of today's.
    """

    def __init__(
        self,
        subject: Release | Original,
        *,
        missing_matches_any: bool = False,
        threshold: float = RISK_THRESHOLD,
        stored: Mapping[str, Risk | Changes | None] | None = None,
    ) -> None:
        self.subject, self._lenient, self._threshold = subject, missing_matches_any, threshold
        kept = subject.known.setdefault((missing_matches_any, threshold), {})
        self._parts: ChainMap[Any, Any] = ChainMap(
            {name: value for name, value in (stored or {}).items() if value}, kept
        )

    @property
    def release(self) -> Release:
        assert isinstance(self.subject, Release)
        return self.subject

    def provenance(self, progress: Progress = silent) -> Provenance:
        found = provenance_of(self.subject, progress)
        return (
            self._kept("provenance", lambda: replace(found, missing_matches_any=True))
            if self._lenient
            else found
        )

    def checks(self, progress: Progress = silent) -> Risk:
        """The risk but for the attacks that need people from outside: enough to verify a guarantee."""
        return self._kept("checks", lambda: measure_risk(self.provenance(progress), self._threshold))

    def risk(self, progress: Progress = silent) -> Risk:
        """With every check that can run, so that the verdict is the same wherever it is given."""

        def measure() -> Risk:
            progress(0, "Finding whose the rows are")
            return with_attacks(self.checks(part(progress, 0, 2)), self.provenance(), part(progress, 1, 2))

        return self._kept("risk", measure)

    def known_risk(self) -> Risk | None:
        """The risk, if it has been measured already."""
        return self._parts.get("risk")

    def original_risk(self) -> Risk:
        original = self.release.original
        return Assessment(original, missing_matches_any=self._lenient, threshold=self._threshold).risk()

    def exposure(self, progress: Progress = silent) -> Exposure:
        return self._kept("exposure", lambda: measure_exposure(self.provenance(), progress))

    def changes(self) -> Changes:
        return self._kept("changes", lambda: column_changes(self.release))

    def quality(self, hierarchies: Mapping[str, Hierarchy] | None = None) -> "Quality":
        """By default, against the hierarchies that were given with the original."""
        from utility_core.fidelity.quality import measure_quality

        used = self.release.original.hierarchies if hierarchies is None else hierarchies
        return self._kept(("quality", *used.items()), lambda: measure_quality(self.release, used))

    def comparison(self, analysis: "Analysis", progress: Progress = silent) -> "Comparison":
        from utility_core.fidelity.comparison import compare_release

        return self._kept(analysis, lambda: compare_release(self.release, analysis, progress))

    def violations(self, progress: Progress = silent) -> "Violations":
        from utility_core.fidelity.violations import count_violations

        return self._kept("violations", lambda: count_violations(self.release, progress))

    def resemblance(self, progress: Progress = silent) -> "Resemblance":
        from utility_core.fidelity.resemblance import measure_resemblance

        return self._kept("resemblance", lambda: measure_resemblance(self.release, progress))

    def detailed(self, comparison: "Comparison", progress: Progress = silent) -> "Comparison":
        """A comparison of this release, with the details that it lacks."""
        return replace(
            comparison,
            violations=comparison.violations or self.violations(part(progress, 0, 2)),
            resemblance=comparison.resemblance or self.resemblance(part(progress, 1, 2)),
        )

    def _kept(self, key: Any, compute: Callable[[], T]) -> T:
        if key not in self._parts:
            self._parts.maps[-1].setdefault(key, compute())
        return self._parts[key]
