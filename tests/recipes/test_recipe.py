"""Recipes from end to end: their files, their releases, and next year's table."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.recipes.test_steps import EXAMPLES, SECRET, STATES, followed, people, step, valued
from utility_core import InputError
from utility_core.api.arguments import read_original
from utility_core.recipes.declared import declared_making
from utility_core.recipes.make import follow
from utility_core.recipes.recipe import read_recipe

FIXTURE = Path(__file__).parents[1] / "fixtures" / "recipe-v1.json"
ROLES = {"quasi_identifiers": ["age", "sex", "job"], "missing": STATES}
STEPS = [
    step("drop", "row", "patient", "note"),
    step("band", "age", width=10, top=80),
    step("pool", "job", min_count=50),
]
RECIPE = {"format_version": 1, "steps": STEPS, "method": {"name": "local-suppression", "k": 3}}
QUICK = {"n_folds": 3, "active_models": ["naive_bayes"]}


def replay(frame, recipe, **roles):
    """Through its file, as next year."""
    recipe = read_recipe(recipe.to_bytes())
    return follow(read_original(frame, {"recipe": recipe, **roles}), recipe, secret=SECRET)


def cells(made):
    return made.table.frame.astype(str)


def test_format_1_is_read_and_written_as_it_was_released():
    recipe = read_recipe(FIXTURE)
    assert recipe.to_bytes() == FIXTURE.read_bytes()
    assert recipe.digest == "6788e8771e2084943be8a7af72365a4fc4c9ada2bd14e845276852a9f4ff795a"
    frame = people()
    out = cells(replay(frame, recipe))
    assert set(out["age"]) <= {"[0, 39]", "[40, 79]", ">=80", "-9", "*", ""}
    assert set(out["job"]) <= {"a", "b", "c", "d", "Other", "N", "*", ""}
    assert not out["patient"].isin(frame["patient"]).any()


def test_the_digest_ignores_layout_and_follows_every_setting():
    plain = read_recipe(RECIPE).digest
    assert read_recipe(json.dumps(RECIPE, indent=3, sort_keys=True).encode("utf-16")).digest == plain
    assert read_recipe(RECIPE | {"method": {"name": "local-suppression", "k": 4}}).digest != plain
    assert read_recipe(RECIPE | {"steps": STEPS[::-1]}).digest != plain


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"steps": [step("bnad", "age")]},
            "step 1 (bnad of 'age'): There is no such step. Did you mean 'band'?",
        ),
        (
            {"steps": [*STEPS, step("round", "incme", to=1)]},
            "step 4 (round of 'incme'): 'p.csv' has no column",
        ),
        ({"steps": [step("round", "job", to=5)]}, "'job' holds categories, and this step needs numbers"),
        ({"steps": [step("round", "age")]}, "(round of 'age'): It lacks 'to'"),
        ({"steps": [step("band", "age", widht=5)]}, "Did you mean 'width'?"),
        ({"steps": [step("band", "age", width=0)]}, "Width cannot be 0. Give a number above 0"),
        ({"steps": [step("band", "age", edges=[5, 1])]}, "edges do not rise"),
        ({"steps": [step("pram", "job", share=10)]}, "Give a share above 0 and at most 1"),
        ({"steps": [step("pool", "job", label="NA")]}, "would be read as missing"),
        ({"steps": [step("swap", "job", within=["job"])]}, "Take it out of 'within'"),
        ({"steps": [*STEPS, step("round", "age", to=5)]}, "already in bands"),
        ({"steps": [*STEPS, step("pram", "note")]}, "An earlier step drops 'note'"),
        ({"steps": [step("shift_dates", "seen")]}, "Name the person key (--person)"),
        ({"steps": [step("drop")]}, "step 1 (drop): It names no column"),
        ({"steps": ["drop"]}, "step 1: It is no step"),
        ({"steps": [step("pram", "job")], "method": {"name": "dp"}}, "would break the guarantee of dp"),
        ({"method": {"name": "mdav", "l": 2}}, "the method: The method mdav has no setting 'l'"),
        ({"method": "mdav"}, "the method: It has no name"),
        ({"roles": {"qi": []}}, "the roles: There is no role 'qi'"),
        ({"hierarchies": {"age": {"level": 0}}}, "'age.level' is not as it was saved"),
        ({"steps": [step("band", "age", whole="false")]}, "Give true or false"),
        ({"format_version": "1"}, "Write the number 1"),
        ({"format_version": 2}, "Upgrade"),
        ({"step": []}, "Did you mean 'steps'?"),
    ],
)
def test_a_bad_recipe_is_named_with_its_remedy_and_nothing_is_written(run_cli, tmp_path, change, said):
    people(300).to_csv(tmp_path / "p.csv", index=False)
    (tmp_path / "r.json").write_text(json.dumps(RECIPE | change))
    files = [
        "--recipe",
        tmp_path / "r.json",
        "--out",
        tmp_path / "o.csv",
        "--save-recipe",
        tmp_path / "s.json",
    ]
    code, _, error = run_cli("anonymize", tmp_path / "p.csv", "--qi", "age,sex", *files)
    assert code == 2
    assert "'r.json'" in error
    assert said in " ".join(error.split())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p.csv", "r.json"]


@pytest.mark.slow
def test_any_json_in_any_place_is_a_recipe_or_an_input_error():
    junk = [None, True, -1, 1e308, 1e-320, "", "x", [], [[]], {}, {"a": 1}, [None], [{"a": 1}]]
    saved, frame = json.loads(FIXTURE.read_text()), people(150)
    saved["steps"] = EXAMPLES

    def places(node):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield node, key
            if isinstance(item, dict) or key == "steps":
                yield from places(item)

    document = json.loads(json.dumps(saved))
    original, refused = read_original(frame, ROLES | {"person": "patient"}), 0
    for node, key in list(places(document)):
        before = node[key]
        for node[key] in junk:
            try:
                recipe = read_recipe(document)
                recipe.completing(original.roles, original.table)
                if "step" in node:
                    follow(original, read_recipe({"steps": [node]}))
            except InputError:
                refused += 1
        node[key] = before
    assert refused > 500


def test_a_key_that_is_given_twice_is_refused():
    with pytest.raises(InputError, match="'columns' twice"):
        read_recipe(b'{"steps": [{"step": "drop", "columns": ["a"], "columns": ["b"]}]}')


@pytest.mark.slow
@pytest.mark.parametrize("method", ["full-domain", "mondrian", "local-suppression", "mdav"])
@pytest.mark.parametrize("name", ["age", "seen"])
def test_a_method_after_bands_gives_whole_bands_and_its_k(method, name):
    frame = people(600)
    frame = frame[valued(frame, name)].reset_index(drop=True)
    band = step("band", "age", width=7, top=84) if name == "age" else step("band", "seen", unit="months")
    roles = {"quasi_identifiers": [name, "sex"], "missing": {}}
    made = followed(frame, band, method={"name": method, "k": 25}, **roles)
    out, column = cells(made), made.release.column(name)
    assert out[out[name] + out["sex"] != "**"].groupby([name, "sex"]).size().min() >= 25
    low, high = column.low[~column.missing], column.high[~column.missing]
    if name == "age":
        assert not (low % 7).any()
        assert ((high[np.isfinite(high)] + 1) % 7 == 0).all()
    else:
        assert pd.to_datetime([*low, *(high + 1)], unit="D").is_month_start.all()
    if method != "mdav":
        true = made.release.original.column(name).row_values()
        assert not ((true < column.low[column.codes]) | (true > column.high[column.codes])).any()


@pytest.mark.parametrize("method", ["cart", "dp"])
def test_a_synthetic_method_after_the_steps_keeps_their_labels(method):
    steps = [
        step("drop", "row", "patient", "note", "seen", "left", "income"),
        STEPS[1],
        step("pool", "job", keep=["a", "b"]),
    ]
    made = followed(people(), *steps, method={"name": method}, **ROLES)
    out = cells(made)
    assert made.table.made_by.kind == "synthetic"
    assert list(out) == ["age", "sex", "job"]
    assert set(out["age"]) - {"-9", "", "*"} == {
        *(f"[{n}, {n + 9}]" for n in range(0, 80, 10)),
        ">=80",
    }
    assert set(out["job"]) <= {"a", "b", "Other", "N", "", "*"}


def test_a_given_hierarchy_still_serves_after_pooling():
    groups = pd.DataFrame([[job, "ab" if job in "ab" else "rest", "*"] for job in "abcdef"])
    method = {"name": "full-domain", "k": 2, "levels": {"job": 1}}
    made = followed(people(), STEPS[2], method=method, quasi_identifiers="job", hierarchies={"job": groups})
    assert {"ab", "rest", "Other"} <= set(cells(made)["job"])


def test_a_saved_recipe_repeats_its_release_and_holds_no_secret_or_rare_label():
    frame = people().replace({"job": {"f": "astronaut"}})
    steps = [step("band", "age", "income"), step("pool", "job", min_count=50), step("pram", "sex")]
    made = followed(
        frame, *steps, step("pseudonymize", "patient"), method={"name": "full-domain", "k": 20}, **ROLES
    )
    again = replay(frame, made.saved)
    assert cells(again).equals(cells(made))
    assert again.saved.digest == made.saved.digest
    assert SECRET not in (text := made.saved.to_bytes().decode())
    assert "astronaut" not in text


def test_next_years_new_values_go_where_they_belong_and_a_broken_promise_is_said():
    saved = followed(people(), step("band", "age"), step("pool", "job", min_count=50)).saved
    later = people(900, seed=1)
    later.loc[:199, "job"], later.loc[0, "age"] = "new", "118"
    made = replay(later, saved)
    assert set(cells(made)["job"][:200]) == {"Other"}
    assert cells(made)["age"][0] == "[115, 119]"
    assert "d" in set(cells(made)["job"])
    assert any("keeps now have fewer than 50" in warning for warning in made.making.warnings)


def test_a_saved_method_keeps_its_bands_masks_and_pools():
    def year(seed, oldest):
        random = np.random.default_rng(seed)
        jobs = [*"ab" * 150, *"cdefghijk", f"only{seed}"]
        return pd.DataFrame(
            {
                "age": random.integers(20, oldest, 2000),
                "zip": [f"AB{n}" for n in random.integers(100, 130 + 10 * seed, 2000)],
                "job": random.choice(jobs, 2000),
            }
        )

    method = {"name": "full-domain", "k": 1, "levels": {"age": 2, "zip": 1, "job": 1}}
    first = followed(year(0, 60), method=method, quasi_identifiers=["age", "zip", "job"])
    assert "only0" not in first.saved.to_bytes().decode()
    later = year(1, 95)
    made = replay(later, first.saved)
    out, before = cells(made), cells(first)
    assert set(before["age"]) < set(out["age"])
    assert out["age"].tolist() == [f"[{age // 4 * 4}, {age // 4 * 4 + 3}]" for age in later["age"]]
    assert (out["zip"] == later["zip"].str[:4] + "*").all()
    assert set(out["job"]) == set(before["job"])
    assert any("outside the recipe's bands" in warning for warning in made.making.warnings)
    fresh = followed(later, method=method, quasi_identifiers=["age", "zip", "job"])
    assert not set(cells(fresh)["age"]) <= set(out["age"])


def test_saved_periods_go_on_into_next_year_and_long_postcodes_are_not_listed():
    def year(number):
        days = pd.date_range(f"{number}-01-01", f"{number}-12-31")
        zips = [f"0{1000 + day % 9}-{number + day}" for day in range(len(days))]
        return pd.DataFrame({"seen": days.strftime("%Y-%m-%d"), "zip": zips})

    method = {"name": "full-domain", "k": 2, "levels": {"seen": 2, "zip": 1}}
    saved = followed(year(2022), method=method, quasi_identifiers=["seen", "zip"]).saved
    assert saved.document["hierarchies"] == {
        "seen": {"level": 2, "months": 3},
        "zip": {"level": 1, "mask": [5, 5]},
    }
    out = cells(replay(year(2023), saved))
    assert out.iloc[100].tolist() == ["[2023-04-01, 2023-06-30]", "01001"]


def test_saved_levels_that_no_longer_give_k_are_refused():
    saved = followed(people(), method={"name": "full-domain", "k": 20}, **ROLES).saved
    with pytest.raises(InputError, match="guarantee no longer holds"):
        replay(people(200, seed=1), saved)


def test_a_recipe_that_lists_rare_values_says_so():
    groups = pd.DataFrame([[job, "ab" if job in "ab" else "rest", "*"] for job in "abcdef"])
    method = {"name": "full-domain", "k": 2, "levels": {"job": 1}}
    made = followed(people(), method=method, quasi_identifiers="job", hierarchies={"job": groups})
    assert "as sensitive as they are" in made.saving_notes[0]
    assert cells(replay(people(), made.saved)).equals(cells(made))


@pytest.fixture(scope="module")
def made():
    frame = people(900).assign(rich=lambda rows: np.where(rows["age"].str.len() > 1, "yes", "no"))
    return frame, utility_core.anonymize(frame, recipe=RECIPE, secret=SECRET, target="rich", **ROLES)


@pytest.mark.slow
def test_the_result_is_an_ordinary_release(made):
    frame, result = made
    document = result.to_dict()
    assert (document["kind"], document["shuffled"]) == ("generalised", True)
    assert document["k"] >= 3
    assert result.removed_columns == ("row", "patient", "note")
    assert [one["column"] for one in document["treatments"]] == ["row", "patient", "note", "age", "job"]
    evaluated = utility_core.evaluate(frame, result, config=QUICK).releases[0]
    assert (evaluated.paired, evaluated.pairing_method) == (True, "position")
    assert utility_core.risk(result).to_dict()["reidentified_share"] == document["reidentified_share"]
    assert utility_core.compare(frame, result, mean="age").to_dict()["releases"][0]["name"] == result.name


def test_the_kind_is_perturbed_only_if_quasi_identifiers_move_at_random():
    def kind(*steps):
        return followed(people(300), *steps, **ROLES).table.made_by.kind

    assert kind(step("round", "age", to=10), step("swap", "income")) == "generalised"
    assert kind(step("pram", "JOB")) == "perturbed"


def test_a_stop_withholds_the_release_and_its_recipe(run_cli, tmp_path):
    people(300).to_csv(tmp_path / "p.csv", index=False)
    (tmp_path / "r.json").write_text(json.dumps({"steps": [step("round", "age", to=2)]}))
    files = [
        "--recipe",
        tmp_path / "r.json",
        "--out",
        tmp_path / "o.csv",
        "--save-recipe",
        tmp_path / "s.json",
    ]
    assert run_cli("anonymize", tmp_path / "p.csv", "--qi", "age,income", *files)[0] == 3
    assert len(list(tmp_path.iterdir())) == 2
    assert run_cli("anonymize", tmp_path / "p.csv", "--qi", "age,income", "--force", *files)[0] == 0
    assert read_recipe(tmp_path / "s.json").roles["quasi_identifiers"] == ("age", "income")


def test_settings_beside_a_recipe_overrule_its_own():
    recipe = read_recipe(RECIPE)
    assert recipe.with_method(None, None, {"k": 9}).method.name == "local-suppression k=9"
    assert recipe.with_method(None, "mdav", {}).method.name == "mdav k=5"
    assert read_recipe({"steps": STEPS}).with_method(None, None, {}).method is None


def test_a_recipe_declares_how_a_loaded_release_was_made(made):
    frame, result = made
    declared = utility_core.risk(result.table, original=frame, recipe=result.recipe).to_dict()
    assert (declared["kind"], declared["k"]) == ("generalised", result.to_dict()["k"])
    assert declared["quasi_identifiers"] == ROLES["quasi_identifiers"]
    said = declared_making(result.release.original, read_recipe(RECIPE)).treatments
    assert [one.sentence for one in said] == [one.sentence for one in result.making.treatments]


@pytest.mark.parametrize(
    ("name", "said"), [("patient", "still has"), ("age", "cannot give"), ("job", "cannot give")]
)
def test_a_release_that_contradicts_its_recipe_is_refused(made, name, said):
    frame, result = made
    with pytest.raises(InputError, match=f"not made by the recipe.*{said}"):
        utility_core.risk(result.table.assign(**{name: frame[name]}), original=frame, recipe=result.recipe)


@pytest.mark.slow
def test_recipes_are_ranked_beside_the_methods(made, tmp_path):
    frame, result = made
    (tmp_path / "office.json").write_text(json.dumps(RECIPE))
    recipes = [tmp_path / "office.json", {"steps": STEPS}, {"steps": STEPS[:2]}]
    swept = utility_core.sweep(frame, methods="mondrian", k=5, recipe=recipes, **ROLES)
    assert [point.name for point in swept.releases] == ["mondrian k=5", "office", "recipe", "recipe (2)"]
    assert swept.release("office").release.source.digest == result.release.source.digest
    assert "office" in [trace.name for trace in swept.figure().data]


@pytest.mark.slow
def test_a_recipe_saved_on_one_census_runs_on_the_next_with_the_same_labels(shared):
    census = shared / "census"
    steps = [step("band", "AGEP", width=5, top=85), step("pool", "RAC1P", min_count=200)]
    roles = {"quasi_identifiers": ["AGEP", "SEX", "RAC1P", "PINCP"], "codebook": census / "codebook.json"}
    method = {"name": "full-domain", "k": 5, "levels": {"PINCP": 3}}
    first = follow(
        read_original(census / "national2018.csv.gz", roles), read_recipe({"steps": steps, "method": method})
    )
    later = replay(census / "national2019.csv.gz", first.saved, codebook=roles["codebook"])
    for name in roles["quasi_identifiers"]:
        assert set(later.table.labels(name)) == set(first.table.labels(name))
    assert later.risk.k >= 5


@pytest.mark.slow
def test_pseudonyms_and_shifted_dates_raise_no_identifier_stop(shared):
    frame = pd.read_csv(shared / "faults" / "histories.csv")
    steps = [
        step("pseudonymize", "patient"),
        step("shift_dates", "admitted", "discharged"),
        step("band", "born", width=20),
        step("band", "admitted", width=6, unit="months"),
        step("drop", "postcode"),
    ]
    result = utility_core.anonymize(
        frame, recipe={"steps": steps}, quasi_identifiers=["born", "sex", "admitted"], person="patient"
    )
    assert "identifier" not in [finding.code for finding in result.risk.stops]
    visits = result.table.astype(str).assign(visit=lambda rows: rows["born"] + rows["sex"] + rows["admitted"])
    histories = visits.groupby("patient")["visit"].agg(lambda seen: tuple(sorted(seen)))
    linked = next(finding for finding in result.risk.findings if finding.code == "linked_records")
    assert linked.people == (~histories.duplicated(keep=False)).sum()
    assert f"{linked.people:,}" in linked.sentence


def test_a_column_that_the_table_has_gained_since_the_recipe_was_saved_is_named():
    def warnings(frame, **roles):
        return [text for text in replay(frame, saved, **roles).making.warnings if "has gained" in text]

    saved, later = followed(people(), step("band", "age")).saved, people(seed=1)
    assert warnings(later) == warnings(later.rename(columns={"note": "NOTE"})) == []
    assert "has gained 'illness' since" in warnings(later.assign(illness="flu"))[0]
    assert warnings(later.assign(illness="flu"), drop="illness") == []


def test_a_step_says_what_may_be_misread_in_a_column_that_has_no_role(tmp_path):
    pay = np.random.default_rng(0).integers(20_000, 90_000, 200)
    frame = pd.DataFrame({"age": range(200), "pay": np.where(pay < 30_000, -9, pay)})
    recipe = {"steps": [step("round", "pay", to=1000)]}
    for result in (
        utility_core.anonymize(frame, recipe=recipe, quasi_identifiers="age"),
        utility_core.describe(frame),
    ):
        assert sum("mark them as missing" in text for text in result.warnings) == 1
    frame.assign(pay=[f"{one / 1000:.3f}" for one in pay]).to_csv(
        path := tmp_path / "pay.csv", sep=";", index=False
    )
    assert any("set the decimal mark" in text for text in utility_core.describe(path).warnings)
    with pytest.raises(InputError, match=r"every number 0.*decimal mark"):
        utility_core.anonymize(path, recipe=recipe, quasi_identifiers="age")


@pytest.mark.parametrize(
    ("stand_in", "rows"),
    [
        ("1900-01-01", 1),
        ("1899-12-30", 40),
        ("1970-01-01", 40),
        ("1111-11-11", 40),
        ("2079-06-06", 5),
        ("2099-12-31", 1),
    ],
)
def test_a_placeholder_date_is_never_shifted_as_it_would_give_the_shift_away(stand_in, rows):
    days = (np.datetime64("2020-01-01") + np.arange(0, 400, 4)).astype(str)
    frame = pd.DataFrame({"who": [f"P{n}" for n in range(100)], "age": range(100), "ended": days})
    frame.loc[: rows - 1, "ended"] = stand_in
    roles = {"recipe": {"steps": [step("shift_dates", "ended")]}, "quasi_identifiers": "age", "person": "who"}
    with pytest.raises(InputError, match=f"'ended' has '{stand_in}'.*Mark it as missing"):
        utility_core.anonymize(frame, **roles)
    out = utility_core.anonymize(frame, **roles, missing={"ended": stand_in}, shuffle=False).table
    assert ((out["ended"] == frame["ended"]) == (frame.index < rows)).all()
    early = frame.assign(ended=["1912-03-04", *days[1:]])  # one person's, and so a real one
    assert "1912-03-04" not in set(utility_core.anonymize(early, **roles).table["ended"])
