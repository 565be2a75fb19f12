from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from tests.fidelity.tables import banded, released, reordered, shuffled, survey
from utility_core.api.arguments import read_original, read_paired
from utility_core.fidelity import resemblance
from utility_core.fidelity.resemblance import measure_resemblance

PEOPLE = survey(800).drop(columns="id")


def distances(original, release):
    def table(frame, pair):
        cells = {name: frame[name] for name in pair}
        for name in {*pair} & {"age", "bmi", "pressure"}:
            edges = np.unique(np.sort(original[name])[39:-1:40])
            cells[name] = pd.cut(frame[name], [-np.inf, *edges, np.inf], labels=False).fillna(-1)
        return pd.DataFrame(cells).value_counts(normalize=True)

    pairs = combinations(original, 2)
    return {p: table(original, p).sub(table(release, p), fill_value=0).abs().sum() / 2 for p in pairs}


def test_the_marginal_score_and_its_worst_pair_are_those_of_plain_cross_tables():
    other = survey(500, seed=3).drop(columns="id")
    other = other.assign(ill=shuffled(other["ill"]), bmi=other["bmi"].where(other["town"] != "D"))
    found, expected = measure_resemblance(released(PEOPLE, other)), distances(PEOPLE, other)
    assert found.marginal_score == pytest.approx(1000 * (1 - np.mean(list(expected.values()))))
    worst = found.costly_pairs[0]
    assert (worst.columns, worst.distance) == (
        max(expected, key=expected.get),
        pytest.approx(max(expected.values())),
    )


@pytest.mark.slow
def test_the_equivalent_sample_is_the_size_at_which_real_samples_score_the_same():
    found = measure_resemblance(released(PEOPLE, survey(800, seed=3).drop(columns="id")))
    samples = (PEOPLE.sample(frac=found.equivalent_sample_share, random_state=seed) for seed in range(8))
    scores = [1000 * (1 - np.mean(list(distances(PEOPLE, sample).values()))) for sample in samples]
    assert np.mean(scores) == pytest.approx(found.marginal_score, abs=4)


def test_the_propensity_auc_nears_that_of_the_best_possible_classifier():
    random = np.random.default_rng(0)
    real, made = (
        pd.DataFrame({"x": random.normal(shift, 1, 4000), "y": random.choice(["a", "b"], 4000)})
        for shift in (0, 1)
    )
    auc = measure_resemblance(released(real, made, qis=("x",))).propensity_auc
    assert auc == pytest.approx(norm.cdf(1 / np.sqrt(2)), abs=0.025)


def test_a_copy_in_any_order_is_perfect_and_a_little_noise_does_not_score_below_chance():
    found = measure_resemblance(released(PEOPLE, reordered(PEOPLE)))
    assert (found.marginal_score, found.equivalent_sample_share, found.costly_pairs) == (1000, 1, ())
    assert found.propensity_auc == pytest.approx(0.5, abs=0.01)
    noisy = PEOPLE.assign(bmi=PEOPLE["bmi"] + np.random.default_rng(0).choice([-0.1, 0.1], 800))
    # An AUC on 800 rows of each has a standard error of 0.015.
    assert measure_resemblance(released(PEOPLE, noisy)).propensity_auc == pytest.approx(0.5, abs=0.045)


def test_a_range_counts_as_spread_over_its_values():
    even = pd.DataFrame({"age": np.tile(np.arange(20, 60), 4), "sex": np.repeat(["F", "M"], 80)})
    found = measure_resemblance(released(even, even.assign(age=banded(even["age"])), qis=("age",)))
    assert found.marginal_score == pytest.approx(1000)


def test_too_little_to_measure_says_why():
    found = measure_resemblance(released(PEOPLE[:20], PEOPLE[["age"]][:20]))
    assert ("two columns" in found.marginal_score.reason, "30 rows" in found.propensity_auc.reason) == (
        True,
        True,
    )


@pytest.mark.slow
def test_other_teams_releases_get_their_published_scores(shared, monkeypatch):
    monkeypatch.setattr(resemblance, "_propensity_auc", lambda *given: 0.5)
    census = shared / "census"
    given = {"quasi_identifiers": ["AGEP"], "codebook": census / "codebook.json"}
    original = read_original(census / "national2019.csv.gz", given)
    published = {
        "national2018": 962,
        "synthpop_cart": 979,
        "ctgan": 835,
        "mwem_pgm_e1": 915,
        "sdcmicro_k6": 907,
    }
    releases = read_paired([census / f"{name}.csv.gz" for name in published], original, {})
    assert [measure_resemblance(one).marginal_score for one in releases] == pytest.approx(
        [*published.values()], abs=0.6
    )
