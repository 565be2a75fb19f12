"""Synthetic data from trees."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from utility_core.anonymization.method import Synthetic
from utility_core.anonymization.parameters import Parameter

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem

_LEAF_SIZE = Parameter(
    "Leaf size",
    "Each synthetic cell is drawn from at least this many similar people. Larger is safer, and less exact.",
    "integer",
    low=2,
    grid=(5, 25, 100, 500),
)


@dataclass(frozen=True, kw_only=True)
class Cart(Synthetic):
    key = "cart"
    title = "Synthetic data (trees)"
    about = "Invents rows with the original's patterns. It promises nothing, and is judged by the attacks."
    uses_secret = True

    leaf_size: int = _LEAF_SIZE.default(10)

    @property
    def name(self) -> str:
        return f"{self.key} leaf={self.leaf_size}"

    def run(self, problem: "Problem") -> "MethodOutput":
        from utility_core.anonymization.algorithms.cart import synthesise

        return synthesise(problem, self)
