import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.fidelity.tables import banded, shuffled, survey


def test_a_shuffled_column_is_found_and_a_chosen_estimate_downloaded(visit, tmp_path):
    people = survey()
    people.to_csv(tmp_path / "people.csv", index=False)
    release = people.assign(age=banded(people.age), sex="*", bmi=shuffled(people.bmi))
    release.to_csv(tmp_path / "release.csv", index=False)
    visitor = visit()
    visitor.upload("Original table", tmp_path / "people.csv")
    visitor.upload("Anonymised releases", tmp_path / "release.csv")

    visitor.go("Estimates")
    visitor.sees("it gives up 'sex'")
    visitor.expand("What changed")
    visitor.sees("shuffled")
    # The estimates, the distributions of sex and age, and the associations.
    expect(visitor.page.locator('[class*="st-key-compare-"] .js-plotly-plot')).to_have_count(4)

    visitor.expand("Choose the estimates")
    visitor.choose("Means of", "pressure")
    visitor.choose("By group", "sex")
    visitor.reload()
    visitor.sees("Of 4 estimates, 3 can no longer be had and 1 holds.")
    table = pd.read_csv(visitor.download("Estimates (CSV)", tmp_path))
    assert table.original[1] == pytest.approx(people.pressure[people.sex == "F"].mean())
    assert table.status.tolist() == ["holds", *["unavailable"] * 3]
