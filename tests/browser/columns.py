"""The table of columns is drawn on a canvas, so its cells are reached by keyboard."""

FIELDS = ("Column", "Role", "Type", "Examples", "Distinct", "Missing", "Missing codes")


def press(visitor, key):
    """The grid takes a key in only once it has drawn the last."""
    visitor.page.keyboard.press(key)
    visitor.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def open_cell(visitor, row, field):
    """`row` counts from 0."""
    grid = visitor.page.locator('[class*="st-key-columns-"] .dvn-scroller').last
    grid.scroll_into_view_if_needed()
    for y in (85, 50):  # on a phone, the first click after a change of page may only give it the focus
        grid.click(position={"x": 30, "y": y})
        visitor.settle()
    for key in ["Control+Home"] + ["ArrowDown"] * row + ["ArrowRight"] * FIELDS.index(field) + ["Enter"]:
        press(visitor, key)


def set_role(visitor, row, title, field="Role"):
    open_cell(visitor, row, field)
    visitor.page.get_by_role("option").first.wait_for()
    visitor.page.keyboard.insert_text(title)  # which narrows a list that may be longer than the screen
    visitor.page.get_by_role("option", name=title, exact=True).click()
    visitor.settle()


def set_missing_codes(visitor, row, codes):
    open_cell(visitor, row, "Missing codes")
    visitor.page.locator(".gdg-clip-region textarea").fill(codes)
    visitor.page.keyboard.press("Enter")
    visitor.settle()
