"""A hospital's and a statistics office's way from a raw file to a release, a recipe and a report."""

import html
import json

import pandas as pd
import pytest

import utility_core
from tests.samples import SECRET
from utility_core.recipes.recipe import read_recipe

pytestmark = pytest.mark.slow


def add(visitor, column, step):
    visitor.choose("Column to treat", column)
    visitor.choose("What to do", step)
    visitor.press("Add the step")


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def release_of(visitor, folder):
    if (stop := visitor.page.get_by_text("I have read the stop")).count():
        stop.click()
        visitor.settle()
    return read(visitor.download("Download the release", folder))


def test_a_hospital_gives_pseudonyms_and_shifts_dates(visit, shared, tmp_path):
    stays = read(shared / "faults" / "histories.csv")
    stays[stays["patient"] < "P3"].to_csv(original := tmp_path / "histories.csv", index=False)
    visitor = visit()
    visitor.upload("Original table", original)
    visitor.go("Anonymise")
    visitor.look("recipe-closed")
    visitor.expand("Recipe")
    add(visitor, "patient", "Replace by pseudonyms")
    visitor.choose("Method", "No method")
    add(visitor, "admitted", "Shift dates")
    visitor.page.locator(".st-key-step-1").get_by_role("combobox").first.click()
    visitor.page.get_by_role("option", name="discharged", exact=True).click()
    visitor.page.keyboard.press("Escape")
    visitor.settle()
    add(visitor, "cost", "Round")
    visitor.box("Secret").fill(SECRET)
    visitor.box("Secret").press("Enter")
    visitor.settle()
    visitor.sees("People found by their quasi-identifiers:")
    visitor.look("recipe-hospital")

    release, recipe = release_of(visitor, tmp_path), visitor.download("Save the recipe", tmp_path)
    assert SECRET not in recipe.read_text()
    again = utility_core.anonymize(original, recipe=recipe, secret=SECRET)
    assert sorted(release["patient"] + release["discharged"]) == sorted(
        again.published.frame["patient"].astype(str) + again.published.frame["discharged"].astype(str)
    )
    assert not set(release["patient"]) & set(read(original)["patient"])
    assert "identifier" not in set(again.findings["code"])
    report = html.unescape(visitor.download("Download the report", tmp_path).read_text())
    (linked,) = (found for found in again.risk.findings if found.code == "linked_records")
    assert linked.sentence in report and read_recipe(recipe).digest in report
    assert all(step.sentence in report for step in again.making.treatments)


def test_an_office_saves_a_recipe_and_opens_it_next_year(visit, shared, tmp_path):
    for year in (2018, 2019):
        census = read(shared / f"census/national{year}.csv.gz")
        census[["AGEP", "SEX", "RAC1P", "PINCP", "OWN_RENT"]][::8].to_csv(
            tmp_path / f"{year}.csv", index=False
        )
    roles = {"quasi_identifiers": ["AGEP", "SEX", "RAC1P"], "column_types": {"RAC1P": "categorical"}}
    (start := tmp_path / "start.json").write_text(
        json.dumps({"roles": roles, "method": {"name": "local-suppression", "k": 3}})
    )

    def arrive(year, recipe, **options):
        visitor = visit(**options)
        visitor.upload("Original table", tmp_path / f"{year}.csv")
        visitor.go("Anonymise", jobs=False)
        visitor.page.locator("summary").filter(has_text="Recipe").click()
        visitor.press("Open a saved recipe", jobs=False)
        visitor.upload("Recipe file", recipe)
        visitor.page.keyboard.press("Escape")
        return visitor

    first = arrive(2018, start)
    add(first, "AGEP", "Put in bands")
    add(first, "PINCP", "Top-code")
    add(first, "RAC1P", "Pool rare categories")
    first.fill("Fewest people", 25)
    first.look("recipe-census")
    earlier, recipe = release_of(first, tmp_path), first.download("Save the recipe", tmp_path)

    second = arrive(2019, recipe, scheme="dark")
    second.sees("Pool rare categories")
    second.look("recipe-replayed")
    later = release_of(second, tmp_path)
    for name in ("AGEP", "RAC1P"):
        assert set(later[name]) == set(earlier[name]) != set(read(tmp_path / "2019.csv")[name])
    report = html.unescape(second.download("Download the report", tmp_path).read_text())
    assert "'AGEP' was put in bands of 5" in report and read_recipe(recipe).digest in report
