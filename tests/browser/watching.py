"""Watch a chart frame by frame, from inside the page."""

from dataclasses import dataclass

_WATCH = """key => {
    const frames = window.watched = [], start = {};
    for (const event of ["keydown", "pointerup"])
        addEventListener(event, () => start.at ??= performance.now(), {capture: true, once: true});
    const look = () => {
        const all = own => [...document.querySelectorAll(own)], chart = all(`.st-key-${key}`)[0];
        const paths = all(`.st-key-${key} :is(.js-line, .barlayer .point path)`);
        frames.push({
            seconds: start.at ? (performance.now() - start.at) / 1000 : 0,
            lines: paths.map(path => path.getAttribute("d")).join(),
            top: chart && Math.round(chart.getBoundingClientRect().top),
            marks: all(".stMarkdownBadge").map(badge => badge.textContent).join(),
            green: all('[data-testid="stAlertContentSuccess"]').length > 0,
            faded: all(".st-key-earlier-scores").some(own => getComputedStyle(own).opacity < 1),
            saveable: all(`.st-key-${key} .modebar`).some(own => own.checkVisibility()),
            running: document.querySelector(".stApp").dataset.testScriptState != "notRunning",
        });
        if (window.watched === frames) requestAnimationFrame(look);
    };
    look();
}"""


@dataclass(frozen=True)
class Frame:
    seconds: float
    """Since the first key press or click."""
    lines: str
    top: int | None
    marks: str
    green: bool
    faded: bool
    saveable: bool
    running: bool


def watch(visitor, chart, act):
    """The frames from before `act` until all work has ended."""
    visitor.page.evaluate(_WATCH, chart)
    act()
    visitor.settle()
    frames = visitor.page.evaluate("() => { const own = watched; watched = null; return own }")
    return [Frame(**frame) for frame in frames]


def slider(visitor, label):
    return visitor.page.get_by_role("group", name=label, exact=True).get_by_role("slider")
