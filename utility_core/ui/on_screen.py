"""Telling a user's change of a control from a late message of the browser's.

Every message holds all the values that the browser showed when it was sent. Were a widget assigned a value
that was changed from elsewhere, a message already on its way would look like the user changing it back. So
that value gets a new widget, and what is heard of the old one is ignored.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class _Widget:
    value: Any
    titles: Mapping[Any, str]
    apply: Callable[[Any], None]
    """Held here, as Streamlit never lets go of a callback, nor of the tables that one refers to."""
    used: bool = False
    """The user has changed it since it came on the screen, so the browser has mounted it."""
    just_used: bool = False
    drawn: bool = True


def _widgets() -> dict[str, _Widget]:
    return st.session_state.setdefault("widgets", {})


def drop_widgets() -> None:
    """Call it when the page or its data has gone."""
    _widgets().clear()


def start_page() -> None:
    """The browser forgets a widget that a run leaves out. Streamlit may not, if the page ended early."""
    for widget in _widgets().values():
        widget.used, widget.drawn = widget.used and widget.drawn, False


def bind(
    name: str, value: Any, titles: Mapping[Any, str], apply: Callable[[Any], None], *, has_default: bool
) -> dict[str, Any]:
    """The `key` and `on_change` of a widget that shows `value`, and hands the user's changes to `apply`."""
    session, widgets = st.session_state, _widgets()
    keys: dict[str, str] = session.setdefault("widget keys", {})
    key = keys.setdefault(name, _new_key(name))
    before = widgets.get(key)
    differs = session.get(key, value) != value or (before is not None and _differs(before, value, titles))
    if differs and before and before.just_used:
        session[key] = value  # the user's own value, put in order: the widget keeps the focus
    elif differs:
        widgets.pop(key, None)
        key = keys[name] = _new_key(name)
    used = key in widgets and widgets[key].used
    widgets[key] = _Widget(value, titles, apply, used)
    if not has_default and not used:
        # The browser hears of an assignment in one run only, and may not have mounted the widget by then.
        session[key] = value
    return {"key": key, "on_change": _changed, "args": (key,)}


def _new_key(name: str) -> str:
    return f"{name}@{secrets.token_hex(4)}"


def _differs(widget: _Widget, value: Any, titles: Mapping[Any, str]) -> bool:
    """In its value, or in a chosen option's title, which the browser would keep."""
    chosen = (value if isinstance(value, list) else [value]) if titles else []
    return widget.value != value or any(widget.titles.get(one) != titles.get(one) for one in chosen)


def _changed(key: str) -> None:
    """Streamlit also calls it when a late message names a widget that has left the screen."""
    widget = _widgets().get(key)
    if widget is not None and st.session_state[key] != widget.value:
        widget.value, widget.used, widget.just_used = st.session_state[key], True, True
        widget.apply(widget.value)
