"""The dashboard's pages without a browser, and workspaces to show in them."""

import secrets
from pathlib import Path

from streamlit.testing.v1 import AppTest

from utility_core import ClassificationConfig
from utility_core.tables.formats.read import read_table
from utility_core.workspace.visitors import VISITORS
from utility_core.workspace.workspace import Workspace

ROOT = Path(__file__).resolve().parents[1]
QUICK = ClassificationConfig(n_folds=3, active_models=["naive_bayes"])


def loaded(original=None, releases=None, config=QUICK, workspace=None, **roles):
    """A workspace with these frames (the releases by name) and roles."""
    workspace = workspace or Workspace()
    workspace.set_config(config)
    if original is not None:
        workspace.set_original(read_table(original, name="people"))
        workspace.set_roles(**roles)
    for name, frame in (releases or {}).items():
        workspace.add_release(read_table(frame, name=name))
    return workspace


def run(workspace, kind, **changes):
    """Change a request, compute it, and give its result."""
    workspace.ask(kind, **changes)
    workspace.start(kind).wait()
    assert kind.slot not in workspace.failures, workspace.failures[kind.slot]
    return workspace.state.current(kind)


class Screen:
    """One visitor. Fill `workspace`, then `show` a page; `app` is Streamlit's AppTest."""

    def __init__(self):
        key = secrets.token_hex(8)
        self.workspace = VISITORS.enter(key)[0]
        self.app = AppTest.from_file(str(ROOT / "tests" / "entry.py"), default_timeout=120)
        self.app.session_state["visitor"] = key

    def show(self, page=None):
        """Draw a page, by its file's name, once every job has ended."""
        if page:
            self.app.session_state["test page"] = page
            self.app._finished_page_script_hash = ""  # or it would stay on the page that it drew last
        for job in list(self.workspace.jobs.values()):
            job.wait()
        self.app.run()
        assert not self.app.exception, self.app.exception
        return self

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click().run()
        return self.show()

    def control(self, kind, key):
        """The widget that `form.control` has drawn for this key, such as a "selectbox"."""
        (widget,) = (own for own in self.app.get(kind) if (own.key or "").rpartition("@")[0] == key)
        return widget

    def downloads(self, label):
        """Whether each download with this in its label is on."""
        return [not link.proto.disabled for link in self.app.get("link_button") if label in link.proto.label]

    @property
    def banners(self):
        """What the page's coloured boxes say."""
        boxes = (box for kind in ("success", "info", "warning", "error") for box in self.app.main.get(kind))
        return [box.value.replace("\\", "").replace("\u2060", "").strip("*") for box in boxes]

    @property
    def text(self):
        """All that the page says, without Markdown's escapes."""
        kinds = ("title", "subheader", "markdown", "caption", "success", "info", "warning", "error")
        said = " ".join(element.value for kind in kinds for element in getattr(self.app, kind))
        return said.replace("\\", "").replace("\u2060", "")
