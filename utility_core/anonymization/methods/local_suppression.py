"""Local suppression."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from utility_core.anonymization.method import KEEP, LEVELS, SUPPRESSION, KAnonymous
from utility_core.anonymization.parameters import Parameter

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem

_IMPORTANCE = Parameter(
    "Columns by importance",
    "The most important quasi-identifier first. One is blanked only where blanking all those after it, and "
    "all that are not listed, is not enough. With none listed, the aim is the fewest blanks.",
    "columns",
)


@dataclass(frozen=True, kw_only=True)
class LocalSuppression(KAnonymous):
    key = "local-suppression"
    title = "Local suppression"
    about = "Blanks single cells in the rows that stand out, and leaves all other cells exact."
    uses_hierarchies = True

    importance: tuple[str, ...] = _IMPORTANCE.default(())
    suppression: float = SUPPRESSION.default(0.05)
    levels: Mapping[str, int] | None = LEVELS.default(None)
    keep: tuple[str, ...] = KEEP.default(())

    @property
    def name(self) -> str:
        parts = [self.key, f"k={self.k}"]
        if self.suppression != LocalSuppression.suppression:
            parts.append(f"limit={100 * self.suppression:g}%")
        if any((self.levels or {}).values()):
            parts.append("generalised")
        if self.importance:
            parts.append("ranked")
        return " ".join(parts)

    def run(self, problem: "Problem") -> "MethodOutput":
        from utility_core.anonymization.algorithms.local_suppression import suppress_cells

        return suppress_cells(problem, self)
