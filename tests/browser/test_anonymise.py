import pandas as pd
from playwright.sync_api import expect

from tests.anonymization.tables import people
from tests.browser.columns import press, set_role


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

    # A k that is typed just before the click gives its release, under its name.
    visitor.box("k").fill("40")
    path = visitor.download("Download the release", tmp_path)
    release = pd.read_csv(path, dtype=str)
    assert path.name == "full-domain-k-40-for-the-target.csv"
    assert release[release["age"] != "*"].groupby(["age", "town"]).size().min() >= 40

    visitor.settle()
    visitor.page.get_by_text("Set by hand").click()
    visitor.sees("What would work")
    expect(visitor.link("Download the release")).to_have_attribute("disabled", "")


def test_a_stop_is_on_the_first_screen_and_its_release_is_given_only_when_asked_twice(visit, tmp_path):
    table = people()[["age", "town", "ill"]]
    table.assign(email=[f"p{n}@example.org" for n in range(len(table))]).to_csv(
        tmp_path / "p.csv", index=False
    )
    visitor = visit(size=(1366, 768))
    visitor.upload("Original", tmp_path / "p.csv")
    set_role(visitor, 3, "–")
    visitor.go("Anonymise")
    expect(visitor.page.get_by_text("Do not publish this file as it is")).to_be_in_viewport(ratio=1)
    visitor.look("stop")
    expect(visitor.link("Download the release")).to_have_attribute("disabled", "")
    visitor.page.get_by_text("I have read the stop").click()
    visitor.settle()
    assert "email" in pd.read_csv(visitor.download("Download the release", tmp_path))
    visitor.press("Leave out 'email'")
    assert "email" not in pd.read_csv(visitor.download("Download the release", tmp_path))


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
    visitor.sees("From sound.csv (utf-8): 5 values, levels 0 to 2.")

    grid = visitor.page.get_by_test_id("stDataFrame").locator("visible=true").first
    grid.click(position={"x": 70, "y": 52})
    visitor.settle()
    for key in ("ArrowRight", "Enter"):
        press(visitor, key)
    visitor.page.locator("#portal textarea").fill("North")
    visitor.page.keyboard.press("Enter")
    visitor.sees("are not in use yet")
    expect(visitor.link("Download the release")).to_have_attribute("disabled", "")
    visitor.press("Apply the edits")
    visitor.sees("From your edits")
    file = visitor.download("Download the hierarchy", tmp_path)
    assert (file.name, file.read_text()) == ("hierarchy-town.csv", lines.replace("West", "North", 1))
