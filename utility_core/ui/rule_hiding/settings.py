"""The settings of mining and hiding, which the scorecard for hiding patterns shares."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import streamlit as st

from utility_core.rules.choices import ALGORITHMS, FULL_NAMES
from utility_core.ui import form, state
from utility_core.workspace.request import Request
from utility_core.workspace.requests.rules import Hide, Mine
from utility_core.workspace.requests.scorecard import ScorePatterns

SHARING: tuple[type[Request[Any]], ...] = (Hide, Mine, ScorePatterns)


def ask(**changes: Any) -> None:
    """Change these fields in every request that has them."""
    for kind in SHARING:
        names = {field.name for field in fields(kind)}
        state.workspace().ask(kind, **{name: value for name, value in changes.items() if name in names})


def _bound(field: str, convert: Callable[[Any], Any] = lambda new: new) -> dict[str, Any]:
    return {"apply": lambda new: ask(**{field: convert(new)}), "key": f"rules-{field}"}


def decoys(kind: type[Request[Any]]) -> None:
    """Not shared: hiding has them by default, and the scorecard judges the published algorithms."""
    controls: form.Form[Any] = form.Form(kind)
    form.control(
        st.toggle, "Add decoy marks", bool(controls.request.decoys),
        lambda on: controls.ask(decoys=float(on)), key=controls.key("decoys"),
        help="For each real mark, also marks a random cell of the other value in the same column, so that "
        "no one value restores the baskets. It costs more rules, and a filling may still bring a rule back.",
    )  # fmt: skip


def sidebar() -> None:
    now = state.workspace().state.request(Hide)
    shares: dict[str, Any] = {"min_value": 0.0, "max_value": 100.0}
    st.subheader("Mining", anchor=False)
    form.percent(
        "Minimum support", now.min_support, **_bound("min_support"), step=0.5, **shares,
        help="MST: the share of baskets that must hold all of a rule's items.",
    )  # fmt: skip
    form.percent(
        "Minimum confidence", now.min_confidence, **_bound("min_confidence"), step=5.0, **shares,
        help="MCT: of the baskets that hold a rule's left side, the share that must hold its right side too.",
    )  # fmt: skip
    form.control(
        st.number_input, "Most items in a rule", now.max_items, **_bound("max_items"),
        value=None, min_value=2, step=1, placeholder="No limit",
        help="Shorter rules are far fewer. Lost and ghost rules are counted up to this length.",
    )  # fmt: skip
    form.control(
        st.toggle, "Several items on the right", now.consequents == "any",
        **_bound("consequents", lambda on: "any" if on else "one"),
        help="Off: only rules such as a, b => c. On: also a => b, c.",
    )  # fmt: skip
    st.subheader("Hiding", anchor=False)
    form.choice(
        "Algorithm", now.algorithm or "", {"": "Compare all", **{name: name.upper() for name in ALGORITHMS}},
        **_bound("algorithm", lambda name: name or None), widget=st.radio,
        help="\n\n".join(f"**{key.upper()}**, {FULL_NAMES[key]}. {how}" for key, how in ALGORITHMS.items()),
    )  # fmt: skip
    form.percent(
        "Safety margin", now.safety_margin, **_bound("safety_margin"), value=None, step=0.5, **shares,
        placeholder=f"Automatic: {100 * now.margin:g}",
        help="A rule is hidden once its lowest support or confidence is more than this many points below the "
        "threshold. Left empty, it is a third of the support, and 1 point at most.",
    )  # fmt: skip
    decoys(Hide)
    form.control(
        st.toggle, "Finish CR2 with CR", now.finish_with_cr, **_bound("finish_with_cr"),
        help="CR2 can run out of baskets to mark. This hands such rules to CR.",
    )  # fmt: skip
