import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.anonymization.tables import original_of, release_of
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.anonymization.problem import Problem
from utility_core.fidelity.changes import column_changes

K_METHODS = [key for key, method in METHODS.items() if "k" in method.parameters()]
QIS = ["age", "pay", "status"]


def survey(rows=2000, seed=0):
    """Children have no pay and no status, and some adults refuse to give either."""
    random = np.random.default_rng(seed)
    age = random.integers(0, 80, rows)
    pay = np.where(random.random(rows) < 0.15, "R", random.integers(100, 900, rows).astype(str))
    status = random.choice(["single", "wed", "-9"], rows)
    return pd.DataFrame(
        {
            "age": age.astype(str),
            "pay": np.where(age < 16, "N", pay),
            "status": np.where(age < 16, "-1", status),
        }
    )


def made(frame, method, qis=QIS, **parameters):
    original = original_of(frame, qis, missing={"status": ("-9", "-1")})
    return make_release(original, make_method(method, **parameters))


def smallest_class(table, qis):
    return table[~table[qis].isin(["*", ""]).all(axis=1)].groupby(qis).size().min()


@pytest.mark.slow
@pytest.mark.parametrize("method", [*K_METHODS, "noise", "rotation"])
def test_a_missing_code_goes_out_as_it_came_in(method):
    frame = survey()
    result = made(frame, method)
    table = result.table.frame.astype(str)
    for name, codes in (("pay", ["N", "R"]), ("status", ["-1", "-9"])):
        had, same = frame[name].isin(codes), table[name] == frame[name]
        assert (same | (table[name] == "*"))[had].all()
        # Exact ages leave too few refusals alike, so local suppression must blank some.
        assert same[frame[name] == codes[0] if method == "local-suppression" else had].mean() > 0.9
        assert not table[name][~had].isin(codes).any()
    if method in K_METHODS:
        assert smallest_class(table, QIS) == result.risk.k >= 5


@pytest.mark.slow
@pytest.mark.parametrize("method", K_METHODS)
@pytest.mark.parametrize("seed", range(12))
def test_k_holds_on_the_text_however_rare_a_code_is(method, seed):
    random = np.random.default_rng(seed)
    frame = survey(120, seed)
    for name, odd in (("pay", ["", "*", "inf", "NA"]), ("status", ["", "*", "-9.0"])):
        frame.loc[random.choice(120, 9), name] = random.choice(odd, 9)
    qis = [["pay"], ["pay", "status"], QIS][seed % 3]
    limit = {"suppression": 0.5} if "suppression" in METHODS[method].parameters() else {}
    if method == "local-suppression" and len(qis) == 1:
        limit = {"suppression": 1.0}
    result = made(frame, method, qis, k=4, **limit)
    assert smallest_class(result.table.frame.astype(str), qis) == result.risk.k >= 4


@pytest.mark.parametrize("method", ["mondrian", "mdav"])
def test_a_rare_code_is_hidden_and_never_given_a_value(method):
    frame = survey()
    frame.loc[frame.index[frame["age"] == "40"][:2], "pay"] = "inf"
    pay = made(frame, method).table.frame["pay"].astype(str)
    assert (pay[frame["pay"] == "inf"] == "*").all() and (pay == "*").sum() < 40
    assert "*" not in made(frame, "mondrian", keep=("pay",)).table.labels("pay")


@pytest.mark.parametrize(("method", "parameters"), [("cart", {}), ("dp", {"epsilon": 20})])
def test_synthesis_keeps_each_code_with_the_people_who_have_it(method, parameters):
    frame = survey(6000)
    table = made(frame, method, **parameters).table.frame.astype(str)
    for name, code in (("pay", "N"), ("pay", "R"), ("status", "-1"), ("status", "-9")):
        assert (table[name] == code).mean() == pytest.approx((frame[name] == code).mean(), abs=0.03)
    age = pd.to_numeric(table["age"])
    assert (age[table["pay"] == "N"] < 20).mean() > 0.9 and (age[table["pay"] == "R"] > 12).mean() > 0.9


@pytest.mark.parametrize("method", ["cart", "dp"])
def test_one_persons_mark_is_never_published(method):
    frame = survey().replace({"pay": {"R": "500"}})
    frame.loc[0, "pay"] = "in prison"
    result = made(frame, method)
    assert "in prison" in result.release.original.column("pay").missing_codes
    assert (
        "in prison" not in f"{result.table.labels('pay').tolist()} {result.output} {result.table.variables}"
    )


@pytest.mark.parametrize("method", ["cart", "dp"])
def test_a_key_that_is_no_number_still_makes_its_rows_one_persons(method):
    frame = pd.DataFrame({"key": [*map(str, range(8000)), *["T0042"] * 150], "sex": ["f", "m"] * 4075})
    frame["dx"] = np.where(frame["key"] == "T0042", "kuru", "flu")
    output = make_method(method).run(Problem(original_of(frame, ["sex"], person="key")))
    assert "kuru" not in set(output.columns["dx"])


def test_an_observer_tells_codes_empty_cells_and_stars_apart():
    frame = pd.DataFrame({"x": ["N"] * 3 + ["R"] * 2 + [""] * 4 + ["*"] + ["a"] * 5, "y": "b"})
    roles = {"quasi_identifiers": ["x", "y"], "missing": {"x": ["N", "R"]}}
    assert utility_core.risk(frame, **roles).to_dict()["equivalence_classes"] == 5
    # The two refusals match only each other and the five blanks.
    assert utility_core.risk(frame, missing_matches_any=True, **roles).to_dict()["k"] == 7


def test_a_row_of_codes_is_not_suppressed_and_hiding_a_code_is_a_change():
    frame = survey()
    original = original_of(frame, ["pay", "status"], missing={"status": ("-9", "-1")})
    assert not release_of(frame, original).blank.any()
    hidden = release_of(frame.replace({"N": "*", "-1": "*"}), original)
    assert hidden.suppressed.sum() == (frame["pay"] == "N").sum()
    for change in column_changes(hidden).columns[:2]:
        assert change.change == "coarsened"
        assert change.distance == pytest.approx((frame["pay"] == "N").mean())
    swapped = column_changes(release_of(frame.replace({"N": "R"}), original))
    assert [change.name for change in swapped.columns if change.change != "unchanged"] == ["pay"]


def test_a_shuffled_row_is_paired_with_one_of_the_same_state():
    frame = survey()
    shuffled = frame.sample(frac=1, random_state=0).reset_index(drop=True)
    original = original_of(frame, QIS, missing={"status": ("-9", "-1")})
    rows = release_of(shuffled, original).pairing.original_rows
    assert (frame.to_numpy()[rows] == shuffled.to_numpy()).all()
