"""Work survives the browser, and goes when it should."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import serving
from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, open_study

PEOPLE = people(400)


@pytest.fixture
def files(tmp_path):
    PEOPLE.to_csv(tmp_path / "people.csv", index=False)
    generalised(PEOPLE).to_csv(tmp_path / "bands.csv", index=False)
    config = {"target": "y", "feature_cols": QI, "n_folds": 3, "active_models": ["naive_bayes"]}
    (tmp_path / "quick.json").write_text(json.dumps(config))
    # About an hour's work, so that the job cannot end by itself before a test has cancelled it.
    forest = {"random_forest": {"params": {"n_estimators": 5_000_000}}}
    models = ["naive_bayes", "random_forest"]
    endless = config | {"active_models": models, "classifiers": forest, "n_folds": 50}
    (tmp_path / "endless.json").write_text(json.dumps(endless))
    return tmp_path


def load(visitor, files, config="quick.json"):
    visitor.upload("Original table", files / "people.csv")
    visitor.upload("Anonymised releases", files / "bands.csv")
    visitor.go("Evaluate")
    visitor.expand("Configuration file")
    visitor.upload("Upload a configuration", files / config, jobs=config == "quick.json")
    visitor.sees("were applied")


def test_work_survives_a_reload_and_shows_in_a_second_tab_but_in_no_other_browser(visit, files):
    first = visit()
    load(first, files)
    first.sees("of the AUC gain over chance")
    first.reload()
    first.sees("of the AUC gain over chance")
    assert first.page.url == f"{first.server}/evaluate"
    assert "utility_lens" not in first.page.evaluate("document.cookie")

    second = visit("evaluate", context=first.page.context)
    second.fill("AUC gain to keep (%)", 12)
    first.sees("the 12% that you ask for")
    visit("evaluate").sees("No table is loaded yet")

    # A value that is typed without Enter is in the file all the same.
    first.page.bring_to_front()
    first.expand("Configuration file")
    first.box("AUC gain to keep (%)").fill("34")
    assert json.loads(first.download("Download the configuration", files).read_text())["tolerance"] == 0.34
    assert open_study(first.download("Save the study", files)).config.tolerance == 0.34

    first.press("Forget my data")
    first.press("Forget it all")
    second.sees("No table is loaded yet")


# While `held` is a list, what the page sends waits in it.
HOLD = """() => {
    const send = WebSocket.prototype.send;
    window.held = [];
    WebSocket.prototype.send = function (message) {
        const copy = message.slice(), deliver = () => send.call(this, copy);
        window.held ? window.held.push(deliver) : deliver();
    };
}"""


def test_a_message_that_was_long_on_its_way_does_not_undo_a_newer_setting(visit, files):
    slow = visit()
    load(slow, files)
    slow.expand("Cross-validation")
    slow.page.evaluate(HOLD)
    slow.page.wait_for_function("held.length >= 4")

    other = visit("evaluate", context=slow.page.context)
    other.expand("Cross-validation")
    other.fill("Folds", 7)
    other.fill("Seed", 5)
    slow.page.bring_to_front()
    slow.page.evaluate("held.shift()()")  # a look for news, which brings the new settings
    expect(slow.box("Folds")).to_have_value("7")
    for _ in range(3):
        slow.settle()
        slow.page.evaluate("held.shift()()")  # others, sent while the page still showed the old ones
    slow.settle()
    other.expand("Configuration file")
    config = json.loads(other.download("Download the configuration", files).read_text())
    assert (config["n_folds"], config["random_state"]) == (7, 5)


def test_a_hidden_number_keeps_its_value_and_a_forgotten_one_does_not_come_back_from_the_screen(visit, files):
    visitor = visit()
    load(visitor, files)
    visitor.expand("Columns")
    visitor.fill("Population", 9000)
    for _ in range(2):
        visitor.expand("Columns")
    assert visitor.box("Population").input_value() == "9000"

    visitor.expand("Cross-validation")
    visitor.fill("Folds", 7)
    visitor.press("Forget my data")
    visitor.press("Forget it all")
    if not visitor.box("Folds").count():
        visitor.expand("Cross-validation")
    expect(visitor.box("Folds")).to_have_value(str(ClassificationConfig().n_folds))


def test_a_job_goes_on_across_pages_and_a_reload_and_stops_on_cancel(visit, files):
    visitor = visit()
    load(visitor, files, "endless.json")
    visitor.sees("The evaluation: Random forest")
    visitor.go("Data", jobs=False)
    visitor.reload(jobs=False)
    visitor.sees("The evaluation: Random forest")

    other = visit()
    load(other, files)
    other.sees("of the AUC gain over chance")

    visitor.press("Cancel")
    visitor.go("Evaluate")
    visitor.sees("Cannot tell")
    report = visitor.download("Download the report", files).read_text()
    assert "the run was stopped before random forest finished" in report
    assert "the best model on the original" not in report


def test_an_idle_visit_is_forgotten_though_its_tab_is_open(visit, files):
    with serving(files, "--idle-minutes", "0.15") as address:
        visitor = visit(at=address)
        visitor.upload("Original table", files / "people.csv")
        visitor.sees("idle for 0.15 minutes")
        visitor.sees("Your data was forgotten")
        expect(visitor.link("Save the study")).to_have_count(0)
        visitor.leave()
