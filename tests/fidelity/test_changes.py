import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

import utility_core
from tests.fidelity.tables import QIS, REGIONS, banded, released, reordered, shuffled, survey
from utility_core.fidelity.changes import column_changes
from utility_core.fidelity.sentences import changes_sentence
from utility_core.fidelity.spread import release_spread
from utility_core.tables.hierarchies.hierarchy import Hierarchy

PEOPLE = survey()
TOWNS = Hierarchy.from_rows([[town, region, "*"] for town, region in REGIONS.items()], "towns")


def changes(release, frame=PEOPLE, **options):
    return {own.name: own for own in column_changes(released(frame, release, **options)).columns}


def changed(release, **options):
    return {
        name: own.change for name, own in changes(release, **options).items() if own.change != "unchanged"
    }


def test_each_kind_of_change_is_named_and_the_worst_come_first():
    release = PEOPLE.assign(age=banded(PEOPLE.age), sex="*", bmi=shuffled(PEOPLE.bmi), pressure=0)
    assert list(changed(release.drop(columns="ill")).items()) == [
        ("sex", "blanked"),
        ("ill", "absent"),
        ("pressure", "perturbed"),
        ("age", "coarsened"),
        ("bmi", "perturbed"),
    ]


@pytest.mark.parametrize(
    "release",
    [PEOPLE, reordered(PEOPLE), PEOPLE.iloc[50:], PEOPLE.assign(age=PEOPLE.age.map("{:.1f}".format))],
    ids=["copied", "reordered", "rows dropped", "respelled"],
)
def test_the_same_values_are_unchanged(release):
    assert changed(release) == {}


@pytest.mark.slow
@pytest.mark.parametrize("column", ["bmi", "ill", "town"])
@pytest.mark.parametrize("order", [lambda f: f, reordered, lambda f: reordered(f).drop(columns="id")])
def test_a_shuffled_column_alone_is_noticed_however_the_rows_are_paired(column, order):
    found = changes(order(PEOPLE.assign(**{column: shuffled(PEOPLE[column])})))
    assert [name for name, own in found.items() if own.change == "perturbed"] == [column]
    assert found[column].distance == 0


def test_one_altered_cell_is_noticed():
    assert changed(PEOPLE.assign(bmi=PEOPLE.bmi.mask(PEOPLE.index == 7, 30.05))) == {"bmi": "perturbed"}


@pytest.mark.parametrize("hierarchies", [None, {"town": TOWNS}])
def test_shuffled_ranges_and_names_are_not_taken_for_coarsening(hierarchies):
    release = PEOPLE.assign(age=shuffled(banded(PEOPLE.age)), town=shuffled(PEOPLE.town.map(REGIONS)))
    assert changed(release, hierarchies=hierarchies) == {"age": "perturbed", "town": "perturbed"}


@pytest.mark.parametrize(("column", "cell"), [("age", "[0, 120]"), ("sex", "{F, M}"), ("town", "Anywhere")])
def test_one_label_for_every_value_is_as_good_as_a_blank(column, cell):
    assert changed(PEOPLE.assign(**{column: cell})) == {column: "blanked"}


def test_blanking_some_cells_moves_a_column_by_their_share():
    hidden = PEOPLE.astype(str).mask(PEOPLE.index.to_series() < 60, "*", axis=0)
    found = changes(PEOPLE.assign(age=hidden.age, town=hidden.town))
    assert [(found[name].change, found[name].distance) for name in ("age", "town")] == [
        ("coarsened", 0.1)
    ] * 2


def test_the_distance_of_numbers_is_kolmogorov_smirnov():
    older = PEOPLE.age + 4
    assert changes(PEOPLE.assign(age=older))["age"].distance == pytest.approx(ks_2samp(PEOPLE.age, older)[0])
    assert changes(PEOPLE.assign(bmi=0))["bmi"].distance == 1


@pytest.mark.parametrize("labels", [("20-29", "30-39"), ("[20, 30)", "[30, 40)"), ("(19, 29]", ">29")])
def test_a_range_is_spread_over_what_it_covers(labels):
    flat = pd.DataFrame({"id": [f"p{n}" for n in range(20)], "age": range(20, 40)})
    release = flat.assign(age=np.repeat(labels, 10))
    assert changes(release, flat, qis=["age"])["age"].distance == 0
    mean, variance = release_spread(released(flat, release, ["age"]), "age").moments()
    closed = 24.5, np.var(range(10))
    assert sorted(zip(mean, variance, strict=True)) == [
        closed,
        (29, 0) if ">29" in labels else (34.5, closed[1]),
    ]


@pytest.mark.parametrize("labels", [["{A, B}"] * 4 + ["C"], ["North"] * 4 + ["C"]])
def test_a_set_or_a_name_is_spread_over_its_members(labels):
    frame = pd.DataFrame({"id": list("pqrst"), "town": list("AAABC")})
    assert changes(frame.assign(town=labels), frame, qis=["town"])["town"].distance == pytest.approx(1 / 5)


def test_a_hierarchy_says_what_names_mean_where_no_rows_do():
    other = survey(700, seed=5).drop(columns="id")
    release = released(PEOPLE, other.assign(town=other.town.map(REGIONS)), hierarchies={"town": TOWNS})
    assert release_spread(release, "town").members.toarray().tolist() == [[0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]]


@pytest.mark.slow
@given(st.lists(st.integers(-50, 50), min_size=2, max_size=30), st.integers(1, 40), st.floats(-60, 60))
def test_spreading_loses_no_row_and_keeps_distances_within_bounds(ages, width, cut):
    frame = pd.DataFrame({"id": [f"p{n}" for n in range(len(ages))], "age": ages})
    low = frame.age // width * width
    release = released(frame, frame.assign(age=[f"[{a}, {a + width})" for a in low]), ["age"])
    assert release_spread(release, "age").over_cuts(np.array([cut, cut + 3])).sum(axis=1) == pytest.approx(1)
    assert all(0 <= own.distance <= 1 for own in column_changes(release).columns)


def sentence(release):
    return changes_sentence(column_changes(released(PEOPLE, release)), QIS)


def test_the_sentence_names_what_changed_outside_the_given_columns():
    release = PEOPLE.assign(age=banded(PEOPLE.age))
    assert sentence(release.drop(columns="id")) == "No other column changed."
    assert sentence(release.iloc[60:]) == "No other column changed. 10.0% of the rows were dropped."
    assert (
        sentence(release.assign(bmi=shuffled(PEOPLE.bmi), pressure=0, ill=""))
        == "3 other columns changed: 'ill' blanked; 'pressure', 'bmi' perturbed."
    )


def test_the_sentence_says_what_unpaired_rows_cannot_show():
    assert sentence(survey(700, seed=5).drop(columns="id").assign(pressure=0)) == (
        "Its rows are unpaired, so a shuffled or invented value in any other column cannot be seen. "
        "The distributions show 'pressure' perturbed."
    )


def test_columns_shuffled_each_on_its_own_are_not_unchanged():
    release = pd.DataFrame({name: shuffled(PEOPLE[name], seed) for seed, name in enumerate(PEOPLE)})
    assert "unchanged" not in {own.change for own in changes(release.drop(columns="id")).values()}


def test_identifiers_are_not_among_the_columns_given_up():
    release = PEOPLE.drop(columns=["id", "ill"]).assign(sex="*")
    assert column_changes(released(PEOPLE, release)).given_up == ["sex", "ill"]


def test_a_key_under_pseudonyms_is_not_given_up():
    visits = pd.DataFrame(
        {"patient": [f"P{n % 20}" for n in range(100)], "age": [n % 20 for n in range(100)]}
    )
    recipe = {"steps": [{"step": "pseudonymize", "columns": ["patient"]}]}
    assert not utility_core.anonymize(visits, recipe=recipe, quasi_identifiers="age").quality.given_up
    (blanked,) = utility_core.compare(visits, visits.assign(patient="*"), quasi_identifiers="age").releases
    assert blanked.changes.given_up == ["patient"]
