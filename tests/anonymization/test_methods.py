import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from tests.anonymization.tables import classes_of, distance, entropy_l, original_of, people
from tests.samples import SECRET, measure_risk
from utility_core.anonymization.algorithms import mdav
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.anonymization.problem import CannotMeet
from utility_core.api.anonymize import row_order
from utility_core.errors import InputError
from utility_core.output import csv_bytes
from utility_core.serialise import plain
from utility_core.tables.formats.read import read_table
from utility_core.tables.release import Release

QIS = ["age", "height", "town", "born"]
GROUPING = ["full-domain", "mondrian", "mdav"]


def numbers(made, names):
    return made.table.frame[list(names)].astype(str).astype(float).to_numpy()


def plain_mdav(points, k):
    scaled, left, means = (points - points.mean(0)) / points.std(0), list(range(len(points))), points.copy()

    def farthest(centre):
        return max(left, key=lambda row: ((scaled[row] - centre) ** 2).sum())

    def group(row):
        members = sorted(left, key=lambda other: ((scaled[other] - scaled[row]) ** 2).sum())[:k]
        means[members] = points[members].mean(0)
        left[:] = [other for other in left if other not in members]

    while len(left) >= 3 * k:
        group(first := farthest(scaled[left].mean(0)))
        group(farthest(scaled[first]))
    if len(left) >= 2 * k:
        group(farthest(scaled[left].mean(0)))
    means[left] = points[left].mean(0)
    return means


@pytest.mark.parametrize(("rows", "k"), [(50, 3), (53, 4), (11, 4), (7, 4), (60, 5)])
def test_mdav_equals_its_definition(rows, k):
    points = np.random.default_rng(rows).normal(size=(rows, 3)) * [1, 10, 1000]
    made = make_release(
        original_of(pd.DataFrame(points, columns=list("xyz")), "xyz"), make_method(method="mdav", k=k)
    )
    assert numbers(made, "xyz") / [1, 10, 1000] == pytest.approx(
        plain_mdav(points, k) / [1, 10, 1000], abs=1e-5
    )


def test_mdav_in_blocks_keeps_group_sizes_and_means(monkeypatch):
    monkeypatch.setattr(mdav, "BLOCK_ROWS", 60)
    made = make_release(original_of(people(), QIS), make_method(method="mdav", k=4))
    assert plain(made.making)["blocks"] > 5
    assert {size for size, _ in made.risk.class_sizes} <= {4, 5, 6, 7}
    assert numbers(made, ["height"]).mean() == pytest.approx(people()["height"].mean())


@pytest.mark.parametrize("method", ["full-domain", "mondrian"])
def test_labels_read_back_and_cover_their_rows(method):
    original = original_of(people(), QIS, identifiers=("name",))
    made = make_release(original, make_method(method=method, k=3))
    release = Release(read_table(csv_bytes(made.table.frame)), original)
    for name in QIS:
        column, true = release.column(name), original.column(name).row_values()
        assert column.kind == original.column(name).kind
        for place, value in zip(column.codes[~release.blank], true[~release.blank], strict=True):
            if column.ordered:
                assert column.missing[place] or column.low[place] <= value <= column.high[place]
            else:
                assert column.missing[place] or value in column.members[place]
    assert measure_risk(release).class_sizes == made.risk.class_sizes


def test_mondrian_cuts_at_medians_until_no_cut_is_left():
    made = make_release(original_of({"x": range(1, 13)}, "x"), make_method(method="mondrian", k=3))
    assert made.table.frame["x"].tolist() == [f"[{n}, {n + 2}]" for n in (1, 4, 7, 10) for _ in range(3)]


@pytest.mark.slow
@pytest.mark.parametrize("sensitive", ["job", "height"])
@pytest.mark.parametrize("asked", [{"l": 3}, {"l": 2.5, "diversity": "entropy"}, {"t": 0.1}])
def test_mondrian_keeps_l_and_t(sensitive, asked):
    frame = people()
    made = make_release(
        original_of(frame, ["age", "town"], sensitive=sensitive), make_method(method="mondrian", **asked)
    )
    everyone = frame[sensitive].tolist()
    classes = classes_of(made.table.frame[["age", "town"]].to_numpy(), everyone).values()
    assert len(classes) > 5
    for values in classes:
        assert len(values) >= 5
        assert (entropy_l(values) if "diversity" in asked else len(set(values))) >= asked.get("l", 1)
        assert distance(values, everyone, sensitive == "height") <= asked.get("t", 1) + 1e-9


@pytest.mark.slow
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["1", "2.5", "-7", "40", "?", ""]), st.sampled_from(["a", "B", "c, d", "NA", ""])
        ),
        min_size=12,
        max_size=40,
    ),
    st.sampled_from(GROUPING),
)
def test_awkward_cells_never_break_the_guarantee(rows, method):
    frame = pd.DataFrame([("3", "a"), ("4", "e")] * 3 + rows, columns=["x", "y"])
    made = make_release(original_of(frame, "xy"), make_method(method=method, k=3, suppression=0.3))
    assert min(map(len, classes_of(made.table.frame.to_numpy(), range(len(frame))).values())) >= 3
    json.dumps(plain([made.making, made.risk, made.quality]), allow_nan=False)


@pytest.mark.parametrize("distribution", ["normal", "uniform"])
def test_noise_has_the_deviation_asked_for(distribution):
    frame = people(5000)
    asked = make_method(method="noise", noise=0.3, distribution=distribution)
    made = make_release(original_of(frame, QIS), asked, secret=SECRET)
    true = frame[["age", "height"]].to_numpy()
    change = (numbers(made, ["age", "height"]) - true) / true.std(0)
    assert change.std(0) == pytest.approx([0.3, 0.3], abs=0.01)
    assert (np.abs(change).max() < 0.3 * 3**0.5 + 1e-5) == (distribution == "uniform")
    assert "'town', 'born' are unchanged" in made.output.warnings[0]


def test_rotation_keeps_standardised_distances():
    true = people()[["age", "height"]].to_numpy()
    turned = numbers(
        make_release(original_of(people(), QIS), make_method(method="rotation"), secret=SECRET),
        ["age", "height"],
    )
    assert pdist(turned / true.std(0)) == pytest.approx(pdist(true / true.std(0)), abs=1e-5)
    assert np.abs(turned - true).mean() > 1


def test_only_a_secret_repeats_the_draws_and_it_stays_out_of_the_result():
    original, asked = original_of(people(), QIS), make_method(method="noise")
    made = [
        make_release(original, asked, secret=secret)
        for secret in (SECRET, SECRET, SECRET.upper(), None, None)
    ]
    assert [one.table.digest == made[0].table.digest for one in made] == [True, True, False, False, False]
    assert made[3].table.digest != made[4].table.digest
    assert SECRET not in json.dumps(plain([made[0].making, made[0].risk]))


def test_shuffling_keeps_rows_whole_and_cannot_be_repeated():
    table = read_table(people())
    first, second = table.take(row_order(table)), table.take(row_order(table))
    assert len({table.digest, first.digest, second.digest}) == 3
    assert sorted(first.frame.to_numpy().tolist()) == sorted(table.frame.to_numpy().tolist())


@pytest.mark.parametrize("method", METHODS)
def test_settings_survive_json(method):
    asked = make_method(method=method, k=7)
    assert make_method(**json.loads(json.dumps(asked.settings))).name == asked.name


@pytest.mark.parametrize(
    ("asked", "roles", "message"),
    [
        ({"k": 0}, {}, "k cannot be 0"),
        ({"k": 401, "method": "mdav"}, {}, "at most 400"),
        ({"suppression": 5}, {}, r"at least 0 and at most 1"),
        ({"method": "mondrain"}, {}, "Did you mean 'mondrian'"),
        ({"l": 2}, {}, "need a sensitive column"),
        ({"l": 3}, {"sensitive": "ill"}, "l of at most 2"),
        ({"l": 2}, {"sensitive": "age"}, "both sensitive and a quasi-identifier"),
        ({"method": "mdav", "l": 2}, {"sensitive": "ill"}, "cannot honour l"),
        ({}, {"identifiers": ("age",)}, "one role"),
    ],
)
def test_a_bad_request_says_what_to_change(asked, roles, message):
    with pytest.raises(InputError, match=message):
        make_release(original_of(people(), QIS, **roles), make_method(**asked))


def test_rotation_of_one_column_is_refused():
    with pytest.raises(CannotMeet, match="only 'age'"):
        make_release(original_of(people(), ["age", "town"]), make_method(method="rotation"))
