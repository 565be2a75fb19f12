from playwright.sync_api import expect

from utility_core.rules.baskets import ONE
from utility_core.rules.example import example_baskets
from utility_core.rules.read import read_baskets

SECRET = "folic acid, unscented lotion => pregnancy vitamins"


def tick_first_rule(visitor):
    # The grid is a canvas, so its tick box is found by position.
    grid, box = visitor.page.locator(".st-key-rule-picker canvas").first, {"x": 40, "y": 52}
    grid.hover(position=box, force=True)
    visitor.settle()
    grid.click(position=box, force=True)
    visitor.settle()


def test_mine_pick_hide_three_ways_and_read_the_scorecard(visit, tmp_path):
    visitor = visit("rule-hiding")
    visitor.press("Load the example baskets")
    visitor.press("Mine rules")
    visitor.sees("Mining finds 94 frequent itemsets and 39 rules")
    visitor.fill("Find rules", "lotion, folic => pregnancy")
    tick_first_rule(visitor)
    chosen = expect(visitor.page.locator('[class*="st-key-rules-typed"] textarea').first)
    chosen.to_have_value(SECRET)
    visitor.fill("Find rules", "milk")
    chosen.to_have_value(SECRET)
    visitor.press("Hide rules")
    visitor.sees("GIH, CR and CR2 each hid every sensitive rule")
    chart = visitor.page.locator(".st-key-rule-intervals")
    for label in (SECRET, "GIH: hidden", "CR: hidden", "CR2: hidden"):
        expect(chart).to_contain_text(label)
    visitor.sees("gets at least 308 of 616 marked cells wrong")
    path = visitor.download("Baskets sanitised by GIH", tmp_path)
    release = read_baskets(path).baskets
    # 507 baskets hold the rule, and fewer than 2% of 10,000 may be left. Each mark has a decoy.
    assert release.unknown_cells == 2 * (507 - 199)
    assert (release.filled(ONE).cells - example_baskets().cells).sum() == 507 - 199

    visitor.go("Scorecard")
    visitor.press("Score the methods")
    visitor.sees("your requirements. By your weights")
    expect(visitor.page.locator(".st-key-scorecard-growth-rows .scatterlayer .trace")).to_have_count(4)
    visitor.fill("Privacy level, at least (%)", 5)
    visitor.fill("Privacy level, at least (%)", "")
    visitor.sees("your requirements. By your weights")
    visitor.fill("Privacy level, at least (%)", 10)
    visitor.sees("No method meets your requirements")
    visitor.sees("Privacy level 0.0%, below the least that you allow (10.0%)")

    study = visitor.download("Save the study", tmp_path)
    visitor = visit()
    visitor.press("Open a saved study")
    visitor.upload("Study file", study)
    visitor.go("Scorecard")
    visitor.sees("No method meets your requirements")
    assert visitor.page.get_by_text("from earlier settings").count() == 0
    visitor.go("Rule hiding")
    visitor.sees("GIH, CR and CR2 each hid every sensitive rule")
    assert visitor.page.get_by_text("from earlier settings").count() == 0
    visitor.fill("Safety margin (%)", 2)
    visitor.sees("from earlier settings")
    expect(visitor.link("Baskets sanitised by GIH")).to_have_attribute("disabled", "")
    visitor.expand("Baskets: Example shop")
    visitor.upload("Baskets file", path)
    visitor.sees("with 616 unknown cells")
