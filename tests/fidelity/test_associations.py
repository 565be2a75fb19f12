import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from tests.fidelity.tables import banded, released, reordered, shuffled, survey
from utility_core.fidelity.associations import associations, fidelity
from utility_core.fidelity.quality import measure_quality

PEOPLE = survey(2000)


def changed(release):
    pairs = associations(released(PEOPLE, release)).pairs
    return {pair.columns: pair.change for pair in pairs if pair.change != "kept"}


def test_a_strength_is_the_contingency_coefficient_less_chance():
    frame = pd.DataFrame([("F", "no")] * 40 + [("F", "yes")] * 10 + [("M", "no")] * 15 + [("M", "yes")] * 35)
    frame.columns = ["sex", "ill"]
    beyond = (chi2_contingency([[40, 10], [15, 35]], correction=False)[0] - 1 - 3 * 2**0.5) / 100
    (pair,) = associations(released(frame, frame, ["sex"])).pairs
    assert (pair.original, pair.release) == pytest.approx([(beyond / (1 + beyond)) ** 0.5] * 2)


def test_a_shuffle_loses_just_that_columns_associations():
    assert changed(PEOPLE.assign(bmi=shuffled(PEOPLE.bmi))) == {("bmi", "pressure"): "lost"}


def test_an_invented_association_and_a_reversed_one_are_told_apart():
    assert changed(PEOPLE.assign(town=np.where(PEOPLE.weight > 4, "A", "B"))) == {
        ("town", "weight"): "invented"
    }
    assert changed(PEOPLE.assign(sex=PEOPLE.sex.map({"F": "M", "M": "F"}))) == {
        ("sex", "pressure"): "altered"
    }


def test_neither_chance_nor_suppressed_rows_change_an_association():
    assert changed(survey(2000, seed=9).drop(columns="id")) == {}
    hidden = PEOPLE.astype(str).mask(PEOPLE.index.to_series() < 300, "*", axis=0)
    assert changed(PEOPLE.assign(age=hidden.age, sex=hidden.sex, town=hidden.town)) == {}


def test_fidelity_runs_from_the_original_through_independent_columns_to_nothing():
    independent = pd.DataFrame({name: shuffled(PEOPLE[name], seed) for seed, name in enumerate(PEOPLE)})
    nothing = PEOPLE.assign(**dict.fromkeys(PEOPLE.columns[1:], "*"))
    releases = (reordered(PEOPLE), independent.drop(columns="id"), nothing)
    assert [fidelity(released(PEOPLE, own)) for own in releases] == pytest.approx([1, 0.5, 0], abs=0.01)


@pytest.mark.slow
def test_fidelity_falls_with_wider_ranges_and_more_noise():
    noise = np.random.default_rng(0).normal(size=len(PEOPLE))
    for ages in ([banded(PEOPLE.age, w) for w in (5, 20, 50)], [PEOPLE.age + s * noise for s in (2, 10, 40)]):
        found = [measure_quality(released(PEOPLE, PEOPLE.assign(age=age))).fidelity for age in ages]
        assert 1 > found[0] > found[1] > found[2]


def test_dropping_rows_costs_fidelity():
    assert fidelity(released(PEOPLE, PEOPLE.iloc[:1000])) == pytest.approx(0.5, abs=0.03)
