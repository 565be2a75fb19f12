"""An audit of `dp`: how well can an attacker tell two neighbouring tables apart from their releases?

python -m benchmarks.audit [--runs N]

One table lacks a person whom the other has. The attacker counts the synthetic cells that equal that
person's. The attack's threshold is chosen on half of the runs; on the other half, its rates of hits and of
false alarms give a lower bound on ε (Jagielski, Ullman and Oprea). An audit can refute a guarantee, and
never prove it, so it is run again with a tenth of the noise, which it must catch.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import beta

from utility_core.anonymization.maker import MethodMaker
from utility_core.anonymization.methods.dp import USUAL_DELTA, DifferentiallyPrivate
from utility_core.anonymization.synthesis import budget
from utility_core.tables.original import Original
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

EPSILON = 1.0
ROWS_PER_PERSON = 4
_DOUBT = 0.005
"""The chance that each rate lies outside its bound."""


@dataclass(frozen=True)
class Case:
    """An eighth of the crowd, and the person, have the first of each column's two values."""

    values: dict[str, tuple[object, object]]
    declared: bool
    crowd: int = 8000

    def counts(self, with_person: bool, runs: int) -> np.ndarray:
        """For each run, the synthetic cells that equal the person's, as a mean over the columns."""
        # The person has ten times the rows allowed, so a failure to bound them shows too.
        side = np.append(
            np.sign(np.arange(self.crowd) % 8), np.zeros(10 * ROWS_PER_PERSON * with_person, int)
        )
        frame = pd.DataFrame({name: np.array(pair)[side] for name, pair in self.values.items()})
        table = Table.from_frame(frame.assign(person=np.minimum(np.arange(len(side)), self.crowd)), "audit")
        names = tuple(self.values)
        target = names[1] if len(names) > 1 else None
        original = Original(table, Roles(quasi_identifiers=names[:1], person=("person",), target=target))
        public = {name: tuple(map(str, pair)) for name, pair in self.values.items()}
        method = DifferentiallyPrivate(
            epsilon=EPSILON,
            rows_per_person=ROWS_PER_PERSON,
            public_categories=public if self.declared else None,
            public_rows=self.crowd,
        )
        own = [public[name][0] for name in names]
        return (
            np.array([(MethodMaker(method).remake(original).frame == own).mean().mean() for _ in range(runs)])
            * self.crowd
        )


CASES = {
    "one column, declared": Case({"town": ("A", "B")}, declared=True),
    "a column and a target, found privately": Case({"town": ("A", "B"), "age": (30, 60)}, declared=False),
}


@contextmanager
def tenth_of_the_noise() -> Iterator[None]:
    """A hundred times ρ buys a tenth of every deviation."""
    honest = budget.largest_rho
    with patch.object(budget, "largest_rho", lambda epsilon, delta: 100 * honest(epsilon, delta)):
        yield


def _bound(without: np.ndarray, with_person: np.ndarray, threshold: float) -> float:
    """The ε that the attack "present if above the threshold", or its mirror, proves."""
    runs, bounds = len(without), [0.0]
    for hits, alarms in (
        ((with_person > threshold).sum(), (without > threshold).sum()),
        ((without <= threshold).sum(), (with_person <= threshold).sum()),
    ):
        if hits and alarms < runs:
            least = beta.ppf(_DOUBT, hits, runs - hits + 1)
            most = beta.ppf(1 - _DOUBT, alarms + 1, runs - alarms)
            bounds.append(float(np.log(max(least - USUAL_DELTA, 1e-300) / most)))
    return max(bounds)


def proven_epsilon(case: Case, runs: int) -> float:
    (without, unseen_without), (with_person, unseen_with) = (
        np.split(case.counts(present, runs - runs % 2), 2) for present in (False, True)
    )
    threshold = max(np.unique([without, with_person]), key=lambda at: _bound(without, with_person, at))
    return _bound(unseen_without, unseen_with, threshold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=1000, help="for each table")
    runs, sound = parser.parse_args().runs, True
    for name, case in CASES.items():
        honest = proven_epsilon(case, runs)
        with tenth_of_the_noise():
            weakened = proven_epsilon(case, runs)
        print(
            f"{name}: of ε = {EPSILON:g} the attack proves {honest:.2f} "
            f"({'passes' if honest <= EPSILON else 'FAILS'}); with a tenth of the noise, {weakened:.2f} "
            f"({'caught' if weakened > EPSILON else 'NOT CAUGHT'})",
            flush=True,
        )
        sound &= honest <= EPSILON < weakened
    raise SystemExit(0 if sound else 1)


if __name__ == "__main__":
    main()
