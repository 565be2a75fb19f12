"""OpenDP's noise has no seed, so each bound here is many deviations wide."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks import audit
from tests.anonymization.tables import original_of, people
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.anonymization.methods.dp import default_delta
from utility_core.anonymization.problem import Problem
from utility_core.anonymization.synthesis.budget import Budget
from utility_core.errors import InputError


def private(frame, roles=None, **parameters):
    made = make_release(original_of(frame, ["age"], **(roles or {})), make_method("dp", **parameters))
    return made.table.frame.astype(str), made.output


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


STRANGERS = [
    {"age": "1234567.891", "height": "250+", "town": "0 sorts first", "born": "1801-01-01 12:34:56"},
    {"age": "", "height": "n/a", "town": "", "born": "", "job": "COOK", "ill": "perhaps"},
    {"age": "-5", "height": "170.00", "town": "E", "born": "1960", "ill": ""},
]


@pytest.mark.parametrize("stranger", STRANGERS)
def test_a_person_moves_each_query_within_its_bound_and_moves_nothing_else(stranger, monkeypatch):
    """Given the same noisy answers, neighbouring tables must ask the same and give the same release."""
    frame = people(1500).drop(columns="name").astype(str).assign(who=range(1500))
    frame.loc[:20, "height"] = "190+"
    added = pd.DataFrame([{**frame.iloc[-1], "who": -1, **stranger}] * 2)
    asked, answers, seeded = [], [], np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda: seeded(0))

    def spy(name, honest):
        def ask(budget, statistic, *settings):
            asked.append((name, statistic, settings))
            answers.append(honest(budget, statistic, *settings))
            return answers[(len(asked) - 1) % (first_run or len(asked))]

        monkeypatch.setattr(Budget, name, ask)

    def run(table):
        original = original_of(table, ["age"], target="ill", person="who")
        return make_method("dp", epsilon=20, rows_per_person=2).run(Problem(original, random=None))

    for name in ("counts", "common", "best"):
        spy(name, getattr(Budget, name))
    first_run = 0
    without = run(frame)
    first_run = len(asked)
    beside = run(pd.concat([added, frame], ignore_index=True))

    assert {name for name, _, _ in asked} == {"counts", "common", "best"}
    for (name, before, settings), after in zip(asked[:first_run], asked[first_run:], strict=True):
        assert (name, settings) == (after[0], after[2])
        if name == "best":
            assert np.abs(np.subtract(before, after[1])).max() <= 2 * settings[0]
        else:
            change = after[1].sub(before, fill_value=0) if name == "common" else after[1] - before
            assert np.abs(change).sum() <= 2
    assert pd.DataFrame(without.columns).astype(str).equals(pd.DataFrame(beside.columns).astype(str))
    assert (without.details, without.notes, without.warnings) == (
        beside.details,
        beside.notes,
        beside.warnings,
    )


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
    assert "'born' (date)" in output.notes[0]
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
        private(people(20), **declared)


def test_the_default_delta_falls_with_the_row_count():
    assert [default_delta(rows) for rows in (1, 100_000, 100_001, 2e6)] == [1e-6, 1e-6, 1e-7, 1e-8]
    _, output = private(people(50)[["age"]], public_rows=200_000)
    assert output.details["privacy"]["delta"] == 1e-7
    assert 0.99 < output.details["privacy"]["epsilon_spent"] <= 1


@pytest.mark.parametrize("epsilon", [0.01, 100])
def test_a_table_of_one_row_gives_blanks_and_no_error(epsilon):
    table, _ = private(people(1), {"target": "ill"}, epsilon=epsilon, delta=1e-10)
    assert (table == "").all(axis=None)


def test_a_method_without_epsilon_refuses_it():
    with pytest.raises(InputError, match="cannot honour epsilon"):
        make_method("cart", epsilon=1)


def test_without_opendp_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "opendp.prelude", None)
    with pytest.raises(InputError, match=r'pip install "\.\[dp\]"'):
        private(people(20))
