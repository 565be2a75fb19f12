"""The privacy budget: the only way by which anything about the rows reaches `dp`'s table.

OpenDP draws all noise, and keeps the account in zero-concentrated privacy (ρ) behind a filter that refuses
any query past (ε, δ). Neighbouring tables differ by one person, who has up to `rows_per_person` rows.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from utility_core.anonymization.problem import CannotMeet

_MARGIN = 0.999
"""Rounding must not take the last query past the filter."""
_LOCK = threading.RLock()


class Noisy(NamedTuple):
    counts: np.ndarray
    sigma: float
    """The noise's deviation."""


@contextmanager
def _opendp() -> Iterator[Any]:
    """OpenDP, with its process-wide feature switches put back afterwards."""
    try:
        import opendp.prelude as dp
    except ImportError:
        raise CannotMeet(
            "Differential privacy needs OpenDP, which is not installed. In the project's folder, run: "
            'pip install ".[dp]"'
        ) from None
    with _LOCK:
        added = {"contrib", "honest-but-curious"} - dp.GLOBAL_FEATURES
        dp.enable_features(*added)
        try:
            yield dp
        finally:
            dp.disable_features(*added)


def _people(dp: Any) -> tuple[Any, Any]:
    return dp.user_domain("people", lambda _: True), dp.symmetric_distance()


def _filter(dp: Any, rho: float, delta: float) -> Any:
    measure = dp.approximate(dp.zero_concentrated_divergence())
    return dp.c.make_privacy_filter(
        dp.c.make_fully_adaptive_composition(*_people(dp), measure), 1, (rho, delta)
    )


def _epsilon(dp: Any, rho: float, delta: float) -> float:
    """Half of δ goes to finding labels, and half to turning ρ into ε."""
    return dp.c.make_fix_delta(dp.c.make_zCDP_to_approxDP(_filter(dp, rho, delta / 2)), delta).map(1)[0]


@cache
def largest_rho(epsilon: float, delta: float) -> float:
    with _opendp() as dp:
        return dp.binary_search(lambda rho: _epsilon(dp, rho, delta) <= epsilon, (1e-12, 2.0 * epsilon))


class Budget:
    def __init__(self, epsilon: float, delta: float, rows_per_person: int) -> None:
        self.epsilon, self.delta, self.rows_per_person = epsilon, delta, rows_per_person
        """Lowering `delta` before labels are sought lowers what is `left`."""
        with _opendp() as dp:
            self._account = _filter(dp, largest_rho(epsilon, delta), delta / 2)("people")

    @property
    def left(self) -> float:
        """The ρ that is still to be spent."""
        return _MARGIN * largest_rho(self.epsilon, self.delta) - self._account.privacy_loss(1)[0]

    def epsilon_spent(self) -> float:
        with _opendp() as dp:
            return _epsilon(dp, self._account.privacy_loss(1)[0], self.delta)

    def sigma(self, rho: float) -> float:
        """The deviation of the noise on counts that `rho` buys."""
        return self.rows_per_person / math.sqrt(2 * rho)

    def counts(self, counts: np.ndarray, rho: float) -> Noisy:
        """Noisy `counts`, whose cells must be public, and take each row at most once."""
        sigma, most = self.sigma(rho), self.rows_per_person
        with _opendp() as dp:
            space = dp.vector_domain(dp.atom_domain(T="i64")), dp.l2_distance(T="f64")
            noise = dp.c.make_approximate(dp.m.make_gaussian(*space, sigma))
            noisy = self._ask(dp, noise, counts.ravel().astype(np.int64), lambda people: float(people * most))
        return Noisy(np.array(noisy, float).reshape(counts.shape), sigma)

    def common(self, counts: pd.Series, rho: float, delta_share: float, floor: int = 0) -> pd.Series:
        """The keys of `counts` that many rows have, sorted, with noisy counts. The keys need not be public.

        `floor` rows, and at least one person's, are taken off every count first. So what one person alone
        has never gets through, and the many rare keys cost no time.
        """
        sigma, most = self.sigma(rho), self.rows_per_person
        floor = max(floor, most)
        above = counts[counts > floor] - floor
        with _opendp() as dp:
            whole = dp.atom_domain(T="i64")
            space = dp.map_domain(whole, whole), dp.l02inf_distance(dp.absolute_distance(T="f64"))

            def distance(people: int) -> tuple[int, float, float]:
                return people * most, float(people * most), float(people * most)

            threshold = dp.binary_search(
                lambda at: (
                    dp.m.make_gaussian_threshold(*space, sigma, at).map(distance(1))[1]
                    <= _MARGIN * delta_share * self.delta / 2
                ),
                (most + 1, most + 2 + int(12 * sigma)),
            )
            noise = dp.m.make_gaussian_threshold(*space, sigma, threshold)
            noisy = self._ask(dp, noise, dict(enumerate(above.tolist())), distance)
        # OpenDP 0.16 lets a count equal to the threshold pass, but its δ bounds only those above it.
        passed = {place: count + floor for place, count in noisy.items() if count > threshold}
        return pd.Series(list(passed.values()), above.index[list(passed)], float).sort_index()

    def best(self, scores: list[float], per_row: float, rho: float) -> int:
        """The place of about the highest score. One row must change no score by more than `per_row`."""
        per_person = per_row * self.rows_per_person
        with _opendp() as dp:
            space = dp.vector_domain(dp.atom_domain(T="f64", nan=False)), dp.linf_distance(T="f64")
            choice = dp.m.make_noisy_max(*space, dp.zero_concentrated_divergence(), per_row * self.sigma(rho))
            return self._ask(dp, dp.c.make_approximate(choice), scores, lambda people: people * per_person)

    def _ask(self, dp: Any, measurement: Any, statistic: Any, stability: Callable[[int], Any]) -> Any:
        """`stability` bounds how far so many people can move `statistic`, which NumPy has computed."""
        space = measurement.input_domain, measurement.input_metric
        compute = dp.t.make_user_transformation(*_people(dp), *space, lambda _: statistic, stability)
        return self._account(compute >> measurement)
