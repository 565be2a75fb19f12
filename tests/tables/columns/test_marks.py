import numpy as np
import pandas as pd
import pytest

import utility_core
from utility_core.api.arguments import read_original
from utility_core.cli.terminal import with_flags
from utility_core.tables.formats.read import read_table
from utility_core.tables.release import Release
from utility_core.tables.table import Table

MANY = [str(n * 7 + 10) for n in range(60)]


def original(columns, **roles):
    return read_original(pd.DataFrame(columns), {"quasi_identifiers": list(columns)} | roles)


@pytest.mark.parametrize(
    ("name", "cells", "kind", "codes"),
    [
        ("x", [*MANY, "N"], "numeric", ("N",)),
        ("x", MANY + ["N"] * 5000, "numeric", ("N",)),
        ("x", MANY + ["Don't know", "refused"] * 90, "numeric", ("Don't know", "refused")),
        ("x", MANY * 3 + ["N", "R"] * 90 + ["forty", "4O"], "numeric", ("N", "R")),
        ("x", [*MANY, "inf", "inf", "-inf", "N", "R"], "numeric", ("-inf", "N", "R", "inf")),
        ("x", MANY + ["NA", "?", "", "*"] * 20, "numeric", ()),
        ("x", MANY + ["red", "green", "blue"] * 20, "categorical", ()),
        ("x", ["1", "2", "3", "N"] * 50, "categorical", ()),
        ("x", ["1", "2", "3"] * 99 + ["N"], "categorical", ()),
        ("x", ["0", "1", "2", "3+"] * 50, "categorical", ()),
        ("postcode", MANY + ["N"] * 500, "categorical", ()),
        ("x", [f"{n:04}" for n in range(60)] + ["N"] * 500, "categorical", ()),
        ("x", [f"2020-03-{n:02}" for n in range(1, 29)] + ["ongoing"] * 50, "date", ("ongoing",)),
    ],
)
def test_marks_among_many_numbers_are_missing_codes(name, cells, kind, codes):
    column = original({name: cells}).column(name)
    assert (column.kind, column.missing_codes) == (kind, codes)
    assert tuple(column.labels[column.coded]) == codes


def test_bounds_and_accountants_negatives_are_numbers_and_are_named():
    own = original({"x": MANY + ["<5", "(1,004.00)"] * 6})
    column = own.column("x")
    place = column.labels.get_loc
    assert column.value[place("(1,004.00)")] == -1004 and column.high[place("<5")] == 5
    (warning,) = own.warnings
    assert "12 cell(s)" in warning and "'(1,004.00)' as -1004" in warning and "'<5'" in warning
    release = Release(Table.from_frame(pd.DataFrame({"x": ["(1,004.00)", "(7.50)", "17"]}), "r"), own)
    assert release.column("x").row_values().tolist() == [-1004, -7.5, 17]


def test_a_mean_counts_no_code():
    frame = pd.DataFrame({"pay": MANY + ["N", "inf"] * 20, "sex": ["f", "m"] * 50})
    (release,) = utility_core.compare(frame, frame, mean="pay").to_dict()["releases"]
    assert release["estimates"][0]["original"]["estimate"] == pytest.approx(np.mean(list(map(int, MANY))))


def test_marks_and_likely_codes_are_each_said_once_with_the_flag_that_accepts_them():
    columns = {
        "a": MANY + ["N"] * 60,
        "b": MANY + ["R"] * 60,
        "c": ["1", "2", "N"] * 40,
        "race": ["1", "2", "6"] * 40,
        "own rent": ["0", "1"] * 60,
    }
    summary, proposal = original(columns).warnings
    assert all(f"'{word}'" in summary for word in "NRabc")
    assert with_flags(proposal).endswith("(--categorical 'race,own rent').")
    assert original(columns, column_types={"race": "categorical", "own rent": "numeric"}).warnings == (
        summary,
    )


def test_two_spellings_of_a_number_are_one_state_and_a_star_is_none():
    column = original({"x": [*MANY, "-9", "-9.0", "-8", "*", ""]}, missing={"x": [-9, -8, "*"]}).column("x")
    states = dict(zip(column.labels, column.state.tolist(), strict=True))
    assert [states[cell] for cell in ("-9", "-9.0", "-8", "*", "", "10")] == [0, 0, 1, -1, -1, -1]


KEYS = ["T0042", "007", "7", "1e3", "1000", "12345678901234567890", "12345678901234567891", "Nat"]


@pytest.mark.parametrize("role", ["person", "household"])
def test_a_key_is_text(role):
    keys = [*KEYS * 3, *map(str, range(2000, 2400)), "", "", "NA", "NA"]
    own = read_original(pd.DataFrame({"key": keys, "x": "a"}), {"quasi_identifiers": "x", role: "key"})
    found = own.people if role == "person" else own.households
    assert found[:24].tolist() == list(range(8)) * 3 and found.max() + 1 == 8 + 400 + 4


@pytest.mark.parametrize("suffix", ["sav", "dta", "xlsx"])
@pytest.mark.parametrize("keys", [KEYS[1:3], KEYS[3:5], KEYS[5:7]])
def test_keys_stay_apart_in_a_written_release(tmp_path, keys, suffix):
    frame, path = pd.DataFrame({"key": keys * 5, "sex": "f"}), tmp_path / f"release.{suffix}"
    utility_core.anonymize(frame, quasi_identifiers="sex", k=2).write(path, force=True)
    assert set(read_table(path).labels("key")) == set(keys)


@pytest.mark.parametrize("named", [None, "id"])
def test_an_id_pairs_as_text(named):
    ids = [*KEYS, *(str(10**19 + n) for n in range(600))]
    frame = pd.DataFrame({"id": ids, "x": np.random.default_rng(0).integers(0, 50, len(ids))})
    own = read_original(frame, {"quasi_identifiers": "x", "id_column": named})
    order = np.random.default_rng(1).permutation(len(ids))
    pairing = Release(Table.from_frame(frame.iloc[order].reset_index(drop=True), "r"), own).pairing
    assert pairing.method == "id" and pairing.original_rows.tolist() == order.tolist()


def test_a_releases_own_mark_leaves_many_numbers_numeric():
    def read(cells):
        return Release(Table.from_frame(pd.DataFrame({"x": cells}), "r"), original({"x": MANY})).column("x")

    pooled = read(MANY[:30] + ["_RARE_"] * 30)
    assert pooled.kind == "numeric" and "30 cell(s)" in pooled.warnings[0]
    assert read(["young", "old", "17"] * 20).kind == "categorical"


def test_a_distribution_has_a_bar_for_each_code_that_ten_people_have():
    frame = pd.DataFrame({"pay": MANY + ["N"] * 35 + ["R"] * 5, "sex": ["f", "m"] * 50})
    hidden = frame.assign(pay=frame["pay"].mask(frame.index.isin(range(60, 70)), "*"))
    (release,) = utility_core.compare(frame, hidden, mean="pay").to_dict()["releases"]
    bars = next(column["distribution"] for column in release["columns"] if column["name"] == "pay")
    assert bars["labels"][-2:] == ["N", "(blank)"]
    assert (bars["original"][-2:], bars["release"][-2:]) == ([0.35, 0.05], [0.25, 0.15])
