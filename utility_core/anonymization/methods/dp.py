"""Differentially private synthesis: its settings, and what it promises."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from utility_core.anonymization.method import Synthetic
from utility_core.anonymization.parameters import Parameter

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem
    from utility_core.tables.release import Release

USUAL_DELTA = 1e-6
LEAST_DELTA = 1e-10
WEAK_EPSILON = 10
BUDGETS_ADD = (
    "Publishing several releases adds up their ε and δ, and choosing among them by their scores on the real "
    "data is not covered."
)
Declared = Mapping[str, tuple[str, ...]] | None

_EPSILON = Parameter(
    "ε (epsilon)",
    "The privacy budget: how much any one person may sway the table. Smaller is safer, and noisier.",
    low=0.01,
    high=100,
    step=0.1,
    grid=(0.1, 0.3, 1.0, 3.0, 10.0),
    binding=True,
    symbol="ε",
    higher_is_safer=False,
)
_DELTA = Parameter(
    "δ (delta)",
    "The slack in the bound that ε gives. By default one in a million, or less for over 100,000 rows.",
    low=LEAST_DELTA,
    high=0.001,
    step=1e-7,
    binding=True,
    symbol="δ",
    higher_is_safer=False,
    advanced=True,
)
_ROWS_PER_PERSON = Parameter(
    "Rows per person",
    "The most rows of one person that are used, given a person key. The noise grows in step.",
    "integer",
    low=1,
    high=1000,
    advanced=True,
)
_PUBLIC_ROWS = Parameter(
    "Public row count",
    "The number of rows to make, if it is no secret. By default, the original's with noise.",
    "integer",
    low=1,
    high=10_000_000,
    advanced=True,
)
_PUBLIC_CATEGORIES = Parameter(
    "Public categories",
    "A column's possible values, known without looking at the data, as from a codebook.",
    "lists",
    advanced=True,
)
_PUBLIC_BOUNDS = Parameter(
    "Public bounds",
    "A column's lowest and highest possible number or date, known without looking at the data.",
    "lists",
    advanced=True,
)


@dataclass(frozen=True, kw_only=True)
class DifferentiallyPrivate(Synthetic):
    key = "dp"
    fresh_noise = True
    title = "Differential privacy"
    about = "Invents rows from noisy counts, with a proven limit (ε) on what they tell about any one person."
    sweep_caveat = BUDGETS_ADD

    epsilon: float = _EPSILON.default(1.0)
    delta: float | None = _DELTA.default(None)
    rows_per_person: int = _ROWS_PER_PERSON.default(1)
    public_rows: int | None = _PUBLIC_ROWS.default(None)
    public_categories: Declared = _PUBLIC_CATEGORIES.default(None)
    public_bounds: Declared = _PUBLIC_BOUNDS.default(None)

    @property
    def name(self) -> str:
        return super().name + (f" δ={self.delta:g}" if self.delta else "")

    @property
    def promise(self) -> str:
        epsilon, delta = self.epsilon, self.delta or USUAL_DELTA
        factor = math.ceil(math.exp(epsilon) * 100) / 100
        weak = " So large an ε promises next to nothing." if epsilon >= WEAK_EPSILON else ""
        return (
            f"With ε = {epsilon:g}, adding or removing any one person makes no outcome more than "
            f"{factor:,.7g} times as likely, give or take a chance of δ = {delta:g}.{weak} What is true of "
            "many people can still be learnt. This covers the table alone: no report, study or score. "
            f"{BUDGETS_ADD}"
        )

    def run(self, problem: "Problem") -> "MethodOutput":
        from utility_core.anonymization.algorithms.dp import synthesise

        return synthesise(problem, self)

    def review(self, release: "Release") -> tuple[str, ...]:
        from utility_core.anonymization.synthesis.wording import losses

        return losses(release)
