"""Mondrian."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from utility_core.anonymization.method import KEEP, Diverse

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem


@dataclass(frozen=True, kw_only=True)
class Mondrian(Diverse):
    key = "mondrian"
    title = "Mondrian"
    about = "Cuts the rows into groups, and gives each group its own ranges and sets."
    swept_by_default = True

    keep: tuple[str, ...] = KEEP.default(())

    def run(self, problem: "Problem") -> "MethodOutput":
        from utility_core.anonymization.algorithms.mondrian import partition

        return partition(problem, self)
