"""A person at the dashboard."""

import os
import re

from playwright.sync_api import expect

from tests.browser.rest import Rest


class Visitor:
    def __init__(self, browser, context=None):
        """`context` is another visitor's, for a second tab of the same browser."""
        self.problems, self.server = [], ""
        self.page = (context or browser.new_context()).new_page()
        self.page.set_default_timeout(120_000)
        self._rest = Rest(self.page)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._on_console)
        self.page.on("request", self._on_request)

    def arrive(self, server, path="", scheme="light", size=(1366, 900)):
        self.server = server
        self._set_screen(size, scheme)
        self.page.goto(f"{server}/{path}")
        self.page.locator("h1").first.wait_for()
        self.settle()
        return self

    def leave(self):
        """The tab can then arrive as someone new, and need not fetch and compile the scripts again."""
        if self.page.url.startswith("http"):
            self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.page.goto("about:blank")
        self.page.context.clear_cookies()
        self.page.context.set_offline(False)

    def _set_screen(self, size, scheme):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(color_scheme=scheme, reduced_motion="reduce")

    def resize(self, size, scheme="light"):
        self._set_screen(size, scheme)
        self.settle()

    def _on_console(self, message):
        # On a deep link, Streamlit's client first looks for its server under the page's own path.
        probing = message.location["url"].endswith(("/_stcore/health", "/_stcore/host-config"))
        if message.type == "error" and not probing:
            self.problems.append(f"{message.text} {message.location['url']}")

    def _on_request(self, request):
        if not request.url.startswith((self.server, "data:", "blob:", "file:")):
            self.problems.append(f"left the machine: {request.url}")

    def settle(self, jobs=True):
        """Wait until the script, and with `jobs` all work, stays at rest. See that nothing was raised."""
        self._rest.wait(jobs)
        assert self.page.get_by_test_id("stException").count() == 0

    def go(self, title, jobs=True):
        link = (
            self.page.locator("a")
            .filter(has_text=re.compile(f"^[a-z_]*\\s*{title}$"))
            .locator("visible=true")
        )
        if self._on_phone:
            self.page.get_by_test_id("stExpandSidebarButton").click()
        elif not link.count():
            self.page.get_by_test_id("stTopNavSection").locator("visible=true").first.click()
        link.first.click()
        expect(self.page.locator("h1").first).to_contain_text(title)
        self.settle(jobs)
        self._close_drawer()

    def _close_drawer(self):
        """On a phone, a page's settings open over it, until a tap beside them."""
        box = self.page.get_by_test_id("stSidebar").bounding_box() if self._on_phone else None
        if box and box["x"] + box["width"] > 1:
            self.page.mouse.click(self.page.viewport_size["width"] - 4, 100)
            expect(self.page.get_by_test_id("stSidebar")).not_to_be_in_viewport(ratio=0.01)

    @property
    def _on_phone(self):
        return self.page.viewport_size["width"] < 768

    def press(self, label, jobs=True):
        self.page.get_by_role("button", name=label).locator("visible=true").first.click()
        self.settle(jobs)
        self._close_drawer()

    def reload(self, jobs=True):
        self.page.reload()
        self.page.locator("h1").first.wait_for()
        self.settle(jobs)

    def tab(self, label):
        self.page.get_by_role("tab", name=label).click()
        self.settle()

    def expand(self, label):
        self.page.locator("summary").filter(has_text=label).first.click()
        self.settle()

    def box(self, label):
        boxes = self.page.locator("input, textarea").locator("visible=true")
        return self.page.get_by_label(label, exact=True).and_(boxes).first

    def fill(self, label, value):
        box = self.box(label)
        box.fill(str(value))
        box.press("Tab")
        self.settle()

    def choose(self, label, option, jobs=True):
        box = self.page.get_by_role("combobox", name=label).locator("visible=true").first
        # A list of options closes when the page scrolls, so scroll first.
        box.scroll_into_view_if_needed()
        self.settle(jobs=False)
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        # A multiselect stays open. Escape would clear a select box that has closed.
        self.settle(jobs)
        if self.page.locator('[role="listbox"]').count():
            self.page.keyboard.press("Escape")
            self.settle(jobs)

    def upload(self, label, *paths, jobs=True):
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label).first
        self._rest.expect_change()
        uploader.locator("input[type=file]").set_input_files([str(path) for path in paths])
        self.settle(jobs)

    def look(self, name):
        """Fail if the page is wider than the screen, and save a picture if SCREENSHOTS names a folder."""
        main = self.page.get_by_test_id("stMain")
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth + 1"), f"{name} scrolls sideways"
        if folder := os.environ.get("SCREENSHOTS"):
            size = self.page.viewport_size
            self.page.set_viewport_size(
                size | {"height": min(main.evaluate("main => main.scrollHeight"), 2200)}
            )
            self.page.wait_for_timeout(800)
            self.page.screenshot(path=f"{folder}/{name}-{size['width']}.png")
            self.page.set_viewport_size(size)

    def link(self, label):
        return self.page.locator("a").filter(has_text=label).locator("visible=true").first

    def download(self, label, folder):
        with self.page.expect_download() as started:
            self.link(label).click()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
