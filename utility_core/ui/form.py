"""Controls whose value lives in the workspace, so that it survives a reload and shows in every tab.

A control shows the value that it is given, and hands a change to a function before the page is drawn again.
If that function raises `InputError`, the control keeps what was typed and shows why it cannot be used.
"""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from utility_core.errors import InputError, Message
from utility_core.ui import on_screen, state
from utility_core.ui.server import DATA_LET_GO
from utility_core.ui.widgets import show_error
from utility_core.workspace.state import AnyRequest

T = TypeVar("T")
Widget = Callable[..., Any]


@dataclass
class _Draft:
    typed: Any
    instead_of: Any
    error: Message
    drawn: bool = True


def _drafts() -> dict[str, _Draft]:
    return st.session_state.setdefault("drafts", {})


def problems() -> list[Message]:
    """Why the values that some of this page's controls show are not in use."""
    return [draft.error for draft in _drafts().values()]


def drop_drafts() -> None:
    _drafts().clear()


def start_page(name: str) -> None:
    """Drop the widgets of another page, and the drafts of controls that are no longer on the screen."""
    moved = st.session_state.get("page") != name
    st.session_state["page"] = name
    if moved:
        on_screen.drop_widgets()
    on_screen.start_page()
    st.session_state["drafts"] = {key: draft for key, draft in _drafts().items() if draft.drawn and not moved}
    for draft in _drafts().values():
        draft.drawn = False


def control(
    widget: Widget,
    label: str,
    shown: T,
    apply: Callable[[Any], None],
    *,
    key: str,
    titles: Mapping[Any, str] | None = None,
    **options: Any,
) -> T:
    """Draw any input widget with the value `shown`, which is returned. `apply` takes a changed value.

    Pass `value=None` for a number that may be left empty, and `titles` for options with their titles.
    """

    def attempt(typed: Any) -> None:
        _drafts().pop(key, None)
        try:
            apply(typed)
        except InputError as error:
            _drafts()[key] = _Draft(typed, shown, error.message)

    if (draft := _drafts().pop(key, None)) and draft.instead_of == shown:
        attempt(draft.typed)  # a change to another control may have made it valid
        if key not in _drafts():
            st.rerun()
    draft = _drafts().get(key)
    wanted = draft.typed if draft else shown
    # The value is the widget's default, unless that would stop it being emptied.
    options |= on_screen.bind(key, wanted, titles or {}, attempt, has_default="value" not in options)
    if titles is not None:
        options |= {"options": list(titles), "format_func": titles.get}
    options = _as_default(widget, wanted, options.get("options", ())) | options
    widget(label, **options)
    if draft:
        show_error(draft.error)
    return shown


def _as_default(widget: Widget, value: Any, choices: Sequence[Any]) -> dict[str, Any]:
    takes = inspect.signature(widget).parameters
    if "index" in takes:
        return {"index": list(choices).index(value) if value in choices else None}
    return {"default" if "default" in takes else "value": value}


def percent(
    label: str, share: float | None, apply: Callable[[Any], None], *, key: str, **options: Any
) -> None:
    """A share, shown in percent. `min_value`, `max_value` and `step` are in percent."""
    defaults: dict[str, Any] = {"step": 1.0, "format": "%g"}
    control(
        st.number_input,
        f"{label} (%)",
        None if share is None else round(100.0 * share, 9),
        lambda typed: apply(None if typed is None else round(typed / 100, 11)),
        key=key,
        **defaults | options,
    )


def choice(
    label: str,
    chosen: Any,
    titles: Mapping[T, str],
    apply: Callable[[Any], None],
    *,
    key: str,
    widget: Widget = st.selectbox,
    **options: Any,
) -> T:
    """One of `titles`' keys: `chosen` if it is among them, or else the first."""
    shown = chosen if chosen in titles else next(iter(titles))
    return control(widget, label, shown, apply, key=key, titles=titles, **options)


def choices(
    label: str,
    chosen: Sequence[T],
    titles: Mapping[T, str],
    apply: Callable[[Any], None],
    *,
    key: str,
    **options: Any,
) -> list[T]:
    """Any of `titles`' keys. `apply` takes a tuple."""
    shown = [one for one in chosen if one in titles]
    return control(
        st.multiselect,
        label,
        shown,
        lambda chosen: apply(tuple(chosen)),
        key=key,
        titles=titles,
        wrap=True,
        **options,
    )


def slider(
    label: str, value: T, steps: Sequence[T], apply: Callable[[Any], None], *, key: str, **options: Any
) -> None:
    """A slider over `steps`, and over `value` if that is none of them. What is no number comes last."""
    stops = sorted({value, *steps}, key=lambda stop: stop if isinstance(stop, int | float) else math.inf)
    control(st.select_slider, label, value, apply, key=key, options=stops, **options)


def remembered(name: str, default: T) -> tuple[T, Callable[[Any], None]]:
    """The value and the `apply` of a control that only its page reads, such as `learn/k`."""
    return state.workspace().state.memory.get(name, default), lambda new: state.workspace().remember(
        name, new
    )


class Form(Generic[AnyRequest]):
    """Controls for the fields of one request."""

    def __init__(self, kind: type[AnyRequest]) -> None:
        self.kind = kind

    @property
    def request(self) -> AnyRequest:
        return state.workspace().state.request(self.kind)

    def ask(self, **changes: Any) -> None:
        state.workspace().ask(self.kind, **changes)

    def key(self, field: str) -> str:
        return f"{self.kind.slot}-{field}"

    def _bound(self, field: str) -> dict[str, Any]:
        return {"apply": lambda new: self.ask(**{field: new}), "key": self.key(field)}

    def enter(self, widget: Widget, label: str, field: str, **options: Any) -> Any:
        return control(widget, label, getattr(self.request, field), **self._bound(field), **options)

    def percent(self, label: str, field: str, **options: Any) -> None:
        percent(label, getattr(self.request, field), **self._bound(field), **options)

    def pick(self, label: str, field: str, titles: Mapping[T, str], default: Any = None, **options: Any) -> T:
        """`default` is shown while the field holds none of the choices."""
        held = getattr(self.request, field)
        return choice(label, held if held in titles else default, titles, **self._bound(field), **options)

    def pick_many(self, label: str, field: str, titles: Mapping[T, str], **options: Any) -> list[T]:
        return choices(label, getattr(self.request, field), titles, **self._bound(field), **options)


def uploads(label: str, key: str, *, several: bool = False, **options: Any) -> list[tuple[str, bytes]]:
    """The name and content of files that have just been uploaded, once. Call `st.rerun()` after using them.

    The uploader is emptied, and Streamlit's copy of the files is freed.
    """
    turn = st.session_state.get(f"turn of {key}", 0)
    given: Any = st.session_state.get(f"{key}-{turn}")
    files = (given if several else [given]) if given else []
    # The empty uploader is drawn in this very run, or the next file would go to one that is no longer read.
    turn = st.session_state[f"turn of {key}"] = turn + bool(files)
    st.file_uploader(label, accept_multiple_files=several, key=f"{key}-{turn}", **options)
    if files:
        DATA_LET_GO.set()
        if runtime.exists() and (context := get_script_run_ctx()):
            for file in files:
                runtime.get_instance().uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return [(file.name, file.getvalue()) for file in files]


def upload(label: str, key: str, use: Callable[[str, bytes], None], **options: Any) -> None:
    """Hand a file's name and content to `use`. A refusal stands above the uploader until the next file."""
    if refusal := state.workspace().scratch.get(f"refused {key}"):
        show_error(refusal)
    for name, content in uploads(label, key, **options):
        drop_refusal(key)
        try:
            use(name, content)
        except InputError as error:
            state.workspace().scratch[f"refused {key}"] = error.message
        st.rerun()


def drop_refusal(key: str) -> None:
    state.workspace().scratch.pop(f"refused {key}", None)


def secret_input(key: str, on_change: Callable[[], Any] | None = None) -> str | None:
    """The secret is no setting: neither the workspace nor a study holds it."""
    purpose = "The same secret gives the same release. Keep it private. Left empty, one is drawn afresh."
    options: dict[str, Any] = {"key": f"{key}-secret", "help": purpose, "on_change": on_change}
    options["placeholder"] = "Type it, then press Enter"
    return st.text_input("Secret", type="password", autocomplete="off", **options) or None
