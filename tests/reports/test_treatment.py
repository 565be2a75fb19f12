import html
import json

import pytest

import utility_core
from tests.ui.test_recipe import BAND, QIS, STAFF, TOP
from utility_core.recipes.recipe import read_recipe

RECIPE = {"steps": [BAND, TOP]}


@pytest.mark.slow
def test_a_report_needs_no_target_and_says_what_was_done_what_it_cost_and_by_which_recipe(run_cli, tmp_path):
    STAFF.to_csv(original := tmp_path / "staff.csv", index=False)
    (recipe := tmp_path / "r.json").write_text(json.dumps(RECIPE))
    made = utility_core.anonymize(original, recipe=recipe, quasi_identifiers=QIS)
    made.write(release := tmp_path / "release.csv")
    flags = "--qi", "age,town", "--recipe", recipe, "--mean", "pay", "--by", "town"
    out = tmp_path / "r.html"
    assert run_cli("report", original, release, *flags, "--out", out)[0] == 0
    for page in (out.read_text(), utility_core.report(original, made, mean="pay", by="town").html):
        page = html.unescape(page.split("<body>")[1])
        assert "'age' was put in bands of 10." in page and read_recipe(RECIPE).digest in page
        assert f"{STAFF.pay.mean():,.0f}" in page and f"{STAFF.pay.clip(upper=50_000).mean():,.0f}" in page
        assert "That changed" not in page and "Not evaluated" in page
