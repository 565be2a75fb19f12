"""What the Anonymise and Trade-off pages share: settings, the columns, and handing a release over."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import streamlit as st

from utility_core.anonymization.store import publish
from utility_core.disclosure.identifiers import id_like_columns
from utility_core.errors import quoted
from utility_core.glossary import TERMS
from utility_core.tables.original import Original
from utility_core.tables.table import Table
from utility_core.ui import hierarchies, state, widgets

_ROLE_ROWS = (
    (("target", "Target"), ("quasi_identifiers", "Quasi-identifier")),
    (("sensitive", "Sensitive column"), ("identifiers", "Direct identifier")),
)


class Controls:
    """Widgets whose values live in a page's own settings."""

    def __init__(self, page: str, defaults: Mapping[str, Any]) -> None:
        self.name = page
        self.page: dict[str, Any] = state.workspace().pages.setdefault(page, {})
        self.values: dict[str, Any] = {**defaults, **self.page.get("settings", {})}
        self.page["settings"] = self.values

    def key(self, name: str) -> str:
        return state.key(f"{self.name}-{name}")

    def enter(self, widget: Callable[..., Any], label: str, name: str, **options: Any) -> Any:
        self.values[name] = widget(label, value=self.values[name], key=self.key(name), **options)
        return self.values[name]

    def pick(
        self,
        label: str,
        name: str,
        titles: Mapping[str, str],
        purpose: str,
        widget: Callable[..., Any] = st.selectbox,
    ) -> str:
        keys = list(titles)
        index = keys.index(self.values[name]) if self.values[name] in keys else 0
        # Other options make another widget, so that a choice that has gone is not held on to.
        key = self.key(f"{name}-{digest(list(titles.items()))[:8]}")
        self.values[name] = widget(label, keys, index, titles.__getitem__, key=key, help=purpose)
        return self.values[name]

    def pick_many(self, label: str, name: str, titles: Mapping[str, str], purpose: str) -> list[str]:
        self.values[name] = st.multiselect(
            label,
            list(titles),
            self.values[name],
            titles.__getitem__,
            key=self.key(name),
            help=purpose,
            wrap=True,
        )
        return self.values[name]


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def data_digest(original: Original) -> str:
    return digest(original.table.digest, asdict(original.table.options), asdict(original.roles))


def model_settings() -> dict[str, Any]:
    """All of the configuration that decides predictions."""
    return {
        key: value for key, value in state.workspace().config._written_out().items() if key != "tolerance"
    }


def secret_input() -> str | None:
    """The secret is no setting: a saved study never holds it."""
    purpose = "The same secret gives the same distortion. Keep it private. Left empty, one is drawn afresh."
    return (
        st.text_input("Secret", type="password", key=state.key("secret"), help=purpose, autocomplete="off")
        or None
    )


def columns(controls: Controls) -> Original:
    """The controls for the roles. Ends the page if there is no original that can be used."""
    workspace = state.workspace()
    if workspace.table is not None:
        names, changes = workspace.table.columns, dict[str, Any]()
        with st.expander("Columns and their roles", icon=":material/view_column:"):
            for (one, one_label), (many, many_label) in _ROLE_ROWS:
                left, right = st.columns([1, 2])
                options, now = ["", *names], getattr(workspace.roles, one)
                index = options.index(now) if now in names else 0
                chosen = left.selectbox(
                    one_label,
                    options,
                    index,
                    lambda name: name or "None",
                    controls.key(one),
                    TERMS[one_label],
                )
                held = [name for name in getattr(workspace.roles, many) if name in names]
                several = right.multiselect(
                    f"{many_label}s", names, held, key=controls.key(many), help=TERMS[many_label], wrap=True
                )
                changes |= {one: chosen or None, many: tuple(several)}
        workspace.set_roles(**changes)
    return state.need_original()


def hierarchy_box(original: Original) -> None:
    with st.expander("Hierarchies", icon=":material/account_tree:"):
        hierarchies.editor(original)


def show_roles(original: Original) -> None:
    """What will happen to each column, and an offer to remove those that look like ids."""
    roles = original.roles
    untouched = [c for c in original.table.columns if c not in (*roles.quasi_identifiers, *roles.identifiers)]
    parts = (
        ("Quasi-identifiers", roles.quasi_identifiers),
        ("Removed", roles.identifiers),
        ("Passed through untouched, and not covered by k", untouched),
    )
    st.caption("  \n".join(f"**{title}:** {widgets.md(', '.join(names))}" for title, names in parts if names))
    like_ids = state.memo("ids", original.table.digest, lambda: id_like_columns(original.table))
    if suspects := [
        name for name in like_ids if name in untouched and name not in (roles.target, roles.first_sensitive)
    ]:
        widgets.show_warnings([f"Nearly every row has its own {quoted(suspects)}, like a name or an id."])
        if st.button("Remove as direct identifiers", icon=":material/person_off:"):
            state.workspace().set_roles(identifiers=(*roles.identifiers, *suspects))
            state.reset_widgets()
            st.rerun()


def hand_over(controls: Controls, name: str, table: Callable[[], Table], *, joins: bool) -> None:
    """Download, add or evaluate a release. `joins` is whether it was made from the original now loaded."""
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        if st.button("Add to the releases", icon=":material/playlist_add:", disabled=not joins):
            st.toast(widgets.md(f"Added '{state.workspace().add_release(table())}'."))
        if st.button("Open its evaluation", icon=":material/query_stats:", disabled=not joins):
            state.open_evaluation(table())
        purpose = "Downloads are shuffled, since a row's place would pair it with the original."
        ordered = controls.enter(st.checkbox, "Keep the original's order", "ordered", help=purpose)
    with button:
        file_name = re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip("-") + ".csv"
        widgets.download(
            "Download the release", lambda: publish(table(), shuffle=not ordered), file_name, mime="text/csv"
        )
