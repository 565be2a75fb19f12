"""OpenDP's noise has no seed, so each bound here is many deviations wide."""

import itertools
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import utility_core
from benchmarks import audit
from tests.anonymization.tables import original_of, people
from utility_core.anonymization.algorithms.dp import default_delta
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.errors import InputError


def private(frame, roles=None, **parameters):
    made = make_release(original_of(frame, ["age"], **(roles or {})), make_method("dp", **parameters))
    return made.table.frame.astype(str), made.output


@pytest.mark.slow
def test_numbers_dates_blanks_and_the_targets_pattern_come_through():
    frame = people(8000).assign(code=[1, 2, 900, 2] * 2000, debt=np.linspace(-500, 500, 8000).round(2))
    frame["height"] = frame["height"].where(frame["job"] != "cook")
    table, output = private(frame, {"target": "ill", "identifiers": "name"}, epsilon=10)
    assert len(table) == pytest.approx(8000, abs=50)
    assert table["born"].str.fullmatch(r"(\d{4}-\d\d-\d\d)?").all()
    assert table["height"].str.fullmatch(r"(\d+(\.\d)?)?").all()
    assert set(table["code"]) - {""} == {"1", "2", "900"}
    assert ((table["height"] == "") == (table["job"] == "cook")).mean() > 0.9
    for name in ("age", "height", "debt"):
        drawn, spread = pd.to_numeric(table[name]), frame[name].std()
        assert (drawn.mean(), drawn.std()) == pytest.approx((frame[name].mean(), spread), abs=0.15 * spread)
    assert roc_auc_score(table["ill"] == "yes", pd.to_numeric(table["age"]).fillna(50)) == pytest.approx(
        roc_auc_score(frame["ill"], frame["age"]), abs=0.04
    )
    assert 9.9 < output.details["privacy"]["epsilon_spent"] <= 10


def test_weak_counts_still_give_their_pattern():
    """The noise on each count is about 3% of the rows, and the pattern moves it by 25%."""
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (10_000, 7))).add_prefix("other")
    frame["age"] = frame["ill"] = np.arange(10_000) % 2
    table, _ = private(frame, {"target": "ill"}, epsilon=0.04, public_categories=dict.fromkeys(frame, (0, 1)))
    assert (table["age"] == table["ill"]).mean() > 0.75


def test_what_one_person_alone_has_never_shows_even_at_the_weakest_settings():
    frame = people(600).assign(who=np.maximum(np.arange(600), 99), weight=1.5, home=np.arange(600) // 3)
    frame.loc[:99, ["job", "age"]] = "astronaut", 987_654
    roles = {"person": "who", "household": "home", "sample_weight": "weight"}
    table, output = private(frame, roles, epsilon=100, delta=0.001, rows_per_person=3)
    assert list(table) == ["name", "age", "height", "town", "born", "job", "ill", "weight"]
    assert len(table) == pytest.approx(503, abs=20)
    assert (set(table["name"]), set(table["weight"])) == ({""}, {"1.5"})
    assert "astronaut" not in set(table["job"])
    assert pd.to_numeric(table["age"]).max() < 256
    assert "any value of 'name'" in output.warnings[0]


@pytest.mark.slow
def test_the_audit_passes_and_catches_a_tenth_of_the_noise():
    """Gaussian noise at (1, 1e-6) may shift a statistic by 0.24 deviations. The estimate's error is 0.15."""
    case = audit.CASES["one column, declared"]

    def shift():
        without, with_person = (case.counts(present, 110) for present in (False, True))
        return (with_person.mean() - without.mean()) / np.sqrt((without.var() + with_person.var()) / 2)

    assert shift() < 1
    with audit.tenth_of_the_noise():
        assert shift() > 1


def test_what_is_declared_public_is_used_and_named():
    declared = {
        "public_categories": {"town": ["A", "B"], "code": [1, 2]},
        "public_bounds": {"age": (30, 60), "born": ("1960-01-01", "1969-12-31")},
    }
    frame = people(3000)[["age", "town", "born"]].assign(code=1)
    table, output = private(frame, epsilon=10, public_rows=1234, **declared)
    assert (len(table), set(table["town"])) == (1234, {"A", "B", ""})
    assert pd.to_numeric(table["age"]).agg(["min", "max"]).tolist() == [30, 60]
    assert table["born"].str.fullmatch(r"(196.*)?").all()
    assert "'age' 30 to 60" in output.notes[2]
    assert output.details["privacy"]["public_columns"]["born"] == "date"
    assert "declared of 'age', 'town', 'born', 'code'. So is the row count" in output.notes[0]


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"public_bounds": {"age": (60, 30)}}, "lowest value, then"),
        ({"public_bounds": {"age": ("young", 30)}}, "cannot hold 'young'"),
        ({"public_bounds": {"town": (1, 2)}}, "holds categories"),
        ({"public_categories": {"twon": ["A"]}}, "Did you mean 'town'"),
        ({"public_categories": {"town": []}}, "no public categories"),
    ],
)
def test_a_bad_declaration_is_refused(declared, message):
    with pytest.raises(InputError, match=message):
        private(people(2000), epsilon=10, **declared)


def test_the_default_delta_falls_with_the_row_count():
    assert [default_delta(rows) for rows in (1, 100_000, 100_001, 2e6)] == [1e-6, 1e-6, 1e-7, 1e-8]
    _, output = private(people(2000)[["job", "age"]], public_rows=200_000)
    assert output.details["privacy"]["delta"] == 1e-7
    assert 0.99 < output.details["privacy"]["epsilon_spent"] <= 1


@pytest.mark.parametrize(("rows", "epsilon"), [(1, 0.01), (1, 100), (5, 1), (5, 10)])
def test_a_table_too_small_for_the_noise_is_refused(rows, epsilon):
    with pytest.raises(InputError, match="too few people"):
        private(people(rows), {"target": "ill"}, epsilon=epsilon, public_categories={"ill": ["no", "yes"]})


def test_an_empty_column_is_not_blamed_on_the_noise():
    _, output = private(people(1500)[["age", "job"]].assign(note=""), epsilon=10)
    assert output.warnings == ("'note' is empty in 'people', and so in the release.",)


def test_a_class_that_vanishes_is_named_to_the_owner_alone():
    frame = people(3000)[["age", "ill"]]
    frame.loc[:2, "ill"] = "kuru"
    table, output = private(frame, {"target": "ill"})
    assert "has 'kuru' in the target 'ill', though 3 of" in output.warnings[0]
    assert "kuru" not in f"{table.to_csv()} {output.details} {output.notes} {output.warnings[0].discreet}"


@pytest.mark.parametrize(
    ("cells", "pattern"),
    [
        (lambda n: f"{n % 900},{n % 7}", r"\d+(\.\d)?"),
        (lambda n: f"{n % 12 + 1:02}/{n % 28 + 1:02}/{1950 + n % 61}", r"(0\d|1[012])/\d\d/\d{4}"),
        (lambda n: f"{n % 9 + 8:02}:{n % 59:02}:00", r"\d\d:\d\d:00"),
        (lambda n: f"{n % 40 * 50:04}", r"\d\d[05]0"),
        (lambda n: "N" if n % 5 == 0 else str(n), r"N|\d+"),
    ],
    ids=["decimal commas", "months first", "clock", "padded codes", "a mark"],
)
def test_a_columns_type_is_found_within_the_budget(cells, pattern):
    table, _ = private(pd.DataFrame({"age": 30, "x": [*map(cells, range(3000))]}), epsilon=10)
    assert table["x"].str.fullmatch(pattern).mean() > 0.98 and table["x"].nunique() >= 40


def test_every_pair_of_columns_is_kept_where_no_tree_of_pairs_would_do():
    random = np.random.default_rng(0)
    shared = {pair: random.normal(size=6000) for pair in itertools.combinations("abcde", 2)}
    sums = {name: sum(part for pair, part in shared.items() if name in pair) for name in "abcde"}
    frame = pd.DataFrame({name: np.digitize(total, [-1, 1]) for name, total in sums.items()}).assign(age=1)
    table, _ = private(frame, epsilon=10)
    for pair in map(list, shared):
        real, made = (one[pair].astype(str).value_counts(normalize=True) for one in (frame, table))
        assert real.sub(made, fill_value=0).abs().sum() / 2 < 0.015


def stays(rows=4000):
    random = np.random.default_rng(0)
    age, admitted = random.integers(0, 90, rows), np.datetime64("2024-01-01") + random.integers(0, 365, rows)
    ward, drugs = random.integers(1, 900, rows) * 10, random.integers(0, 90_000, rows) / 100
    job = np.where(age < 16, "N", random.choice(["cook", "smith", *map("rare {}".format, range(300))], rows))
    columns = {
        "age": age,
        "job": job,
        "admitted": admitted,
        "discharged": admitted + random.integers(0, 9, rows),
    }
    return pd.DataFrame(columns).assign(ward=ward, drugs=drugs, total=(ward + drugs).round(2))


@pytest.mark.slow
def test_declared_constraints_are_kept_and_no_others():
    constraints = ["discharged >= admitted", "total - drugs == ward", "missing(job) == (age < 16)"]
    settings = {"method": "dp", "epsilon": 5, "quasi_identifiers": "age", "missing": {"job": ["N"]}}
    made = utility_core.anonymize(stays(), constraints=constraints, **settings)
    table = made.table
    assert not (table["discharged"] < table["admitted"]).any() and table["admitted"].nunique() > 300
    assert not (abs(table["total"] - table["drugs"] - table["ward"]) > 1e-6).any()
    assert ((table["job"] == "N") == (table["age"] < 16)).all() and table["job"].notna().all()
    assert table["total"].mean() == pytest.approx(stays()["total"].mean(), rel=0.1)
    assert (table["age"] < 16).mean() == pytest.approx(16 / 90, abs=0.03)
    assert made.to_dict()["privacy"]["constraints"] == constraints
    drafted = {"fields": [{"name": "age"}], "constraints": constraints, "derivedFromData": True}
    free = utility_core.anonymize(stays(), codebook=drafted, **settings)
    assert (free.table["discharged"] < free.table["admitted"]).any()
    assert free.to_dict()["privacy"]["constraints"] == []


def test_a_constraint_that_no_row_can_meet_is_refused():
    with pytest.raises(InputError, match="Too few synthetic rows meet 'age > 200'"):
        private(people(2000)[["age", "job"]], {"constraints": ["age > 200"]}, epsilon=10)


def test_a_method_without_epsilon_refuses_it():
    with pytest.raises(InputError, match="cannot honour epsilon"):
        make_method("cart", epsilon=1)


def test_without_opendp_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "opendp.prelude", None)
    with pytest.raises(InputError, match=r'pip install "\.\[dp\]"'):
        private(people(20))
