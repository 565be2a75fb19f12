"""The Trade-off page's settings, work and result. The result is a sweep's document, as last viewed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from utility_core.anonymization import store
from utility_core.anonymization.methods import METHODS
from utility_core.disclosure import wording
from utility_core.errors import InputError
from utility_core.figures.trade_off import trade_off
from utility_core.prediction.models import MODELS
from utility_core.progress import Progress
from utility_core.sweeps.choice import PRIVACY_AXES, UTILITY_AXES, View, decided, points_of, table_of
from utility_core.sweeps.grid import GOALS, Grid, usual_ks
from utility_core.sweeps.run import run_sweep
from utility_core.tables.original import Original
from utility_core.tables.table import Table
from utility_core.ui import anonymise_shared as shared
from utility_core.ui import hierarchies, risk, state, widgets

BUTTON = "Run the sweep"
_PREFIX = "sweep-"
_LISTS = {
    "k": ("Values of k", "Every released row must look like at least k − 1 others.", None),
    "l": ("Values of l", "The fewest sensitive values in a class. Empty: not required.", ""),
    "t": ("Values of t", "How far a class may stray from the whole table, 0 to 1. Empty: not required.", ""),
    "suppression": ("Suppression limits (%)", "The most rows that full-domain may blank.", "5"),
    "noise": (
        "Amounts of noise",
        "The noise's deviation, as a share of each column's own.",
        "0.1, 0.25, 0.5",
    ),
}
_DEFAULTS = {name: default for name, (_, _, default) in _LISTS.items()} | {
    "methods": list(Grid.methods),
    "goals": list(Grid.goals),
    "diversity": "distinct",
    "privacy": "k",
    "utility": "gain_kept",
    "model": None,
    "point": "",
    "ordered": False,
}


def controls() -> shared.Controls:
    return shared.Controls("trade_off", _DEFAULTS)


def sidebar(own: shared.Controls, original: Original) -> tuple[dict[str, Any], str | None]:
    """The grid as it was typed, and the secret."""
    st.subheader("Settings", anchor=False)
    titles = {key: method.title for key, method in METHODS.items()}
    typed: dict[str, Any] = {
        "methods": own.pick_many("Methods", "methods", titles, "The ways to make releases.")
    }
    takes = {setting for method in typed["methods"] for setting in METHODS[method].takes}
    if original.roles.first_sensitive is None and "l" in takes:
        takes -= {"l", "t"}
        st.caption("To sweep l or t, choose a sensitive column under **Columns and their roles**.")
    usual = ", ".join(map(str, usual_ks(original.table.rows)))
    if own.values["k"] is None:
        own.values["k"] = usual
    for name, (label, purpose, _) in _LISTS.items():
        if name in takes:
            typed[name] = own.enter(st.text_input, label, name, help=f"{purpose} Part values with commas.")
    if own.values["k"] == usual:
        own.values["k"] = None  # until the user types others, they follow the table's size
    if typed.get("l"):
        kinds = {"distinct": "Distinct", "entropy": "Entropy"}
        typed["diversity"] = own.pick(
            "Kind of l", "diversity", kinds, "Entropy also asks for an even spread."
        )
    if "loss" in takes:
        purpose = "How full-domain generalisation chooses its levels. Pick two to compare them."
        typed["goals"] = own.pick_many("Levels", "goals", GOALS, purpose)
    st.caption("The models and folds are those of the Evaluate page.")
    return typed, shared.secret_input() if "noise" in takes else None


def _grid(typed: Mapping[str, Any]) -> Grid:
    given = dict(typed)
    for name in _LISTS.keys() & given.keys():
        items = typed[name].replace(",", " ").replace(";", " ").split()
        try:
            if name == "suppression":
                given[name] = [float(item.removesuffix("%")) / 100 for item in items]
            else:
                given[name] = [int(item) if name == "k" else float(item) for item in items]
        except ValueError:
            kind = "whole numbers" if name == "k" else "numbers"
            raise InputError(
                f"{_LISTS[name][0]} cannot be '{typed[name]}'. Give {kind}, with commas between."
            ) from None
    return Grid(**given)


def _inputs(original: Original, typed: Mapping[str, Any]) -> str:
    return shared.digest(
        shared.data_digest(original), typed, hierarchies.version(original), shared.model_settings()
    )


def is_stale(own: shared.Controls, original: Original, typed: Mapping[str, Any]) -> bool:
    loaded, entries = (
        {table.digest for table in state.workspace().release_tables},
        own.page["result"]["releases"],
    )
    gone = any(entry["method"] == "loaded" and entry["digest"] not in loaded for entry in entries)
    return (
        gone
        or bool(loaded - {entry["digest"] for entry in entries})
        or own.page["inputs"] != _inputs(original, typed)
    )


def run(
    own: shared.Controls, original: Original, typed: Mapping[str, Any], secret: str | None, progress: Progress
) -> None:
    workspace = state.workspace()
    swept = run_sweep(
        original,
        _grid(typed),
        workspace.config,
        hierarchies=hierarchies.current(original) if "full-domain" in typed["methods"] else None,
        loaded=workspace.releases(),
        runner=workspace.runner,
        secret=secret,
        progress=progress,
    )
    packed = {_file(table.digest): store.pack(table) for table in swept.tables.values()}
    workspace.files = {
        name: kept for name, kept in workspace.files.items() if not name.startswith(_PREFIX)
    } | packed
    own.page |= {
        "result": swept.document,
        "inputs": _inputs(original, typed),
        "original": original.table.digest,
    }
    if all(entry["risk"]["distorted"] for entry in swept.document["releases"]):
        own.values["privacy"] = "linked_share"


def _file(digest: str) -> str:
    return f"{_PREFIX}{digest[:16]}.parquet"


def _table(own: shared.Controls, entry: Mapping[str, Any]) -> Callable[[], Table] | None:
    workspace = state.workspace()
    if entry["method"] != "loaded":
        return partial(
            store.unpack, workspace.files[_file(entry["digest"])], entry["name"], own.page["original"]
        )
    alike = [table for table in workspace.release_tables if table.digest == entry["digest"]]
    return (lambda: max(alike, key=lambda table: table.name == entry["name"])) if alike else None


def choose_view(own: shared.Controls) -> dict[str, Any]:
    """The controls that only read the result another way. Gives the document in that view."""
    workspace, document = state.workspace(), own.page["result"]
    risks = [entry["risk"] for entry in document["releases"]]
    first, second, third, fourth = st.columns(4)
    asked = first.number_input(
        "AUC gain to keep (%)", 1.0, 100.0, max(round(100 * workspace.config.tolerance, 6), 1.0), 1.0, "%g",
        key=own.key("tolerance"), help="How much of the original's AUC gain over chance a release must keep.",
    )  # fmt: skip
    if abs(asked - 100 * workspace.config.tolerance) > 1e-6:
        workspace.config = workspace.config.replace(tolerance=asked / 100)
    with second:
        axes = {
            key: axis.title
            for key, axis in PRIVACY_AXES.items()
            if any(one[key] is not None and one["distorted"] == (key == "linked_share") for one in risks)
        }
        privacy = own.pick("Privacy axis", "privacy", axes or {"k": "k"}, _meanings(PRIVACY_AXES))
    with third:
        axes = {key: axis.title for key, axis in UTILITY_AXES.items()}
        utility = own.pick("Utility axis", "utility", axes, _meanings(UTILITY_AXES))
    with fourth:
        models = {
            name: MODELS[name].title for name in (document["model"], *document["releases"][0]["classifiers"])
        }
        model = own.pick("Model", "model", models, "The first is the best on the original.")
        if model == document["model"]:
            own.values["model"] = None
    view = View(privacy=privacy, utility=utility, model=model, tolerance=workspace.config.tolerance)
    own.page["result"] = decided(document, view)
    return own.page["result"]


def _meanings(axes: Mapping[str, wording.Figure]) -> str:
    return "\n\n".join(f"**{axis.title}**. {axis.help}" for axis in axes.values())


def lead(document: Mapping[str, Any]) -> None:
    best = document["recommendation"]
    widgets.answer(best["sentence"], widgets.VERDICT_TONES[best["status"]])
    widgets.show_warnings([*best["caveats"], *document["warnings"]])


def results(own: shared.Controls, original: Original, document: Mapping[str, Any]) -> None:
    view, joins = View(**document["view"]), own.page["original"] == original.table.digest
    event = widgets.chart(trade_off(document), "trade-off", on_select="rerun", selection_mode="points")
    for clicked in event.selection.points[:1]:
        if (
            joins
            and "customdata" in clicked
            and (table := _table(own, document["releases"][clicked["customdata"][0]]))
        ):
            state.open_evaluation(table())
    points = points_of(document, view)
    lines = ["Click a point to open its evaluation. No release beats one on the frontier in both respects."]
    lines += [f"'{point.title}' is not ranked: {point.barred}." for point in points if point.barred]
    lines += [
        f"'{p.title}' has no value on the utility axis." for p in points if not p.barred and not p.placed
    ]
    st.caption(widgets.md(" ".join([*lines, *document["notes"]])))
    widgets.show_warnings(f"{one['name']} was skipped. {one['reason']}" for one in document["skipped"])

    best = document["recommendation"]["name"]
    titles = ({"": f"Recommended: {best}"} if best else {}) | {point.name: point.title for point in points}
    name = own.pick("Release", "point", titles, "The release to download, open or look into.") or best
    entry = next(point.release for point in points if point.name == name)
    st.markdown(widgets.md(wording.risk_sentence(entry["risk"])))
    widgets.show_warnings(entry["risk"]["warnings"] if name != best else [])
    table = _table(own, entry)
    if table and entry["method"] != "loaded":
        shared.hand_over(own, name, table, joins=joins)
    elif table and st.button("Open its evaluation", icon=":material/query_stats:"):
        state.open_evaluation(table())
    with st.expander("Its risk and structural quality", icon=":material/straighten:"):
        risk.show_measures(entry["risk"], entry["quality"], document["original_risk"], "point")

    rows = pd.DataFrame(table_of(document, view))
    st.dataframe(rows, hide_index=True, height="content" if len(rows) <= 25 else "auto")
    widgets.download_csv("Download the table", rows, "trade-off.csv")
