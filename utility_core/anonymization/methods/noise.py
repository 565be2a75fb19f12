"""Additive noise and rotation of the numeric quasi-identifiers, in standardised units."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from utility_core.anonymization.method import Method
from utility_core.anonymization.parameters import Parameter
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.errors import quoted
from utility_core.tables.labels import rounded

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
    _needs: ClassVar[tuple[int, str]] = 1, "Noise needs a numeric quasi-identifier"

    noise: float = _NOISE.default(0.25)
    distribution: str = _DISTRIBUTION.default("normal")

    @property
    def name(self) -> str:
        return super().name if self.noise else self.key

    def run(self, problem: Problem) -> MethodOutput:
        columns = [c for c in problem.columns if c.kind == "numeric" and len(c.distinct) > 1]
        names, (fewest, needs) = [column.name for column in columns], self._needs
        if len(columns) < fewest:
            raise CannotMeet(
                f"{needs} whose values vary, and there is {f'only {quoted(names)}' if names else 'none'}. "
                f"Add a numeric column to them, or use {'noise' if names else 'mondrian'}.",
                "quasi_identifiers",
            )
        values = np.column_stack([column.row_values() for column in columns])
        centre, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        points = self._moved(np.nan_to_num((values - centre) / scale), problem.random)
        if self.distribution == "normal":
            points += self.noise * problem.random.standard_normal(points.shape)
        else:
            points += self.noise * math.sqrt(3) * problem.random.uniform(-1, 1, points.shape)
        distorted = np.where(np.isnan(values), np.nan, points * scale + centre)

        warnings = []
        if others := [column.name for column in problem.columns if column.name not in names]:
            warnings.append(
                f"Only numbers are distorted: the quasi-identifiers {quoted(others, 12)} are unchanged."
            )
        if not self.noise:
            warnings.append(
                f"Anyone who knows {len(columns) + 1} of the rows can undo a rotation that has no noise."
            )
        changed = {name: rounded(distorted[:, place], scale[place]) for place, name in enumerate(names)}
        return MethodOutput(changed, warnings=tuple(warnings))

    def _moved(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """points: shape (n_rows, n_columns), before the noise is added."""
        return points


@dataclass(frozen=True, kw_only=True)
class Rotation(Noise):
    key = "rotation"
    title = "Rotation"
    about = "Turns numeric columns by a secret angle. Clusters survive, but a few known rows undo it."
    compared = False
    _needs = 2, "Rotation needs two numeric quasi-identifiers"

    noise: float = replace(_NOISE, above_low=False).default(0.0)

    def _moved(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        from scipy.stats import special_ortho_group

        turned = points @ special_ortho_group.rvs(points.shape[1], random_state=random)
        return turned + random.standard_normal(points.shape[1])
