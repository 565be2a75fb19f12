"""Each step against plain pandas, on seeded tables."""

import numpy as np
import pandas as pd
import pytest

from utility_core import InputError
from utility_core.api.arguments import read_original
from utility_core.recipes.make import follow
from utility_core.recipes.recipe import read_recipe
from utility_core.recipes.steps import STEPS
from utility_core.recipes.steps.rank_swap_kernel import partners

SECRET = "correct horse battery staple"
STATES = {"age": ["-9"], "income": ["N"], "job": ["N"], "seen": ["N"]}


def people(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    seen = np.datetime64("2023-01-01") + random.integers(0, 700, rows)
    frame = pd.DataFrame(
        {
            "row": np.arange(rows),
            "patient": [f"P{n}" for n in random.integers(0, rows // 3, rows)],
            "age": random.integers(0, 99, rows),
            "sex": random.choice(["f", "m"], rows),
            "job": random.choice(list("abcdef"), rows, p=[0.5, 0.3, 0.15, 0.04, 0.006, 0.004]),
            "income": random.permutation(rows) * 37 + 0.25,
            "seen": seen.astype(str),
            "left": (seen + random.integers(0, 30, rows)).astype(str),
            "note": random.choice(["007", "1.50", "x y", ""], rows),
        }
    ).astype(str)
    for name, (code,) in STATES.items():
        frame.loc[random.random(rows) < 0.1, name] = code
        frame.loc[random.random(rows) < 0.03, name] = ""
    return frame


def followed(frame, *steps, secret=SECRET, method=None, **roles):
    roles = {"quasi_identifiers": ["sex"], "missing": {n: c for n, c in STATES.items() if n in frame}} | roles
    recipe = read_recipe({"steps": list(steps), "method": method})
    return follow(read_original(frame, roles), recipe, secret=secret)


def run(frame, *steps, **options):
    return followed(frame, *steps, **options).table.as_written().astype(str)


def step(key, *columns, **settings):
    return {"step": key, "columns": list(columns), **settings}


def valued(frame, name):
    return ~frame[name].isin(["", *STATES[name]])


EXAMPLES = [
    step("drop", "job"),
    step("band", "age", width=5, top=85),
    step("band", "seen", width=3, unit="months"),
    step("top_code", "income", at=50_000),
    step("bottom_code", "age", at=18),
    step("round", "age", to=10),
    step("pool", "job", min_count=500),
    step("pram", "job", share=0.3),
    step("swap", "job", "age", share=1),
    step("rank_swap", "age", window=0.5),
    step("pseudonymize", "job"),
    step("shift_dates", "seen"),
]


def test_every_step_has_an_example():
    assert {example["step"] for example in EXAMPLES} == set(STEPS)


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["step"])
def test_other_columns_and_missing_states_come_out_cell_for_cell(example):
    frame = people()
    made = followed(frame, example, person="patient")
    out, named = made.table.as_written().astype(str), example["columns"]
    assert out.drop(columns=named, errors="ignore").equals(frame.drop(columns=named))
    assert [one.column for one in made.making.treatments] == named
    for name in named:
        if example["step"] == "drop":
            assert name not in out
            continue
        has = valued(frame, name)
        assert (out[name][~has] == frame[name][~has]).all()
        assert valued(out, name)[has].all()
        assert (out[name] != frame[name]).any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("age", {"width": 5, "top": 85}),
        ("age", {"width": 7, "bottom": 16, "top": 64}),
        ("age", {"edges": [5, 18, 65]}),
        ("age", {}),
        ("income", {"width": 2500.5}),
        ("seen", {"width": 3, "unit": "months"}),
    ],
)
def test_a_band_reads_back_as_a_range_that_holds_its_value(name, settings):
    made = followed(people(), step("band", name, **settings))
    before, after = made.release.original.column(name), made.release.column(name)
    has = ~before.missing[before.codes]
    start, stop = (ends[after.codes][has] for ends in after.spans(before.distinct))
    rank = before.rank[before.codes][has]
    assert after.kind == before.kind
    assert ((start <= rank) & (rank < stop)).all()
    assert (stop - start)[np.unique(after.codes[has], return_index=True)[1]].sum() == len(before.distinct)


def test_bands_limits_and_halves_by_hand():
    frame = pd.DataFrame({"sex": list("fmfmfm"), "x": ["-15", "0.3", "4.99", "15", "85", "250.0"]})
    roles = {"column_types": {"x": "numeric"}}

    def cells(*steps):
        return run(frame, *steps, **roles)["x"].tolist()

    assert cells(step("band", "x", width=5, top=85)) == (
        ["[-15, -10)", "[0, 5)", "[0, 5)", "[15, 20)", ">=85", ">=85"]
    )
    assert cells(step("band", "x", width=0.1))[1] == "[0.3, 0.4)"
    assert cells(step("top_code", "x", at=85)) == ["-15", "0.3", "4.99", "15", "85", "85"]
    assert cells(step("top_code", "x", at=250))[-1] == "250"
    assert cells(step("bottom_code", "x", at=1)) == ["1", "1", "4.99", "15", "85", "250.0"]
    assert cells(step("round", "x", to=10)) == ["-20", "0", "0", "20", "90", "250"]


def test_decimal_commas_stay_decimal_commas():
    frame = pd.DataFrame({"sex": list("fmfm"), "x": ["1,25", "7,5", "1200,75", "3,1"]})
    out = run(frame, step("top_code", "x", at=99.5), step("round", "x", to=0.5))
    assert out["x"].tolist() == ["1,5", "7,5", "99,5", "3"]


def test_a_cell_that_cannot_be_read_does_not_pass_untreated():
    frame = people()
    frame.loc[0, "income"], frame.loc[0, "left"] = "25O000", "2024-13-45"
    made = followed(frame, step("top_code", "income", at=9), step("shift_dates", "left"), person="patient")
    assert made.table.frame.loc[0, ["income", "left"]].tolist() == ["*", "*"]
    assert sum("were suppressed" in warning for warning in made.making.warnings) == 2


def test_pool_joins_exactly_the_rare_categories():
    frame = people()
    counts = frame["job"][valued(frame, "job")].value_counts()
    limit = int(counts["d"])
    expected = frame["job"].where(~frame["job"].isin(counts.index[counts < limit]), "Rest")
    assert run(frame, step("pool", "job", min_count=limit, label="Rest"))["job"].equals(expected)
    assert set(expected) == {"a", "b", "c", "d", "Rest", "N", ""}


def test_pool_counts_people_where_they_have_several_rows():
    frame = pd.DataFrame({"sex": "f", "who": list("aaaabcde"), "ward": list("xxxxyyyy")})
    out = run(frame, step("pool", "ward", min_count=3), person="who")
    assert out["ward"].tolist() == ["Other"] * 4 + ["y"] * 4


@pytest.mark.slow
def test_pram_keeps_expected_counts_and_changes_the_stated_share():
    frame, draws = people(), 40
    has = valued(frame, "job")
    original = read_original(frame, {"quasi_identifiers": "sex", "missing": STATES})
    recipe = read_recipe({"steps": [step("pram", "job", share=0.4)]})
    outs = [
        follow(original, recipe, secret=f"{SECRET}{n}").table.frame["job"].astype(str)[has]
        for n in range(draws)
    ]
    counts = frame["job"][has].value_counts()
    mean = pd.concat(outs).value_counts() / draws
    assert ((mean - counts).abs() < 4 * np.sqrt(counts / draws)).all()
    assert np.mean([(out != frame["job"][has]).mean() for out in outs]) == pytest.approx(0.4, abs=0.006)


def test_pram_names_the_largest_share_that_keeps_the_counts():
    frame = pd.DataFrame({"sex": "f", "ill": ["no"] * 950 + ["yes"] * 50})
    with pytest.raises(InputError, match=r"step 1 \(pram of 'ill'\).*at most 0\.(1|099)"):
        run(frame, step("pram", "ill", share=0.2))
    assert (run(frame, step("pram", "ill", share=0.1))["ill"][950:] == "no").all()


@pytest.mark.parametrize("seed", range(3))
def test_a_swap_exchanges_pairs_within_strata_and_moves_its_columns_together(seed):
    frame = people(seed=seed)
    out = run(frame, step("swap", "row", "left", share=0.3, within=["sex", "job"]))
    source = out["row"].astype(int).to_numpy()
    assert (source[source] == np.arange(len(frame))).all()
    assert (frame["left"].to_numpy()[source] == out["left"]).all()
    assert (frame[["sex", "job"]].to_numpy()[source] == frame[["sex", "job"]].to_numpy()).all()
    assert abs((source != np.arange(len(frame))).sum() - 0.3 * len(frame)) <= 2


def test_the_same_swap_twice_does_not_undo_itself():
    frame = people()
    assert (run(frame, *[step("swap", "row", share=1)] * 2)["row"] != frame["row"]).mean() > 0.99


@pytest.mark.parametrize("window", [0.001, 0.05, 1])
def test_a_rank_moves_no_further_than_its_window(window):
    frame = people()
    has = valued(frame, "income")
    before = frame["income"][has].astype(float)
    after = run(frame, step("rank_swap", "income", window=window))["income"][has].astype(float)
    moved = (after.rank() - before.rank()).abs()
    assert sorted(after) == sorted(before)
    assert 0.9 * int(window * has.sum()) <= moved.max() <= window * has.sum()
    assert (moved > 0).mean() > 0.99


def test_ranks_are_paired_as_by_searching_the_window():
    random = np.random.default_rng(0)
    for size, reach in random.integers(1, 30, (300, 2)):
        partner = partners(reach, random.random(size))
        ranks = np.arange(size)
        assert (partner[partner] == ranks).all()
        assert np.abs(partner - ranks).max() <= reach
        for alone in np.flatnonzero(partner == ranks):  # only if all above it were already taken
            assert (partner[alone + 1 : alone + reach + 1] < alone).all()


LINKED = step("pseudonymize", "patient"), step("shift_dates", "seen", "left", max_days=20)


def shifts(frame, out, name="left"):
    return (pd.to_datetime(out[name], errors="coerce") - pd.to_datetime(frame[name], errors="coerce")).dt.days


@pytest.mark.parametrize("secret", [SECRET, None])
def test_a_shift_keeps_a_persons_intervals_and_a_pseudonym_their_rows(secret):
    frame = people()
    out = run(frame, *LINKED, secret=secret)
    has = valued(frame, "seen")
    assert (shifts(frame, out)[has] == shifts(frame[has], out[has], "seen")).all()
    assert (shifts(frame, out).groupby(frame["patient"]).nunique() == 1).all()
    assert set(shifts(frame, out)) == set(range(-20, 21)) - {0}
    assert (pd.factorize(out["patient"])[0] == pd.factorize(frame["patient"])[0]).all()
    assert not out["patient"].isin(frame["patient"]).any()


@pytest.mark.slow
def test_pseudonyms_and_shifts_are_the_same_next_year_under_the_same_secret_alone():
    def by_person(frame, secret):
        out = run(frame, *LINKED, secret=secret)
        return out[["patient"]].assign(days=shifts(frame, out)).groupby(frame["patient"]).first()

    now, later = by_person(people(), SECRET), by_person(people(900, seed=1), SECRET)
    both = now.index.intersection(later.index)
    assert len(both) > 200
    assert now.loc[both].equals(later.loc[both])
    for first, second in [(SECRET, SECRET + "!"), (None, None)]:
        assert (by_person(people(), first)["patient"] != by_person(people(), second)["patient"]).all()


def test_a_pseudonym_never_changes_between_versions():
    """Files of different years are joined on it. The value is worked out here from the docs' definition."""
    import hashlib

    key = hashlib.sha256(f'["{SECRET}", "pseudonym"]'.encode()).digest()
    expected = "p" + hashlib.blake2b(b"170", key=key, digest_size=8).hexdigest()
    frame = pd.DataFrame({"sex": list("fmf"), "id": ["170", "170.0", "0170"]})
    out = run(frame, step("pseudonymize", "id"))["id"]
    assert (out == expected).tolist() == [True, True, False]


def test_without_a_secret_the_release_says_that_it_cannot_be_linked():
    assert any("No secret" in text for text in followed(people(), *LINKED, secret=None).making.warnings)
    assert not any("No secret" in text for text in followed(people(), *LINKED).making.warnings)


def test_a_key_of_several_columns_and_rows_without_one():
    frame = people().assign(
        home=lambda rows: rows["patient"].str[:2], line=lambda rows: rows["patient"].str[2:]
    )
    frame.loc[:199, ["home", "line"]] = ""
    days = shifts(frame, run(frame, LINKED[1], step("drop", "home"), person=["home", "line"]))
    assert (days[200:].groupby(frame["patient"]).nunique() == 1).all()
    assert days[:200].nunique() > 30


@pytest.mark.slow
@pytest.mark.parametrize("key", STEPS)
def test_a_suggested_step_runs_on_every_column_that_it_suits(key):
    original = read_original(
        people(), {"quasi_identifiers": ["sex", "age"], "missing": STATES, "person": "patient"}
    )
    suited = [
        column
        for column in map(original.column, ["age", "job", "income", "seen"])
        if STEPS[key].suits(column)
    ]
    assert suited
    for column in suited:
        recipe = read_recipe({"steps": [STEPS[key].suggested(column).settings]})
        assert f"'{column.name}'" in follow(original, recipe).making.treatments[0].sentence
