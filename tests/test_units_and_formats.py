"""Neither a column's unit nor the kind of file that holds it changes a result."""

import io

import numpy as np
import pandas as pd
import pytest

import utility_core
from utility_core.tables.formats.read import read_table

ROWS = 200
QI = {"quasi_identifiers": ["x", "age"]}
CONFIG = utility_core.ClassificationConfig(
    n_folds=2, classifiers={"random_forest": {"params": {"n_estimators": 5}}}
)


def people(unit=1.0):
    random = np.random.default_rng(0)
    x, age = random.normal(5, 1, ROWS), random.integers(20, 70, ROWS)
    y = np.where(x + random.normal(size=ROWS) > 5, "a", "b")
    return pd.DataFrame({"x": x * unit, "age": age, "w": x + random.normal(size=ROWS), "y": y})


def statuses(original, release):
    found = utility_core.compare(original, release, mean=["x"], by="y", regress="w", on=["x"], **QI).to_dict()
    return [estimate["status"] for estimate in found["releases"][0]["estimates"]]


@pytest.mark.slow
@pytest.mark.parametrize("unit", [2.0**-50, 2.0**-140, 2.0**200])
def test_the_unit_changes_no_verdict_or_score(unit):
    def results(table):
        tripled = table.assign(x=3 * table["x"])
        classes = utility_core.evaluate(table, tripled, target="y", config=CONFIG, **QI).table()
        numbers = utility_core.evaluate(
            table, table, target="x", quasi_identifiers=["w"], config=CONFIG
        ).table()
        return statuses(table, tripled), [*classes["auc"], *numbers["r2"]]

    (expected, scores), (found, scaled) = results(people()), results(people(unit))
    assert found == expected and found[0] == "shifted"
    assert scaled == pytest.approx(scores, abs=1e-6)


@pytest.mark.slow
def test_dp_keeps_the_size_of_tiny_numbers():
    made = utility_core.anonymize(people(1e-15), method="dp", epsilon=50, **QI)
    assert pd.to_numeric(made.table["x"]).median() * 1e15 == pytest.approx(5, rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("cell", ["1.7976931348623157e308", "1.8e308", "-8.99E+307"])
def test_a_cell_as_large_as_a_number_can_be_counts_as_missing(cell):
    table = people().astype(str)
    table.loc[0, "x"] = cell
    found = utility_core.compare(table, table, mean=["x"], **QI).to_dict()["releases"][0]["estimates"][0]
    assert found["original"]["estimate"] == pytest.approx(people()["x"][1:].mean())
    assert "What anonymising" in utility_core.report(table, table, target="y", config=CONFIG, **QI).html


@pytest.mark.slow
@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
def test_unique_decimals_are_paired_and_scored_alike_in_excel_and_csv(dialect):
    def csv(frame):
        return read_table(frame.to_csv(index=False, **dialect).encode(), name="t.csv")

    def excel(frame):
        frame.to_excel(content := io.BytesIO(), index=False, engine="xlsxwriter")
        return read_table(content.getvalue(), name="t.xlsx")

    original = people()
    bands = [f"{age // 10}0-{age // 10}9" for age in original["age"]]
    release = original.assign(age=bands).sample(frac=1, random_state=0)
    found = []
    for first, second in ((csv, csv), (csv, excel), (excel, csv)):
        result = utility_core.evaluate(first(original), second(release), target="y", config=CONFIG, **QI)
        pairing = result.to_dict()["releases"][0]["pairing"]
        found.append((pairing["method"], pairing["exact"], result.table()["auc"].round(6).tolist()))
    assert found[0][:2] == ("matching", True)
    assert found[1:] == found[:1] * 2
