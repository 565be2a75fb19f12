import pandas as pd

from tests.anonymization.tables import people

QIS = ["age", "sex", "race", "marital-status", "native-country"]


def test_a_release_is_made_downloaded_and_added(visit, tmp_path):
    visitor = visit("anonymise")
    visitor.press("Load the example")
    visitor.fill("k", 10)
    visitor.press("Make the release")
    visitor.sees("every row looks like at least")
    visitor.sees("The choice used other folds")
    shuffled = pd.read_csv(visitor.download("Download the release", tmp_path), dtype=str)
    visitor.page.get_by_text("Keep the original's order").click()
    visitor.settle()
    ordered = pd.read_csv(visitor.download("Download the release", tmp_path), dtype=str)
    assert not shuffled.equals(ordered)
    assert sorted(shuffled.to_numpy().tolist()) == sorted(ordered.to_numpy().tolist())
    assert ordered[ordered["sex"] != "*"].groupby(QIS).size().min() >= 10

    visitor.page.get_by_text("Set by hand").click()
    visitor.sees("These results are from earlier settings")
    visitor.press("Make the release")
    visitor.sees("What would work: a suppression limit of")
    visitor.press("Add to the releases")
    visitor.expand("Measure the original or a loaded release")
    visitor.choose("Table to measure", "full-domain k=10 for the target")
    visitor.press("Measure it")
    visitor.sees("full-domain k=10 for the target. k = ")


def test_hierarchies_are_uploaded_checked_and_edited(visit, tmp_path):
    visitor = visit("anonymise")
    visitor.press("Load the example")
    visitor.expand("Hierarchies")
    visitor.choose("Hierarchy of", "sex")
    (tmp_path / "faulty.csv").write_text("Female;F;*\nMale;M;*\nFemale;M;*\n")
    visitor.upload("Hierarchy file", tmp_path / "faulty.csv")
    visitor.sees("line 3: 'Female' becomes 'M'")
    (tmp_path / "sound.csv").write_text("Female;F;*\nMale;M;*\n")
    for _ in range(2):
        visitor.upload("Hierarchy file", tmp_path / "sound.csv")
        visitor.sees("From sound.csv: 2 values, levels 0 to 2.")

    grid = visitor.page.get_by_test_id("stDataFrame").first
    grid.click(position={"x": 70, "y": 52})
    for key in ("ArrowRight", "Enter"):
        visitor.page.wait_for_timeout(400)
        visitor.page.keyboard.press(key)
    visitor.page.locator("#portal textarea").fill("Woman")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.press("Apply the edits")
    assert visitor.download("Download the hierarchy", tmp_path).read_text() == "Female;Woman;*\nMale;M;*\n"
    visitor.press("Build afresh")
    visitor.sees("From the automatic hierarchy of sex")


def test_an_id_is_warned_of_until_it_is_removed(visit, tmp_path):
    people().to_csv(tmp_path / "people.csv", index=False)
    visitor = visit()
    visitor.upload("Original", tmp_path / "people.csv")
    visitor.go("Anonymise")
    visitor.expand("Columns and their roles")
    visitor.page.locator("[class*='st-key-anonymise-identifiers']").get_by_role(
        "button", name="Clear"
    ).click()
    visitor.settle()
    visitor.choose("Method", "Mondrian")
    visitor.press("Make the release")
    visitor.sees("But an id is still in the table")
    visitor.press("Remove as direct identifiers")
    visitor.choose("Method", "Additive noise")
    visitor.press("Make the release")
    visitor.sees("k says nothing here")
    assert "name" not in pd.read_csv(visitor.download("Download the release", tmp_path))
