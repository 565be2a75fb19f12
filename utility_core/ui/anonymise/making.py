"""The Anonymise page's settings, work and result."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from utility_core.anonymization import store
from utility_core.anonymization.for_target import Judge
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.disclosure import wording
from utility_core.disclosure.risk import measure_risk
from utility_core.output import plain
from utility_core.progress import Progress
from utility_core.sweeps.grid import GOALS
from utility_core.tables.original import Original
from utility_core.ui import anonymise_shared as shared
from utility_core.ui import hierarchies, risk, state, widgets

BUTTON = "Make the release"
_FILE = "anonymise-release.parquet"
_PREVIEW_ROWS = 200
_DEFAULTS = {
    "method": "full-domain",
    "k": 5,
    "use_l": False,
    "l": 2.0,
    "diversity": "distinct",
    "use_t": False,
    "t": 0.2,
    "suppression_percent": 5.0,
    "goal": None,
    "noise": 0.25,
    "rotation_noise": 0.0,
    "distribution": "normal",
    "ordered": False,
}


def controls() -> shared.Controls:
    return shared.Controls("anonymise", _DEFAULTS)


def method_picker(own: shared.Controls) -> str:
    st.subheader("Settings", anchor=False)
    purpose = "\n\n".join(f"**{method.title}**. {method.help}" for method in METHODS.values())
    return own.pick("Method", "method", {key: method.title for key, method in METHODS.items()}, purpose)


def sidebar(own: shared.Controls, original: Original) -> tuple[dict[str, Any], str | None]:
    """The arguments of `Settings`, and the secret."""
    method = own.values["method"]
    takes, asked = METHODS[method].takes, {"method": method}
    st.caption(METHODS[method].help)
    if METHODS[method].distorts:
        asked["noise"] = own.enter(
            st.number_input, "Noise", "noise" if method == "noise" else "rotation_noise",
            min_value=0.0, step=0.05, help="The noise's deviation, as a share of each column's own.",
        )  # fmt: skip
        shapes = {"normal": "Normal", "uniform": "Uniform"}
        asked["distribution"] = own.pick("Distribution", "distribution", shapes, "The shape of the noise.")
        return asked, shared.secret_input()
    purpose = "Every released row must look like at least k − 1 others."
    asked["k"] = own.enter(st.number_input, "k", "k", min_value=1, step=1, help=purpose)
    if "l" in takes:
        asked |= _sensitive(own, original)
    if "suppression" in takes:
        asked["suppression"] = own.enter(
            st.number_input, "Suppression limit (%)", "suppression_percent", min_value=0.0, max_value=100.0,
            step=1.0, format="%g", help="The most rows that may be blanked, so the rest need less blurring.",
        ) / 100  # fmt: skip
        asked |= _goal(own, original)
    return asked, None


def _sensitive(own: shared.Controls, original: Original) -> dict[str, Any]:
    asked: dict[str, Any] = {}
    if original.roles.first_sensitive is None:
        st.caption(
            "For l-diversity or t-closeness, choose a sensitive column under **Columns and their roles**."
        )
        return asked
    name = widgets.md(original.roles.first_sensitive)
    if own.enter(st.toggle, "l-diversity", "use_l", help=f"Every class must hold several values of {name}."):
        purpose = "The fewest sensitive values in a class. For entropy, it may be a fraction."
        asked["l"] = own.enter(st.number_input, "l", "l", min_value=1.0, step=1.0, format="%g", help=purpose)
        kinds = {"distinct": "Distinct", "entropy": "Entropy"}
        asked["diversity"] = own.pick(
            "Kind of l", "diversity", kinds, "Entropy also asks for an even spread."
        )
    if own.enter(
        st.toggle, "t-closeness", "use_t", help=f"Every class must be like the whole table in {name}."
    ):
        purpose = "How far a class may stray: 0 is not at all, and 1 is no limit."
        asked["t"] = own.enter(
            st.number_input, "t", "t", min_value=0.0, max_value=1.0, step=0.05, help=purpose
        )
    return asked


def _goal(own: shared.Controls, original: Original) -> dict[str, Any]:
    goals = {key: title for key, title in GOALS.items() if key != "target" or original.roles.target}
    purpose = "The least loss keeps most detail overall, but may blur the very column that predicts best."
    goal = own.pick("Levels", "goal", goals | {"hand": "Set by hand"}, purpose, st.radio)
    if goal == next(iter(goals)):
        own.values["goal"] = None  # the default follows the target, once one is chosen
    if goal != "hand":
        return {"for_target": True} if goal == "target" else {"loss": goal}
    levels = own.values.setdefault("levels", {})
    for name, hierarchy in hierarchies.current(original).items():
        middle = hierarchy.size // 2
        ladder = " → ".join(str(level[middle])[:40] for level in hierarchy.levels)
        levels[name] = st.slider(
            f"Level of {widgets.md(name)}",
            0,
            hierarchy.height,
            min(levels.get(name, 0), hierarchy.height),
            key=own.key(f"level-{name}-{hierarchy.height}"),
            help=widgets.md(ladder),
        )
    return {"levels": {name: levels[name] for name in original.quasi_identifiers}}


def inputs(original: Original, asked: Mapping[str, Any]) -> str:
    """A digest of all that decides the release, but for the secret."""
    return shared.digest(
        shared.data_digest(original),
        asked,
        asked["method"] == "full-domain" and hierarchies.version(original),
        asked.get("for_target") and shared.model_settings(),
    )


def make(
    own: shared.Controls, original: Original, asked: Mapping[str, Any], secret: str | None, progress: Progress
) -> None:
    workspace = state.workspace()
    given = hierarchies.current(original) if asked["method"] == "full-domain" else None
    judge = Judge(workspace.config, workspace.runner)
    made = make_release(original, make_method(**asked), given, secret=secret, judge=judge, progress=progress)
    result: dict[str, Any] = made.to_json() | {"original_risk": measure_risk(original).to_json()}
    if made.settings.for_target and original.roles.first_sensitive == original.target:
        result["warnings"].append(wording.sensitive_target_warning(original.target))
    workspace.files[_FILE] = store.pack(made.table)
    own.page |= {
        "result": plain(result),
        "inputs": inputs(original, asked),
        "original": original.table.digest,
    }


def lead(result: Mapping[str, Any] | None) -> None:
    if result is None:
        widgets.answer(f"Choose a method and its settings in the sidebar, then press {BUTTON}.")
        return
    sound = not result["distorted"] and result["k"] > 1 and not result["id_columns"]
    widgets.answer(
        wording.risk_sentence(result), "good" if sound and not result["disclosed_rows"] else "unsure"
    )
    widgets.show_warnings(result["warnings"])


def results(own: shared.Controls, original: Original) -> None:
    result, made_from = own.page["result"], own.page["original"]
    table = partial(store.unpack, state.workspace().files[_FILE], result["name"], made_from)
    st.subheader(widgets.md(result["name"]), anchor=False)
    shared.hand_over(own, result["name"], table, joins=made_from == original.table.digest)
    lines = list(result["notes"])
    if "levels" in result:
        lines.insert(
            0, f"Levels: {', '.join(f'{name} {level}' for name, level in result['levels'].items())}."
        )
        if result["search"].get("optimal"):
            lines.append(f"None of the {result['search']['lattice_size']:,} generalisations loses less.")
    st.caption(widgets.md(" ".join(lines)))
    risk.show_measures(result, result["quality"], result["original_risk"], "made")
    with st.expander("The first rows", icon=":material/table_rows:"):
        content = state.workspace().files[_FILE]
        head = state.memo("preview", content, lambda: table().frame.head(_PREVIEW_ROWS).astype(str))
        st.dataframe(head, hide_index=True)
    if shortlist := result.get("search", {}).get("shortlist"):
        with st.expander("The shortlist", icon=":material/checklist:"):
            st.caption(
                "These AUCs are from the folds used for choosing. The evaluation gives the ones to report."
            )
            rows = [
                [
                    ", ".join(f"{name} {level}" for name, level in one["levels"].items()),
                    f"{one['proxy_auc']:.3f}",
                    f"{one['auc']:.3f}",
                    ", ".join(
                        ["chosen"] * (one["levels"] == result["levels"]) + ["least loss"] * one["least_loss"]
                    ),
                ]
                for one in sorted(shortlist, key=lambda one: -one["auc"])
            ]
            risk.show_table(["Levels", "Quick estimate", "Model's AUC", "Note"], rows)
