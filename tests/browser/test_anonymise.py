import pandas as pd
from playwright.sync_api import expect

from tests.anonymization.tables import people


def opened(visit, tmp_path):
    people()[["age", "town", "ill"]].to_csv(tmp_path / "people.csv", index=False)
    visitor = visit()
    visitor.upload("Original", tmp_path / "people.csv")
    visitor.go("Anonymise")
    return visitor


def test_a_release_follows_k_and_is_downloaded_only_while_it_is_current(visit, tmp_path):
    visitor = opened(visit, tmp_path)
    visitor.fill("k", 10)
    visitor.sees("full-domain k=10 for the target")
    expect(visitor.page.locator(".st-key-made-curve")).to_contain_text("AUC")
    shuffled = pd.read_csv(visitor.download("Download the release", tmp_path), dtype=str)
    visitor.page.get_by_text("Keep the original's order").click()
    visitor.settle()
    ordered = pd.read_csv(visitor.download("Download the release", tmp_path), dtype=str)
    assert ordered["ill"].tolist() == people()["ill"].tolist() != shuffled["ill"].tolist()
    assert sorted(shuffled.to_numpy().tolist()) == sorted(ordered.to_numpy().tolist())
    assert ordered[ordered["age"] != "*"].groupby(["age", "town"]).size().min() >= 10

    visitor.page.get_by_text("Set by hand").click()
    visitor.sees("These results are from earlier settings")
    expect(visitor.page.get_by_role("button", name="Download the release")).to_be_disabled()
    visitor.press("Make the release")
    visitor.sees("What would work")


def test_hierarchies_are_uploaded_checked_and_edited(visit, tmp_path):
    visitor = opened(visit, tmp_path)
    visitor.expand("Hierarchies")
    visitor.choose("Hierarchy of", "town")
    lines = "A;West;*\nB;West;*\nC;East;*\nD;East;*\nE;East;*\n"
    (tmp_path / "faulty.csv").write_text(lines + "A;East;*\n")
    visitor.upload("Hierarchy file", tmp_path / "faulty.csv")
    visitor.sees("line 6: 'A' becomes 'East'")
    (tmp_path / "sound.csv").write_text(lines)
    visitor.upload("Hierarchy file", tmp_path / "sound.csv")
    visitor.sees("From sound.csv: 5 values, levels 0 to 2.")

    grid = visitor.page.get_by_test_id("stDataFrame").locator("visible=true").first
    grid.click(position={"x": 70, "y": 52})
    for key in ("ArrowRight", "Enter"):
        visitor.page.wait_for_timeout(400)
        visitor.page.keyboard.press(key)
    visitor.page.locator("#portal textarea").fill("North")
    visitor.page.keyboard.press("Enter")
    visitor.sees("are not in use yet")
    expect(visitor.page.get_by_role("button", name="Make the release")).to_be_disabled()
    visitor.press("Apply the edits")
    visitor.sees("From your edits")
    file = visitor.download("Download the hierarchy", tmp_path)
    assert (file.name, file.read_text()) == ("hierarchy-town.csv", lines.replace("West", "North", 1))
