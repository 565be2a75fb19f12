"""The example's answer is on the first screen, and stays where it is."""

import re

from playwright.sync_api import expect

from tests.browser.watching import slider

PARTS = (
    ".st-key-overview",
    ".st-key-roc .main-svg",
    ".st-key-earlier-scores table",
    ".st-key-verdict .stAlert",
    ".st-key-threshold-controls",
    ".matrices",
)
_TRACK = """parts => {
    const places = window.places = new Set();
    const look = () => {
        const tops = parts.map(part => document.querySelector(part)?.getBoundingClientRect().top);
        places.add(tops.map(Math.round).join());
        if (window.places === places) requestAnimationFrame(look);
    };
    look();
}"""


def arrive(visit, example, **options):
    visitor = visit(at=example, **options)
    expect(visitor.page.locator(".st-key-overview-2-0")).to_contain_text("hold")
    visitor.settle()
    return visitor


def test_the_example_opens_on_its_answer_with_no_click_and_no_scrolling(visit, example):
    visitor = arrive(visit, example, size=(1366, 768))
    page = visitor.page
    assert page.url == f"{example}/evaluate"
    sliders = page.get_by_test_id("stSidebar").get_by_test_id("stSlider").all()
    assert len(sliders) == 4
    for size, scheme in (((1366, 768), "light"), ((1920, 1080), "dark")):
        visitor.resize(size, scheme)
        for part in (*(page.locator(name).first for name in PARTS), *sliders):
            expect(part).to_be_in_viewport(ratio=0.999, timeout=20_000)
        visitor.look(f"first-screen-{scheme}")
    scores = page.locator(".st-key-earlier-scores").inner_text()
    assert re.search(r"Accuracy\s+AUC\s+Brier score\s+Baseline.+Input.+Output", scores, re.S)
    expect(page.get_by_test_id("stAlert")).to_have_count(1)
    visitor.sees("with random forest, the best model on the original")
    visitor.go("Data")
    visitor.reload()
    expect(page.locator("h1").first).to_have_text("Data")


def test_nothing_moves_while_a_slider_does_and_the_keyboard_reaches_the_other_pages(visit, example):
    visitor = arrive(visit, example, size=(1366, 768))
    page = visitor.page
    visitor.choose("Model", "Naive Bayes")
    visitor.press("Pin")
    before = [page.locator(part).inner_text() for part in (".st-key-verdict", ".matrices")]
    page.evaluate(_TRACK, PARTS)
    for name, key in (("n_bins", "Home"), ("Threshold", "PageDown")):
        slider(visitor, name).press(key)
        visitor.settle()
    assert len(page.evaluate("() => { const seen = [...places]; places = null; return seen }")) == 1
    assert not {page.locator(part).inner_text() for part in (".st-key-verdict", ".matrices")} & {*before}
    visitor.sees("with naive Bayes")

    name = page.locator(".st-key-overview-0-1").inner_text().split("\n")[-1].split(maxsplit=1)[-1]
    page.locator(".st-key-overview-2-1 button").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1").first).to_have_text("Risk")
    expect(page.get_by_role("combobox").first).to_have_value(re.compile(re.escape(name)), timeout=20_000)
