"""Risk, Estimates, Anonymise and Trade-off give their picture and their sentence on the first screen."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser.watching import slider, watch

PICTURES = {
    "Risk": ("people-before", "people-after"),
    "Estimates": ("forest", "tally"),
    "Anonymise": ("steps", "made-curve"),
    "Trade-off": ("trade-off",),
}
LAPTOP, PROJECTOR, PHONE = (1366, 768), (1920, 1080), (390, 844)
_CUT_OFF = """chart => {
    const frame = chart.getBoundingClientRect();
    return [...chart.querySelectorAll(".annotation-text, .bartext, .legendtext")]
        .filter(text => {
            const box = text.getBoundingClientRect();
            return box.left < frame.left - 2 || box.right > frame.right + 2;
        })
        .map(text => text.textContent);
}"""


def check_first_screen(visitor, title):
    page, size = visitor.page, visitor.page.viewport_size
    charts = [page.locator(f".st-key-{key} .js-plotly-plot") for key in PICTURES[title]]
    banner = page.get_by_test_id("stMain").get_by_test_id("stAlert")
    for chart in charts:
        expect(chart).to_be_visible()
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/first-{title}-{size['width']}.png")
    expect(banner).to_have_count(1)
    expect(banner).to_be_in_viewport()
    for part in (*charts, banner):
        box = part.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= size["width"], title
        assert size["width"] < 768 or 0 <= box["y"] <= box["y"] + box["height"] <= size["height"], title
    for chart in charts:
        drawn, frame = chart.locator(".main-svg").first.bounding_box(), chart.bounding_box()
        assert drawn["width"] <= frame["width"] + 1, title
        assert drawn["height"] <= frame["height"] + 1, title
    assert [text for chart in charts for text in chart.evaluate(_CUT_OFF)] == []


@pytest.mark.slow
def test_each_page_answers_by_itself_on_the_first_screen_of_any_size(visit, example):
    visitor = visit("risk", at=example, size=LAPTOP)
    for title in PICTURES:
        visitor.go(title)
        for size in (PROJECTOR, LAPTOP):
            visitor.resize(size)
            check_first_screen(visitor, title)

    visitor.go("Anonymise")
    dial = slider(visitor, "Slide k")
    visitor.sees("A step to k = 10")
    track = visitor.page.get_by_role("group", name="Slide k", exact=True)
    place = track.bounding_box()
    frames = watch(visitor, "steps", lambda: dial.press("ArrowRight"))
    visitor.sees("A step to k = 20")
    assert len({frame.top for frame in frames}) == 1 and track.bounding_box() == place
    assert all(frame.lines for frame in frames)
    expect(dial).to_be_focused()

    visitor.resize(PHONE, "dark")
    visitor.reload()
    for title in PICTURES:
        visitor.go(title)
        check_first_screen(visitor, title)
        visitor.look(title)
