import pandas as pd
from playwright.sync_api import expect

from tests.anonymization.tables import people


def test_a_sweep_recommends_a_release_and_its_points_open(visit, tmp_path):
    people(600)[["age", "town", "ill"]].to_csv(tmp_path / "people.csv", index=False)
    visitor = visit()
    visitor.upload("Original", tmp_path / "people.csv")
    visitor.go("Trade-off")
    visitor.fill("Values of k", "2,500")
    visitor.sees("Is '2,500' one number or several?")
    expect(visitor.page.get_by_role("button", name="Run the sweep")).to_be_disabled()
    visitor.fill("Values of k", "50, 2,500")
    visitor.press("Run the sweep")
    visitor.fill("AUC gain to keep (%)", 60)
    visitor.sees("The safest release that keeps 60% of the AUC gain")
    visitor.sees("mondrian k=2500 was skipped")
    release = pd.read_csv(visitor.download("Download the release", tmp_path))
    assert release[release["age"] != "*"].groupby(["age", "town"]).size().min() >= 50
    visitor.choose("Privacy axis", "Average risk")
    visitor.sees("Average risk (safer to the right)")

    # Plotly takes clicks on a layer above the points. Mondrian's is drawn last.
    point = visitor.page.locator(".st-key-trade-off .scatterlayer .point").last
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    expect(visitor.page.locator(".st-key-trade-off .hovertext")).to_be_visible()
    point.click(force=True)
    expect(visitor.page.locator("h1").first).to_contain_text("Evaluate")
    visitor.sees("the 60% that you ask for")
    visitor.go("Trade-off")
    visitor.sees("The safest release that keeps 60% of the AUC gain")
    expect(visitor.page.get_by_text("from earlier settings")).to_have_count(0)
    visitor.fill("Values of k", "5")
    visitor.sees("These results are from earlier settings")
    expect(visitor.link("Download the release")).to_have_attribute("disabled", "")
