"""Additive noise and rotation."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from utility_core.anonymization.method import Method
from utility_core.anonymization.parameters import Parameter

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem

_NOISE = Parameter(
    "Noise",
    "The noise's deviation, as a multiple of each column's own.",
    high=100,
    above_low=True,
    step=0.05,
    grid=(0.1, 0.25, 0.5),
    symbol="α",
)
_DISTRIBUTION = Parameter(
    "Distribution",
    "The shape of the noise.",
    "choice",
    choices={"normal": "Normal", "uniform": "Uniform"},
    advanced=True,
)


@dataclass(frozen=True, kw_only=True)
class Noise(Method):
    key = "noise"
    title = "Additive noise"
    about = "Adds a random amount to every number."
    kind = "perturbed"
    uses_secret = True
    needs: ClassVar[tuple[int, str]] = 1, "Noise needs a numeric quasi-identifier"
    """The fewest columns, and how to say so."""

    noise: float = _NOISE.default(0.25)
    distribution: str = _DISTRIBUTION.default("normal")

    @property
    def name(self) -> str:
        return super().name if self.noise else self.key

    def run(self, problem: "Problem") -> "MethodOutput":
        from utility_core.anonymization.algorithms.noise import distort

        return distort(problem, self)


@dataclass(frozen=True, kw_only=True)
class Rotation(Noise):
    key = "rotation"
    title = "Rotation"
    about = "Turns numeric columns by a secret angle. Clusters survive, but a few known rows undo it."
    compared = False
    needs = 2, "Rotation needs two numeric quasi-identifiers"

    noise: float = replace(_NOISE, above_low=False).default(0.0)
