"""The Scorecard's controls: each family's settings, and the user's requirements.

`pages["scorecard"]` holds the chosen `family` and, under each family's key, its `settings`, `limits`,
`weights` and, once measured, `inputs`, `card` and `picture`.
"""

from typing import Any

import streamlit as st

from utility_core.scorecards.criteria import CRITERIA, FAMILIES, Measure
from utility_core.scorecards.judging import Requirements
from utility_core.ui import state

# name: (label, default, least, most, step, help)
_K = ("k", 5, 1, None, 1, "The fewest rows that may look alike.")
_NUMBERS: dict[str, dict[str, tuple[Any, ...]]] = {
    "patterns": {},
    "classifier": {
        "k": _K,
        "l": (
            "l",
            2,
            1,
            None,
            1,
            "l-diversity: the fewest different sensitive values among rows that look alike.",
        ),
        "t": (
            "t",
            0.2,
            0.0,
            1.0,
            0.05,
            "t-closeness: how far a group's sensitive values may be from the table's.",
        ),
        "suppression": (
            "Share of rows to suppress",
            0.05,
            0.0,
            1.0,
            0.01,
            "The most that a method may blank.",
        ),
        "folds": (
            "Folds",
            3,
            2,
            20,
            1,
            "The Evaluate page and the command use 10, which takes three times as long.",
        ),
    },
    "clusters": {
        "noise": ("Noise", 0.25, 0.01, 100.0, 0.05, "Its deviation, as a share of each column's own."),
        "rotation_noise": (
            "Noise after rotation",
            0.0,
            0.0,
            100.0,
            0.05,
            "With none, a few known rows undo it.",
        ),
        "k": _K,
        "clusters": ("Clusters", 3, 2, 8, 1, "How many clusters k-means makes."),
        "recovery_tolerance": (
            "Counts as recovered within",
            0.1,
            0.01,
            None,
            0.05,
            "In deviations of the value's column.",
        ),
        "known_rows": (
            "Rows that an observer knows",
            None,
            0,
            None,
            1,
            "If empty, twice the columns, plus 2.",
        ),
    },
}
_FIRST_LIMITS = {
    "patterns": {"hiding_failure": 0.0, "not_hidden": 0.0, "data_quality": 0.8},
    "classifier": {"hiding_failure": 0.7, "data_quality": 0.5},
    "clusters": {"hiding_failure": 0.5, "data_quality": 0.8},
}


def page() -> dict[str, Any]:
    return state.workspace().pages.setdefault("scorecard", {"family": "patterns"})


def remembered(family: str) -> dict[str, Any]:
    settings = {name: control[1] for name, control in _NUMBERS[family].items()}
    first = {
        "settings": settings,
        "limits": dict(_FIRST_LIMITS[family]),
        "weights": dict.fromkeys(CRITERIA, 1),
    }
    return page().setdefault(family, first)


def choose_family() -> str:
    page()["family"] = st.segmented_control(
        "What the method must do",
        list(FAMILIES),
        default=page()["family"],
        required=True,
        format_func=lambda family: FAMILIES[family].title,
        key=state.key("scorecard-family"),
        help="Methods are compared within a family, as each family has its own idea of failure and quality.",
    )
    return page()["family"]


def method_settings(family: str) -> None:
    if not _NUMBERS[family]:
        return
    st.subheader("Methods", anchor=False)
    settings = remembered(family)["settings"]
    for name, (label, _, least, most, step, purpose) in _NUMBERS[family].items():
        key = state.key(f"scorecard-{family}-{name}")
        settings[name] = st.number_input(label, least, most, settings[name], step, key=key, help=purpose)
    settings["constraints"] = st.text_area(
        "Constraints",
        settings.get("constraints", ""),
        key=state.key(f"scorecard-{family}-constraints"),
        placeholder="age in 17..90",
        help="For consistency, one a line: `age in 0..120`, `sex in {F, M}` or `postcode decides city`.",
    )


def _limit(family: str, measure: Measure, limits: dict[str, float]) -> None:
    scale, unit = {"share": (100, " (%)"), "s": (1, " (s)"), "MB": (1, " (MB)")}.get(measure.unit, (1, ""))
    value = st.number_input(
        f"{measure.title}, at {'least' if measure.higher_is_better else 'most'}{unit}",
        0.0,
        100.0 if scale == 100 else None,
        round(limits[measure.key] * scale, 9) * 1.0 if measure.key in limits else None,
        5.0 if scale == 100 else 0.1,
        format="%g",
        placeholder="No limit",
        key=state.key(f"scorecard-{family}-limit-{measure.key}"),
        help=measure.help,
    )
    limits.pop(measure.key, None)
    if value is not None:
        limits[measure.key] = value / scale


def requirements(family: str) -> Requirements:
    """They judge what was measured, so a change shows at once."""
    own, measures = remembered(family), FAMILIES[family].measures
    st.subheader("Your requirements", anchor=False)
    more = [measure for measure in measures if measure.key not in CRITERIA]
    for key in CRITERIA:
        _limit(family, FAMILIES[family].measure(key), own["limits"])
    with st.expander("More limits"):
        for measure in more:
            _limit(family, measure, own["limits"])
    with st.expander("Weights"):
        for key in CRITERIA:
            own["weights"][key] = st.slider(
                FAMILIES[family].measure(key).title,
                0,
                5,
                own["weights"][key],
                key=state.key(f"scorecard-{family}-weight-{key}"),
                help="How much this criterion counts in the score that ranks the methods.",
            )
    return Requirements(own["limits"], own["weights"])
