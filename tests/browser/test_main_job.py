import json
import os

import pytest
from playwright.sync_api import expect

import utility_core
from tests.browser.columns import set_role
from tests.browser.watching import slider, watch
from tests.samples import QI, generalised, people


@pytest.fixture
def rows():
    return 600


@pytest.fixture
def files(tmp_path, rows):
    original = people(rows).rename(columns={"y": "outcome"})
    original.to_csv(tmp_path / "people.csv", index=False)
    generalised(original).to_csv(tmp_path / "bands.csv", index=False)
    return tmp_path / "people.csv", tmp_path / "bands.csv"


def load(visitor, original, *releases):
    visitor.upload("Original table", original)
    visitor.upload("Anonymised releases", *releases)


def test_upload_tune_evaluate_and_see_the_roc_chart(visit, files, tmp_path):
    visitor = visit()
    load(visitor, *files)
    visitor.sees("Paired by position")
    visitor.go("Evaluate")
    visitor.choose("Model", "Random forest")
    slider(visitor, "n_estimators").press("Home")
    visitor.settle()
    expect(visitor.page.locator(".st-key-roc .scatterlayer .js-line")).to_have_count(4)

    config = {"classifiers": {"random_forest": {"params": {"n_estimators": 10}}}}
    expected = utility_core.evaluate(*files, target="outcome", quasi_identifiers=QI, config=config)
    verdict = expected.releases[0].usefulness(model="random_forest").sentence
    visitor.sees(verdict)
    rounding = 1e-14 if "DASHBOARD_PYTHON" in os.environ else 0  # its NumPy may be another than ours
    text = visitor.download("Everything (JSON)", tmp_path).read_text()
    shown = json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=0, abs=rounding))
    assert shown == expected.to_dict()

    visitor.go("Data")
    visitor.go("Evaluate")
    visitor.sees(verdict)
    expect(slider(visitor, "n_estimators")).to_have_attribute("aria-valuetext", "10")


# So many rows that the forest is still growing when even a busy browser has drawn its first trees.
@pytest.mark.parametrize("rows", [10_000])
def test_the_curve_follows_a_slider_and_is_provisional_until_the_forest_has_grown(visit, files, tmp_path):
    visitor = visit()
    load(visitor, *files)
    visitor.go("Evaluate")
    visitor.choose("Model", "Random forest")
    frames = watch(visitor, "roc", lambda: slider(visitor, "n_estimators").press("End"))

    early = [frame for frame in frames if "Provisional: random forest from 10 of 2,000 trees" in frame.marks]
    assert len({frames[0].lines, early[-1].lines, frames[-1].lines}) == 3
    assert all(frame.lines for frame in frames)
    assert {(frame.top, frame.green) for frame in early} == {(frames[0].top, False)}
    assert any(frame.faded and not frame.saveable for frame in early)
    assert (frames[-1].marks, frames[-1].faded, frames[-1].saveable) == ("", False, True)
    config = {"classifiers": {"random_forest": {"params": {"n_estimators": 2000}}}}
    expected = utility_core.evaluate(*files, target="outcome", quasi_identifiers=QI, config=config)
    assert json.loads(visitor.download("Everything (JSON)", tmp_path).read_text()) == expected.to_dict()


def test_bad_input_is_explained_and_nothing_is_lost(visit, files, tmp_path):
    visitor = visit()
    load(visitor, *files)
    (tmp_path / "empty.csv").write_text("")
    visitor.upload("Original table", tmp_path / "empty.csv")
    visitor.sees("'empty.csv' is empty")
    visitor.sees("'people.csv' has 600 rows and 1 release")
    set_role(visitor, list(people()).index("y"), "–")
    visitor.go("Evaluate")
    visitor.sees("Choose the column to predict first")
    visitor.expand("Columns")
    set_role(visitor, list(people()).index("y"), "Target")

    visitor.choose("Model", "Random forest")
    visitor.expand("More parameters")
    visitor.page.get_by_text("Type exact values").click()
    visitor.settle()
    visitor.fill("max_features", "sqr")
    visitor.sees("Did you mean 'sqrt'")
    expect(visitor.page.get_by_role("button", name="Evaluate")).to_be_disabled()
    visitor.press("Reset the settings")
    expect(visitor.page.get_by_text("Did you mean")).to_have_count(0)
    visitor.sees("of the AUC gain over chance")


def test_a_guess_can_be_overruled_on_the_page(visit, files):
    files[0].write_text("a,b,c,d,e,f\n" + files[0].read_text())
    visitor = visit()
    visitor.upload("Original table", files[0])
    visitor.sees("has 601 rows")
    visitor.press("Read it differently")
    visitor.fill("Header row", 2)
    visitor.press("Read again")
    visitor.sees("has 600 rows")


def test_a_configuration_goes_up_and_comes_down(visit, files, tmp_path):
    visitor = visit()
    load(visitor, *files)
    visitor.go("Evaluate")
    settings = {
        "n_folds": 4,
        "feature_cols": ["age"],
        "classifiers": {"random_forest": {"params": {"max_depth": 3}}},
    }
    (tmp_path / "mine.json").write_text(json.dumps(settings))
    visitor.expand("Configuration file")
    visitor.upload("Upload a configuration", tmp_path / "mine.json")
    written = json.loads(visitor.download("Download the configuration", tmp_path).read_text())
    assert (written["n_folds"], written["feature_cols"], written["target"]) == (4, ["age"], "outcome")
    assert written["classifiers"]["random_forest"]["params"]["max_depth"] == 3


def test_users_text_appears_as_typed(visit, tmp_path):
    names = {"y": "[a](b) *class*", "town": "<b>town</b>"}
    people().replace({"c1": "<b>=SUM(A1)</b>", "f": "$x$ <i>"}).rename(columns=names).to_csv(
        tmp_path / "_t_.csv", index=False
    )
    visitor = visit()
    load(visitor, tmp_path / "_t_.csv", tmp_path / "_t_.csv")
    visitor.sees("'_t_.csv' has 600 rows and 1 release. The models will predict '[a](b) *class*'")
    visitor.go("Evaluate")
    visitor.tab("Confusion matrices")
    expect(visitor.page.locator(".st-key-confusion .ytick text").first).to_have_text("<b>=SUM(A1)</b>")
    visitor.go("Who pays")
    visitor.choose("Groups by", "<b>town</b>")
    expect(visitor.page.locator(".st-key-groups")).to_contain_text("$x$ <i>")
