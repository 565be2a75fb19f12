"""Full-domain generalisation, and what its search may aim at."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from utility_core.anonymization.method import KEEP, LEVELS, SUPPRESSION, Diverse
from utility_core.anonymization.parameters import Goal, Parameter

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem

_LOSS = Parameter(
    "Loss",
    "What the search for the levels minimises.",
    "choice",
    choices={
        "granularity": "granularity (ARX's default)",
        "entropy": "information (non-uniform entropy)",
        "discernibility": "discernibility",
    },
)
_MAX_LEVELS = Parameter(
    "Highest levels",
    "The highest level of a column's hierarchy that the search may use.",
    "levels",
    binding=True,
    caps=True,
    advanced=True,
)
_FOR_TARGET = Parameter(
    "Keep the target predictable",
    "Search for the levels that best predict, not for the least loss.",
    "switch",
)
_GOALS = {
    "target": Goal(
        _FOR_TARGET.title,
        {"for_target": True},
        needs_target=True,
        caveat="The levels of the releases made for the target were chosen on other folds than these.",
    ),
    **{key: Goal(f"Lose least {title}", {"loss": key}) for key, title in _LOSS.choices.items()},
    "hand": Goal("Set by hand", {"levels": {}}, swept=False),
}


@dataclass(frozen=True, kw_only=True)
class FullDomain(Diverse):
    key = "full-domain"
    title = "Full-domain generalisation"
    about = "Blurs each column equally in every row, and suppresses the few rows that still stand out."
    uses_hierarchies = True
    goals = _GOALS
    swept_by_default = True

    suppression: float = SUPPRESSION.default(0.05)
    loss: str = _LOSS.default("granularity")
    levels: Mapping[str, int] | None = LEVELS.default(None)
    for_target: bool = _FOR_TARGET.default(False)
    keep: tuple[str, ...] = KEEP.default(())
    max_levels: Mapping[str, int] | None = _MAX_LEVELS.default(None)

    @property
    def name(self) -> str:
        parts = [super().name]
        if self.suppression != FullDomain.suppression:
            parts.append(f"limit={100 * self.suppression:g}%")
        if self.levels is not None:
            parts.append("by hand")
        elif self.for_target:
            parts.append("for the target")
        elif self.loss != FullDomain.loss:
            parts.append(self.loss)
        return " ".join(parts)

    def run(self, problem: "Problem") -> "MethodOutput":
        from utility_core.anonymization.algorithms.full_domain import generalise

        return generalise(problem, self)
