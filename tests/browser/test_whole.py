import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from tests.anonymization.tables import people

PAGES = ("Data", "Evaluate", "Anonymise", "Trade-off", "Who pays", "Rule hiding", "Scorecard", "Learn")
RELEASED_HEADERS = {
    "Trade-off": {"Download the table": "Release,k,Suppressed,AUC gain kept,Frontier"},
    "Who pays": {
        "Groups (CSV)": "group,people,small,suppressed,suppressed_low,"
        "brier_input,brier_output,brier_change,brier_low,brier_high,accuracy_change",
        "Columns (CSV)": "column,causes,causes_low,causes_high,returns,returns_low,returns_high",
    },
}
"""Users' programs read these columns by name."""


def said(visitor):
    return visitor.page.get_by_test_id("stAlert").all_inner_texts()


def test_from_two_files_to_a_report_and_a_reopened_study(visit, tmp_path):
    original = people(600)[["age", "town", "ill"]]
    original.to_csv(tmp_path / "people.csv", index=False)
    original.assign(town="*").to_csv(tmp_path / "no-town.csv", index=False)
    visitor, screens = visit(), {}
    visitor.upload("Original table", tmp_path / "people.csv")
    visitor.upload("Anonymised releases", tmp_path / "no-town.csv")
    for page, button, chart in (
        ("Trade-off", "Run the sweep", "trade-off"),
        ("Evaluate", None, "roc"),
        ("Who pays", "Measure the columns", "columns"),
    ):
        visitor.go(page)
        if button:
            visitor.press(button)
        if page == "Trade-off":
            visitor.fill("AUC gain to keep (%)", 60)
            visitor.expand("Every release")
        expect(visitor.page.locator(f"[class*=st-key-{chart}] .main-svg").first).to_be_visible()
        screens[page] = said(visitor)
        for label, header in RELEASED_HEADERS.get(page, {}).items():
            assert set(header.split(",")) <= set(pd.read_csv(visitor.download(label, tmp_path)))
        if page == "Trade-off":
            figures = pd.read_csv(visitor.download("Exact figures (CSV)", tmp_path))
            assert figures["value"].dtype == float
    report, study = (
        visitor.download("Download the report", tmp_path),
        visitor.download("Save the study", tmp_path),
    )

    visitor.page.context.set_offline(True)
    visitor.page.goto(report.as_uri())
    expect(visitor.page.locator("#summary .js-plotly-plot")).to_have_count(2)
    recommended = re.search("AUC gain is '(.+?)':", screens["Trade-off"][0])[1]
    visitor.sees(f"Verdict on {recommended}")

    later = visit()
    later.press("Open a saved study")
    later.upload("Study file", study)
    later.page.keyboard.press("Escape")
    for page, screen in screens.items():
        later.go(page)
        assert said(later) == screen


def test_every_page_opens_empty_and_from_a_version_1_study(visit):
    visitor = visit()
    for page in (*PAGES, "Estimates", "Risk"):
        visitor.go(page)
        assert said(visitor), f"{page} does not say what it lacks"
    visitor.go("Data")
    visitor.press("Open a saved study")
    visitor.upload("Study file", Path(__file__).parents[1] / "fixtures" / "study-v1.ulens")
    visitor.page.keyboard.press("Escape")
    for page in PAGES[1:]:
        visitor.go(page)
        if page == "Anonymise":  # format 1 holds no curve for it
            visitor.expand("Its risk and structural quality")
        expect(visitor.page.locator(".main-svg:visible").first).to_be_visible()
        assert not any("earlier settings" in text for text in said(visitor)), page


def test_the_lessons_follow_their_controls(visit):
    visitor = visit("learn")
    for tab, slider, before, after in (
        ("Hiding in a crowd", "k", "With 12 equivalence classes", "With 1 equivalence class,"),
        ("The ROC curve", "Threshold", "finds 4 of the 5", "finds 0 of the 5"),
        ("Hiding a rule", "Step", "any miner finds the rule", "the rule is hidden"),
    ):
        visitor.tab(tab)
        visitor.sees(before)
        visitor.page.get_by_role("group", name=slider, exact=True).get_by_role("slider").press("End")
        visitor.sees(after)
