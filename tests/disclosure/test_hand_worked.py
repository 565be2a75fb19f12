"""Every figure that is said to equal another tool's, on tables small enough to work by hand."""

import math
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from tests.anonymization.tables import original_of
from tests.samples import measure_risk
from utility_core.disclosure import wording
from utility_core.errors import InputError
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.roles import Roles

TREE = [["flu", "lung", "*"], ["asthma", "lung", "*"], ["ulcer", "gut", "*"], ["colic", "gut", "*"]]
ILLNESSES = [row[0] for row in TREE]


def test_classes_and_prosecutor_risk_as_in_arx():
    risk = measure_risk(original_of({"a": list("xyyzzzzz**")}, "a"))
    assert (risk.k, risk.equivalence_classes, risk.suppressed_rows, risk.unique_rows) == (1, 3, 2, 1)
    assert (risk.highest_risk, risk.average_risk, risk.share_at_risk) == (1, 3 / 8, 3 / 8)
    assert risk.reidentified_share == pytest.approx(3 / 10)


def test_l_and_t_as_in_pycanon():
    frame = {"a": list("xxxxyy"), "s": list("pppqqr"), "pay": [1, 1, 2, 2, 3, 3]}
    risk = measure_risk(original_of(frame, "a", sensitive=("s", "pay")))
    labels, numbers = risk.by_sensitive["s"], risk.by_sensitive["pay"]
    assert (labels.l, labels.t) == (2, pytest.approx((1 / 2 + 1 / 6 + 1 / 3) / 2))
    assert labels.entropy_l == pytest.approx(0.75**-0.75 * 0.25**-0.25)
    assert (numbers.l, numbers.t) == (1, pytest.approx((1 / 3 + 2 / 3) / 2))
    assert (list(risk.by_sensitive), risk.l, risk.disclosed_rows) == (["s", "pay"], 1, 2)
    assert "for 2 people, the class gives 'pay' away" in wording.risk_sentence(risk)


@pytest.mark.parametrize("blank", ["", "NA", "?", "*"])
def test_a_blank_adds_nothing_to_l(blank):
    frame = {"a": list("xxxyyzz"), "s": ["pos", "pos", blank, "pos", "neg", blank, blank]}
    risk = measure_risk(original_of(frame, "a", sensitive="s"))
    assert (risk.l, risk.entropy_l, risk.disclosed_rows, risk.t) == (1, 1, 2, 0.25)


def test_k_and_l_are_counted_in_people():
    frame = {"who": list("aaabcc"), "a": list("xxxyyy"), "s": list("pqrpqq")}
    risk = measure_risk(original_of(frame, "a", sensitive="s", person="who"))
    assert (risk.k, risk.k_in_rows, risk.l, risk.by_sensitive["s"].disclosed_people) == (1, 3, 1, 1)
    assert risk.reidentified_share == pytest.approx((1 + 1 / 3 + 2 / 3) / 3)


def hierarchical_t(classes, values):
    hierarchies = {"s": Hierarchy.from_rows(TREE, "tree")}
    risk = measure_risk(original_of({"a": classes, "s": values}, "a", hierarchies, sensitive="s"))
    assert risk.t_distance == "hierarchical"
    return risk.t


def test_hierarchical_t_as_in_arx():
    # Half of a class moves: to a sibling at a cost of 1/2, or across the root at a cost of 1.
    assert hierarchical_t(list("xyxy"), ILLNESSES) == pytest.approx(0.25)
    assert hierarchical_t(list("xxyy"), ILLNESSES) == pytest.approx(0.5)


@pytest.mark.slow
@given(st.lists(st.tuples(st.sampled_from("xy"), st.integers(0, 3)), min_size=1, max_size=12))
def test_hierarchical_t_is_the_cheapest_transport(rows):
    classes, values = map(np.array, zip(*rows, strict=True))
    cost = [(i != j) / 2 + (i // 2 != j // 2) / 2 for i in range(4) for j in range(4)]
    sums = np.vstack([np.kron(np.eye(4), np.ones(4)), np.kron(np.ones(4), np.eye(4))])
    shares = [
        np.bincount(own, minlength=4) / len(own)
        for own in (values, *(values[classes == c] for c in set(classes)))
    ]
    worst = max(linprog(cost, A_eq=sums, b_eq=[*own, *shares[0]]).fun for own in shares[1:])
    assert hierarchical_t(classes, [ILLNESSES[value] for value in values]) == pytest.approx(worst, abs=1e-9)


def test_a_missing_cell_matches_anything_as_in_sdcmicro():
    frame = {"a": ["x", "x", "NA", "y"], "b": list("pppp")}
    risk = measure_risk(original_of(frame, "ab"), missing_matches_any=True)
    assert risk.class_sizes == ((2, 1), (3, 2), (4, 1))


def test_population_risk_as_in_sdcmicro():
    frame = {"a": list("xyyzzzw"), "w": [10, 4, 6, 10, 10, 10, 1], "home": [1, 1, 2, 3, 4, 5, 6]}
    one, two, three = math.log(10) / 9, 1 / 4 - math.log(5) / 16, 0.1 / 2.1
    population = measure_risk(original_of(frame, "a", sample_weight="w", household="home")).population
    assert population.expected_reidentifications == pytest.approx(one + 2 * two + 3 * three + 1)
    assert population.highest_individual_risk == 1
    together = 1 - (1 - one) * (1 - two)
    assert population.expected_reidentifications_households == pytest.approx(
        2 * together + two + 3 * three + 1
    )


def test_a_population_size_gives_equal_weights():
    population = measure_risk(original_of({"a": list("xy")}, "a", population=20)).population
    assert population.highest_individual_risk == pytest.approx(math.log(10) / 9)
    with pytest.raises(InputError, match="alone has 2 people"):
        measure_risk(original_of({"a": list("xy")}, "a", population=1))


@pytest.mark.parametrize(
    ("file", "named", "roles", "theirs"),
    [
        (
            "households",
            "urbrur water sex age",
            {"sample_weight": "sampling_weight", "household": "ori_hid"},
            (24.783872, 0.04651687, 117.202205),
        ),
        (
            "nhanes_adults",
            "Gender Age Race1 Education MaritalStatus",
            {"sample_weight": "WTINT2YR"},
            (3.262945, 0.00373391),
        ),
    ],
)
def test_population_risk_equals_sdcmicros_on_its_surveys(shared, file, named, roles, theirs):
    table = read_table(shared / f"survey/{file}.csv.gz")
    population = measure_risk(Original(table, Roles(quasi_identifiers=named.split(), **roles))).population
    assert list(astuple(population))[: len(theirs)] == pytest.approx(theirs, rel=2e-7)
