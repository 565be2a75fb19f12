"""The privacy budget: the only way by which anything about the rows reaches `dp`'s table.

OpenDP draws all noise, and keeps the account in zero-concentrated privacy (ρ) behind a filter that refuses
any query past (ε, δ). Neighbouring tables differ by one person, who has up to `rows_per_person` rows.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from utility_core.anonymization.problem import CannotMeet

_MARGIN = 0.999
"""Rounding must not take the last query past the filter."""
_PAGE = 16
"""A filter goes through all its earlier queries at each new one, so each takes only this many."""
_WEIGHT_STEPS = 32
"""The noise is on whole numbers, so a table's weight is one too, up to this."""
_LOCK = threading.RLock()


class Noisy(NamedTuple):
    counts: np.ndarray
    sigma: float
    """The noise's deviation."""

    def pooled(self, other: "Noisy") -> "Noisy":
        """Two measurements of the same counts, each weighted by its precision."""
        first, second = self.sigma**-2, other.sigma**-2
        return Noisy(
            (first * self.counts + second * other.counts) / (first + second), (first + second) ** -0.5
        )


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
    """To within a part in 4,000, which takes a third of the trials that every digit would."""

    def rho(steps: int) -> float:
        return 2.0 * epsilon * math.exp(-steps / 4000)

    with _opendp() as dp:
        return rho(dp.binary_search(lambda steps: _epsilon(dp, rho(steps), delta) <= epsilon, (0, 2**16)))


def _keyed_counts(dp: Any) -> tuple[Any, Any]:
    whole = dp.atom_domain(T="i64")
    return dp.map_domain(whole, whole), dp.l02inf_distance(dp.absolute_distance(T="f64"))


def _moved(rows: int) -> tuple[int, float, float]:
    """How many keys so many rows can change, by how much in all, and by how much each."""
    return rows, float(rows), float(rows)


@lru_cache(maxsize=16)
def _threshold(sigma: float, rows: int, delta: float) -> int:
    with _opendp() as dp:
        return dp.binary_search(
            lambda at: (
                dp.m.make_gaussian_threshold(*_keyed_counts(dp), sigma, at).map(_moved(rows))[1] <= delta
            ),
            (rows + 1, rows + 2 + int(12 * sigma)),
        )


class Budget:
    def __init__(self, epsilon: float, delta: float, rows_per_person: int) -> None:
        self.epsilon, self.delta, self.rows_per_person = epsilon, delta, rows_per_person
        """Lowering `delta` before labels are sought lowers what is `left`."""
        with _opendp() as dp:
            self._limit = largest_rho(epsilon, delta), delta / 2
            self._account, self._page = (_filter(dp, *self._limit)("people") for _ in range(2))
        self._charged, self._on_page = (0.0, 0.0), 0

    @property
    def left(self) -> float:
        """The ρ that is still to be spent."""
        return (
            _MARGIN * largest_rho(self.epsilon, self.delta) - self._charged[0] - self._page.privacy_loss(1)[0]
        )

    def epsilon_spent(self) -> float:
        with _opendp() as dp:
            self._turn_page(dp)
            return _epsilon(dp, self._charged[0], self.delta)

    def sigma(self, rho: float) -> float:
        """The deviation of the noise on counts that `rho` buys."""
        return self.rows_per_person / math.sqrt(2 * rho)

    def counts(self, counts: np.ndarray, rho: float) -> Noisy:
        """Noisy `counts`, whose cells must be public, and take each row at most once."""
        return self.tables([counts], rho)[0]

    def tables(self, tables: Sequence[np.ndarray], rho: float) -> list[Noisy]:
        """Several `counts` in one query. Shares by the root of the size give the least squared error.

        A table that is multiplied by w before the noise, and divided after, has a share in proportion to w².
        """
        sizes = np.array([table.size for table in tables])
        weights = np.ceil(_WEIGHT_STEPS * (sizes / sizes.max()) ** 0.25).astype(np.int64)
        weights //= np.gcd.reduce(weights)
        # One row moves one cell of each table, by its weight. The factor makes up for rounding.
        per_row = math.sqrt(weights @ weights) * (1 + 1e-12)
        sigma, per_person = per_row * self.sigma(rho), per_row * self.rows_per_person
        cells = np.concatenate([t.ravel().astype(np.int64) * w for t, w in zip(tables, weights, strict=True)])
        with _opendp() as dp:
            space = dp.vector_domain(dp.atom_domain(T="i64")), dp.l2_distance(T="f64")
            noise = dp.c.make_approximate(dp.m.make_gaussian(*space, sigma))
            noisy = self._ask(dp, noise, cells, lambda people: people * per_person)
        parts = np.split(np.array(noisy, float), np.cumsum(sizes)[:-1])
        return [
            Noisy(part.reshape(table.shape) / weight, sigma / weight)
            for table, part, weight in zip(tables, parts, weights.tolist(), strict=True)
        ]

    def common(self, counts: pd.Series, rho: float, delta_share: float, floor: int = 0) -> pd.Series:
        """The keys of `counts` that many rows have, sorted, with noisy counts. The keys need not be public.

        `floor` rows, and at least one person's, are taken off every count first. So what one person alone
        has never gets through, and the many rare keys cost no time.
        """
        sigma, most = self.sigma(rho), self.rows_per_person
        floor = max(floor, most)
        above = counts[counts > floor] - floor
        threshold = _threshold(sigma, most, _MARGIN * delta_share * self.delta / 2)
        with _opendp() as dp:
            noise = dp.m.make_gaussian_threshold(*_keyed_counts(dp), sigma, threshold)
            noisy = self._ask(
                dp, noise, dict(enumerate(above.tolist())), lambda people: _moved(people * most)
            )
        # OpenDP 0.16 lets a count equal to the threshold pass, but its δ bounds only those above it.
        passed = {place: count + floor for place, count in noisy.items() if count > threshold}
        return pd.Series(list(passed.values()), above.index[list(passed)], float).sort_index()

    def best(self, scores: list[float], count: int, per_row: float, rho: float) -> list[int]:
        """The places of about the `count` highest scores. A row must change none by more than `per_row`."""
        per_person, scale = per_row * self.rows_per_person, per_row * self.sigma(rho / count)
        with _opendp() as dp:
            space = dp.vector_domain(dp.atom_domain(T="f64", nan=False)), dp.linf_distance(T="f64")
            choice = dp.m.make_noisy_top_k(*space, dp.zero_concentrated_divergence(), count, scale)
            return self._ask(dp, dp.c.make_approximate(choice), scores, lambda people: people * per_person)

    def _ask(self, dp: Any, measurement: Any, statistic: Any, stability: Callable[[int], Any]) -> Any:
        """`stability` bounds how far so many people can move `statistic`, which NumPy has computed."""
        space = measurement.input_domain, measurement.input_metric
        compute = dp.t.make_user_transformation(*_people(dp), *space, lambda _: statistic, stability)
        if self._on_page == _PAGE:
            self._turn_page(dp)
        self._on_page += 1
        return self._page(compute >> measurement)

    def _turn_page(self, dp: Any) -> None:
        """Charge the page to the account, and open a filter for what that has left."""
        loss, measure = self._page.privacy_loss(1), dp.approximate(dp.zero_concentrated_divergence())
        self._account(
            dp.m.make_user_measurement(*_people(dp), measure, lambda _: 0, lambda _: loss, TO="i32")
        )
        self._charged = self._account.privacy_loss(1)
        self._page = _filter(dp, *np.subtract(self._limit, self._charged).tolist())("people")
        self._on_page = 0
