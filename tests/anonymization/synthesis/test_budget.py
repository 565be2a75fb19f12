import math

import numpy as np
import opendp.prelude as dp
import pandas as pd
import pytest
from scipy.stats import norm

from utility_core.anonymization.synthesis.budget import Budget, largest_rho


@pytest.mark.parametrize("epsilon", [0.1, 1, 10])
def test_rho_is_within_the_exact_bound_for_gaussian_noise_and_above_the_textbook_one(epsilon):
    rho, delta = largest_rho(epsilon, 1e-6), 5e-7
    mu = math.sqrt(2 * rho)
    assert norm.cdf(mu / 2 - epsilon / mu) - math.exp(epsilon) * norm.cdf(-mu / 2 - epsilon / mu) <= delta
    assert rho + 2 * math.sqrt(rho * math.log(1 / delta)) >= epsilon


def test_noise_grows_with_a_persons_rows_and_each_query_costs_its_rho():
    budget = Budget(1, 1e-6, rows_per_person=3)
    before = budget.left
    assert budget.counts(np.zeros(3000), 0.005).counts.std() == pytest.approx(30, rel=0.1)
    assert budget.best([0, 1e6, 0, 2e6], 2, 2, 0.005) == [3, 1]
    assert budget.common(pd.Series({"b": 900, "rare": 3, "a": 800}), 0.005, 1).index.tolist() == ["a", "b"]
    assert before - budget.left == pytest.approx(0.015)


def test_tables_in_one_query_cost_what_each_would_alone():
    """Gaussian noise of deviation s, on counts that a person moves by 3, costs 3² / (2 s²)."""
    budget = Budget(1, 1e-6, rows_per_person=3)
    before, tables = budget.left, [np.full((40, 100), 500), np.full(1000, 70), np.zeros(2)]
    noisy = budget.tables(tables, 0.01)
    assert sum(9 / (2 * one.sigma**2) for one in noisy) == pytest.approx(0.01)
    assert before - budget.left == pytest.approx(0.01)
    for table, one in zip(tables[:2], noisy, strict=False):
        assert np.sqrt(((one.counts - table) ** 2).mean()) == pytest.approx(one.sigma, rel=0.12)


def test_a_query_past_the_budget_is_refused():
    budget = Budget(1, 1e-6, 1)
    budget.counts(np.zeros(1), budget.left)
    with pytest.raises(dp.OpenDPException):
        budget.counts(np.zeros(1), 0.001)


def test_a_key_that_one_person_adds_passes_no_more_often_than_delta():
    """At these settings a count at the threshold, if let through, would pass 10% of the time."""
    budget = Budget(20, 0.14, 1)
    assert len(budget.common(pd.Series(np.full(10_000, 2)), 0.125, 1)) / 10_000 < 0.07


def test_opendps_features_are_left_as_they_were():
    before = set(dp.GLOBAL_FEATURES)
    Budget(1, 1e-6, 1).counts(np.zeros(1), 0.001)
    assert before == dp.GLOBAL_FEATURES


def test_many_small_queries_add_up_and_the_one_too_many_is_refused():
    budget = Budget(1, 1e-6, rows_per_person=1)
    each = budget.left / 40
    for _ in range(40):
        budget.counts(np.zeros(1), each)
    with pytest.raises(dp.OpenDPException):
        budget.counts(np.zeros(1), each)
