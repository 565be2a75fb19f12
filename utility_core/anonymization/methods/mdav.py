"""MDAV microaggregation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from utility_core.anonymization.method import KAnonymous

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem


@dataclass(frozen=True, kw_only=True)
class Mdav(KAnonymous):
    key = "mdav"
    title = "MDAV microaggregation"
    about = "Groups similar rows, and gives each group its mean (for categories, its commonest value)."
    compared = False

    def run(self, problem: "Problem") -> "MethodOutput":
        from utility_core.anonymization.algorithms.mdav import microaggregate

        return microaggregate(problem)
