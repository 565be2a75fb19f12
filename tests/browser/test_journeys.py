"""From an empty start to a downloaded release and report, on a laptop and on a phone."""

import html
import re

import numpy as np
import pandas as pd
import pytest

from tests.browser.columns import set_role

PHONE = {"size": (390, 844), "scheme": "dark"}
CUT_OFF = """() => [...document.querySelectorAll('.stMetric *, .figures td, .figures th, .st-key-overview p')]
    .filter(el => el.clientWidth && el.scrollWidth > el.clientWidth + 1).map(el => el.textContent)"""


def take_away(visitor, folder):
    release = pd.read_csv(visitor.download("Download the release", folder), dtype=str, keep_default_na=False)
    report = visitor.download("Download the report", folder).read_text()
    return release, html.unescape(report[report.index('<section id="summary">') :])


def classes(release, columns):
    return release[(release[columns] != "*").any(axis=1)].groupby(columns)


def test_the_example_on_a_phone(visit, example, tmp_path):
    visitor = visit(at=example, **PHONE)
    visitor.sees("Kept: with random forest")
    assert visitor.page.evaluate(CUT_OFF) == []
    visitor.look("example-evaluate")
    visitor.press("Forget my data")
    visitor.press("Forget it all")
    visitor.go("Data")
    visitor.press("Load the example")
    visitor.sees("things to check before publishing")
    visitor.look("example-data")
    visitor.go("Anonymise")
    release, report = take_away(visitor, tmp_path)
    assert classes(release, ["age", "sex", "race", "marital-status", "native-country"]).size().min() >= 5
    assert "Verdict on Mild" in report
    assert "k covers only 'age'" in report


def test_a_survey_with_weights_on_a_phone(visit, shared, tmp_path):
    original = pd.read_csv(shared / "survey/nhanes_adults.csv.gz")[::8]
    original.to_csv(path := tmp_path / "nhanes.csv", index=False)
    visitor = visit(**PHONE)
    visitor.upload("Original table", path)
    set_role(visitor, list(original).index("WTINT2YR"), "Sample weight")
    set_role(visitor, list(original).index("Diabetes"), "Target")
    visitor.sees("Target: 'Diabetes'")
    visitor.look("survey-data")
    visitor.go("Anonymise")
    visitor.press("Open its evaluation")
    visitor.sees("of the AUC gain over chance")
    visitor.look("survey-evaluate")
    visitor.go("Risk")
    visitor.sees("people in the population")
    visitor.look("survey-risk")
    visitor.go("Anonymise")
    release, report = take_away(visitor, tmp_path)
    assert "ID" not in release
    assert release["WTINT2YR"].astype(float).sum() == pytest.approx(original["WTINT2YR"].sum())
    assert "weighted by 'WTINT2YR'" in report


def test_patients_with_repeat_visits(visit, tmp_path):
    random = np.random.default_rng(0)
    patients = pd.DataFrame(
        {
            "patient": [f"P{n}" for n in range(300)],
            "age": random.integers(20, 90, 300),
            "sex": random.choice(["F", "M"], 300),
            "town": random.choice(["East", "West", "North"], 300),
        }
    )
    visits = patients.loc[patients.index.repeat(random.integers(1, 7, 300))]
    visits["outcome"] = np.where(random.random(len(visits)) < visits.age / 110, "admitted", "sent home")
    visits.to_csv(tmp_path / "visits.csv", index=False)

    visitor = visit(size=(1280, 900))
    visitor.upload("Original table", tmp_path / "visits.csv")
    set_role(visitor, 0, "–")
    visitor.go("Anonymise")
    visitor.sees("Do not publish this file as it is")
    visitor.look("patients-stop")
    visitor.go("Data")
    set_role(visitor, 0, "Person key, removed")
    visitor.go("Trade-off")
    visitor.press("Run the sweep")
    visitor.fill("AUC gain to keep (%)", 60)
    visitor.sees("The safest release that keeps 60%")
    visitor.look("patients-trade-off")
    release, report = take_away(visitor, tmp_path)
    assert list(release) == ["age", "sex", "town", "outcome"]
    assert "every person looks like" in report
    assert not re.search(r"[ '>]P17[ '<]", report)
