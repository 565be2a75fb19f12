import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.anonymization.tables import (
    adult,
    classes_of,
    distance,
    entropy_l,
    original_of,
    people,
    release_of,
)
from tests.samples import SECRET, measure_risk
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.serialise import plain
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release

ROWS = st.lists(
    st.tuples(
        st.sampled_from("ab*"), st.sampled_from(["x", "y", "", "*"]), st.sampled_from([1, 2, 5, 9, 30])
    ),
    min_size=1,
    max_size=30,
)


@pytest.fixture(scope="module")
def original(shared):
    return adult(shared)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["k2", "k5", "k10", "k25", "k100", "k5_microaggregated", "k5_local_recoding"]
)
def test_risk_equals_arx(shared, original, name):
    arx = json.loads((shared / "arx/figures.json").read_text())["anonymisation"][name]
    table = read_table(shared / "arx" / arx["export"])
    for subject in (Release(table, original), Original(table, original.roles)):
        risk = measure_risk(subject)
        assert (risk.suppressed_rows, risk.equivalence_classes) == (
            arx["suppressed_rows"],
            arx["equivalence_classes"],
        )
        assert risk.k == arx["class_size"]["min"]
        assert risk.highest_risk == pytest.approx(arx["prosecutor"]["highest_risk"])
        assert risk.average_risk == pytest.approx(arx["prosecutor"]["average_risk"])
        assert risk.share_at_risk == pytest.approx(arx["prosecutor"]["records_at_risk"])
        assert risk.kind == "generalised"


def test_the_originals_own_risk_equals_arx(shared, original):
    arx = json.loads((shared / "arx/figures.json").read_text())["anonymisation"]["k5"]["prosecutor_input"]
    risk = measure_risk(original)
    assert (risk.highest_risk, risk.share_at_risk, risk.average_risk) == pytest.approx(
        (arx["highest_risk"], arx["records_at_risk"], arx["average_risk"])
    )


@pytest.mark.parametrize("name", ["anjana_k10_supp5.csv.gz", "anjana_k10_supp0.csv.gz"])
def test_risk_equals_pycanon(shared, original, name):
    theirs = json.loads((shared / "releases/pycanon.json").read_text())["releases"][name]
    risk = measure_risk(Release(read_table(shared / "releases" / name), original))
    assert (risk.k, risk.l, int(risk.entropy_l)) == (theirs["k"], theirs["l"], theirs["entropy_l"])
    assert (risk.equivalence_classes, risk.suppressed_rows) == (
        theirs["equivalence_classes"],
        theirs["rows_dropped"],
    )
    assert risk.t == pytest.approx(theirs["t_closeness"])
    assert risk.identifiers == (("index",) if "supp5" in name else ())


def test_sdcmicros_release_has_its_k_only_when_missing_matches_anything(shared):
    head = Original(read_table(shared / "releases/adult_head5000.csv.gz"), adult(shared).roles)
    release = Release(read_table(shared / "releases/sdcmicro_k5_write_csv.csv.gz"), head)
    strict = measure_risk(release)
    assert (strict.k, strict.kind) == (1, "generalised")
    assert measure_risk(release, missing_matches_any=True).k >= 5  # sdcMicro reports no violation of 5


@pytest.mark.slow
@given(ROWS, st.booleans())
def test_figures_equal_their_plain_definitions(rows, ordered):
    keys = [(a, b) for a, b, _ in rows]
    kinds = {"s": "numeric" if ordered else "categorical"}
    table = original_of(pd.DataFrame(rows, columns=["a", "b", "s"]), "ab", sensitive="s", kinds=kinds)
    risk, classes = measure_risk(table), list(classes_of(keys, [row[2] for row in rows]).values())
    everyone = [value for values in classes for value in values]
    assert (risk.rows, risk.suppressed_rows) == (len(rows), len(rows) - len(everyone))
    if not classes:
        assert (plain(risk)["k"], plain(risk)["k_reason"]) == (None, "every row is suppressed")
        return
    assert (risk.k, risk.l) == (min(map(len, classes)), min(len(set(values)) for values in classes))
    assert risk.entropy_l == pytest.approx(min(map(entropy_l, classes)))
    assert risk.t == pytest.approx(max(distance(values, everyone, ordered) for values in classes))
    assert risk.average_risk == pytest.approx(len(classes) / len(everyone))
    assert risk.unique_rows == sum(len(values) == 1 for values in classes)
    assert risk.rows_at_risk == sum(len(values) for values in classes if len(values) < 5)
    assert risk.disclosed_rows == sum(len(values) for values in classes if len(set(values)) == 1)

    shown = [(a, b or "*") for a, b in keys if (a, b or "*") != ("*", "*")]
    alike = [
        sum(all(x == y or "*" in (x, y) for x, y in zip(key, other, strict=True)) for other in shown)
        for key in shown
    ]
    loose = measure_risk(table, missing_matches_any=True)
    assert (loose.k, loose.average_risk) == (min(alike), pytest.approx(np.mean(1 / np.array(alike))))


def test_ranges_with_one_midpoint_are_two_classes_and_spellings_of_a_set_are_one():
    original = original_of({"age": [20, 30, 24, 26], "town": list("ABAB")}, ["age", "town"])
    cells = {"age": ["[20, 30]"] * 2 + ["[24, 26]"] * 2, "town": ["A,B", "{B, A}"] * 2}
    risk = measure_risk(release_of(cells, original))
    assert (risk.equivalence_classes, risk.k) == (2, 2)


def test_an_id_left_in_a_release_is_warned_of():
    kept = make_release(original_of(people(), ["age"]), make_method())
    removed = make_release(original_of(people(), ["age"], identifiers=("name",)), make_method())
    assert "'name'" in kept.risk.warnings[0]
    assert removed.risk.warnings == ()
    assert "name" not in removed.table.columns


def test_a_plain_rotation_is_undone_and_noise_lowers_the_linked_share():
    points = np.random.default_rng(1).normal(size=(300, 3)).round(4)
    original = original_of(pd.DataFrame(points, columns=list("xyz")), "xyz")
    shares = [
        make_release(original, make_method(method=method, noise=noise), secret=SECRET).risk.linked_share
        for method, noise in (("rotation", 0), ("noise", 0.05), ("noise", 1))
    ]
    assert shares[0] == 1
    assert shares[1] > 0.9
    assert shares[2] < 0.1


def test_the_linked_share_of_another_tools_noise_equals_brute_force():
    random = np.random.default_rng(2)
    points = random.normal(size=(500, 2)).round(4)
    noisy = (points + random.normal(0, 0.05, points.shape)).round(4)
    ids = [f"p{n}" for n in range(500)]
    original = original_of({"id": ids, "x": points[:, 0], "y": points[:, 1]}, "xy")
    risk = measure_risk(release_of({"id": ids, "x": noisy[:, 0], "y": noisy[:, 1]}, original))
    nearest = (((noisy[:, None] - points) / points.std(axis=0)) ** 2).sum(axis=2).argmin(axis=1)
    assert risk.kind == "perturbed"
    # The six known rows are left out of the share.
    assert risk.linked_share == pytest.approx((nearest == np.arange(500)).mean(), abs=6 / 494)


def test_rows_that_are_alike_share_the_credit_for_a_link():
    original = original_of({"x": [0, 1, 5, 9] * 10, "y": [3, 0, 8, 1] * 10}, "xy")
    assert make_release(
        original, make_method(method="rotation"), secret=SECRET
    ).risk.linked_share == pytest.approx(0.1)
