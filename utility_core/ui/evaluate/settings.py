"""The sidebar of the Evaluate page: the configuration, control by control."""

import json
from typing import Any

import streamlit as st

from utility_core.errors import InputError
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.models import CLASSIFIERS, MODELS
from utility_core.prediction.models.base import Model, Setting
from utility_core.ui import state
from utility_core.ui.widgets import download, reported

# These take values of several types, such as 5, 0.01 or None.
_MIXED = ("max_features", "min_samples_leaf", "max_leaf_nodes", "max_samples")
_WORDS = {"none": None, "": None, "true": True, "false": False}


def settings_sidebar() -> InputError | None:
    """Put the sidebar's settings into the workspace. While one is invalid, the last valid ones stay."""
    workspace = state.workspace()
    now = workspace.config._written_out()
    problems: list[InputError] = []
    with st.sidebar:
        st.subheader("Settings", anchor=False)
        with st.expander("Cross-validation"):
            settings = _folds(now)
        settings["classifiers"] = {}
        for name, model in MODELS.items():
            with st.expander(model.title):
                settings["classifiers"][name] = _model(model, now["classifiers"][name], problems)
        try:
            if not problems:
                workspace.config = ClassificationConfig(**now | settings)
        except InputError as error:
            problems.append(error)
        _files()
    return problems[0] if problems else None


def _folds(now: dict[str, Any]) -> dict[str, Any]:
    engines = ["fast", "reference"]
    return {
        "n_folds": st.number_input(
            "Folds",
            min_value=2,
            value=now["n_folds"],
            key=state.key("folds"),
            help="The rows are dealt into this many parts. A model trained on the rest predicts each.",
        ),
        "shuffle": st.toggle(
            "Shuffle",
            now["shuffle"],
            state.key("shuffle"),
            "Deal the rows at random, not in the file's order.",
        ),
        "random_state": st.number_input(
            "Seed",
            min_value=0,
            value=now["random_state"],
            step=1,
            key=state.key("seed"),
            help="The same seed gives the same folds and the same models.",
        ),
        "engine": st.radio(
            "Engine",
            engines,
            engines.index(now["engine"]),
            key=state.key("engine"),
            horizontal=True,
            help="reference is the protocol in plain scikit-learn, and can take many minutes. fast gives the "
            "same answers in seconds, and hands any setting that it does not cover to reference.",
        ),
    }


def _model(model: Model, now: dict[str, Any], problems: list[InputError]) -> dict[str, Any]:
    st.caption(model.about)
    chosen: dict[str, Any] = {"params": {}, "preprocessing": {}}
    if model.name in CLASSIFIERS:
        purpose = "A model that is off is not fitted."
        chosen["enabled"] = st.toggle(
            f"Use {model.in_sentence}", now["enabled"], state.key(model.name), purpose
        )
    for setting in model.settings:
        key = state.key(f"{model.name}-{setting.name}")
        chosen[setting.section][setting.name] = _control(setting, now[setting.section][setting.name], key)
    if "solver" in chosen["params"]:
        st.caption(
            "The reference engine runs this solver for up to max_iter passes. The fast engine solves the "
            "same objective to convergence by Newton's method, in at most max_iter steps."
        )
    others = {name: value for name, value in now["params"].items() if name not in chosen["params"]}
    text = st.text_area(
        "Other parameters",
        json.dumps(others) if others else "",
        key=state.key(f"{model.name}-others"),
        placeholder='{"name": value}',
        height=68,
        help=f"Any other parameter of scikit-learn's {model.estimator.__name__}, as a JSON object.",
    )
    try:
        chosen["params"] |= json.loads(text.strip() or "{}").items()
    except (ValueError, AttributeError, RecursionError):
        example = '{"max_depth": 8, "class_weight": "balanced"}'
        problems.append(
            InputError(
                f"{model.title}: '{text}' under Other parameters is no JSON object. Write it like {example}."
            )
        )
    return chosen


def _control(setting: Setting, value: Any, key: str) -> Any:
    name, purpose, kind = setting.name, setting.help, type(setting.default)
    if setting.choices:
        choices = list(dict.fromkeys([*setting.choices, value]))
        return st.selectbox(name, choices, choices.index(value), key=key, help=purpose)
    if kind is bool:
        return st.toggle(name, bool(value), key, purpose)
    if name not in _MIXED and isinstance(value, int | float):
        if kind is int:
            return st.number_input(name, value=int(value), key=key, help=purpose)
        return st.number_input(name, value=float(value), step=0.1, format="%g", key=key, help=purpose)
    shown = json.dumps(value) if isinstance(value, list) else str(value)
    text = st.text_input(name, shown, key=f"{key}-text", help=purpose).strip()
    try:
        return json.loads(text)
    except ValueError:
        return _WORDS.get(text.casefold(), text)


def _files() -> None:
    workspace = state.workspace()
    config, roles = workspace.config, workspace.roles
    with st.expander("Configuration file"):
        download(
            "Download the configuration",
            lambda: (
                config.replace(target=roles.target, feature_cols=roles.quasi_identifiers).to_json().encode()
            ),
            "classification_config.json",
            mime="application/json",
        )
        file = st.file_uploader(
            "Upload a configuration",
            key=state.key("config"),
            help="A classification_config.json. Its target and feature_cols, if any, set the columns' roles.",
        )
    if file:
        with reported():
            workspace.use_config(ClassificationConfig.from_file(file.getvalue(), name=file.name))
            state.reset_widgets()
            st.rerun()
    if st.button(
        "Reset the settings", icon=":material/restart_alt:", help="Back to the protocol's defaults."
    ):
        workspace.config = ClassificationConfig()
        state.reset_widgets()
        st.rerun()
