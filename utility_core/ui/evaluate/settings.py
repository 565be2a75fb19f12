"""The sidebar of the Evaluate page: the configuration, control by control."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from utility_core.errors import InputError
from utility_core.glossary import TERMS
from utility_core.options import OPTIONS
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.models import MODELS, baseline_model, models_for
from utility_core.prediction.models.base import Model, Setting
from utility_core.ui import form, state
from utility_core.ui.evaluate.running import follow_settings, scoring
from utility_core.ui.evaluate.view import tuned_model
from utility_core.ui.work import download_state
from utility_core.workspace.requests.evaluate import Evaluate

_WORDS = {"none": None, "": None, "true": True, "false": False}


def _use(config: ClassificationConfig, model: str | None = None) -> None:
    """The page stays on the `model` whose setting this changes, even if another then becomes the best."""
    workspace = state.workspace()
    before = workspace.inputs.digest
    workspace.set_config(config)
    if workspace.inputs.digest != before:
        if model and not MODELS[model].baseline:
            workspace.ask(Evaluate, model=model)
        follow_settings()


def _setter(*path: str) -> Callable[[Any], None]:
    """Sets one value of the configuration, as it is written out."""

    def apply(value: Any) -> None:
        settings = place = state.workspace().config.written_out()
        for step in path[:-1]:
            place = place[step]
        place[path[-1]] = value
        _use(ClassificationConfig(**settings), model=path[1] if path[0] == "classifiers" else None)

    return apply


def settings_sidebar() -> None:
    now, task = state.workspace().config.written_out(), scoring().task
    typed, remember = form.remembered("evaluate/typed", False)
    with st.sidebar:
        model = _choose_model(task)
        _model(model, now["classifiers"][model.name], task, typed)
        with st.expander("More parameters"):
            _others(model, now["classifiers"][model.name], task)
            purpose = "Boxes in place of the sliders and lists, for any value that scikit-learn takes."
            form.control(st.toggle, "Type exact values", typed, remember, key="typed", help=purpose)
        form.percent(
            scoring().kept.title.replace("kept", "to keep"),
            state.workspace().config.tolerance,
            _setter("tolerance"),
            key="tolerance",
            help=f"{TERMS['Tolerance']} {TERMS['Verdict']}",
        )
        with st.expander("Cross-validation"):
            _folds(now)
        if task == "classification":
            baseline = baseline_model()
            with st.expander(f"Baseline ({baseline.title})"):
                st.caption(baseline.about)
                _model(baseline, now["classifiers"][baseline.name], task, typed)
                _others(baseline, now["classifiers"][baseline.name], task)
        _files()


def _choose_model(task: str) -> Model:
    models, tuned = models_for(task), tuned_model()
    name = form.choice(
        "Model",
        tuned,
        {name: model.title for name, model in models.items()},
        lambda name: state.workspace().ask(Evaluate, model=name),
        key="tuned-model",
        help=f"The model that is shown and tuned. {models[tuned].about}",
    )
    return models[name]


def _folds(now: dict[str, Any]) -> None:
    def enter(widget: Any, name: str, more: str = "", **options: Any) -> None:
        label, purpose = OPTIONS[name].label, f"{OPTIONS[name].sentence} {more}".strip()
        form.control(widget, label, now[name], _setter(name), key=f"config-{name}", help=purpose, **options)

    enter(st.number_input, "n_folds", min_value=2, step=1)
    purpose = "Deal the rows at random, not in the file's order."
    form.control(st.toggle, "Shuffle", now["shuffle"], _setter("shuffle"), key="config-shuffle", help=purpose)
    drawn = "Left empty, one is drawn and saved in the download."
    enter(st.number_input, "random_state", drawn, min_value=0, step=1, value=None)
    enter(st.radio, "engine", options=OPTIONS["engine"].choices, horizontal=True)


def _model(model: Model, now: dict[str, Any], task: str, typed: bool) -> None:
    if not model.baseline:
        apply, purpose = _setter("classifiers", model.name, "enabled"), "A model that is off is not fitted."
        form.control(
            st.toggle, f"Use {model.in_sentence}", now["enabled"], apply, key=model.name, help=purpose
        )
    for setting in sorted(model.settings, key=lambda setting: not setting.steps):  # the sliders first
        value = now[setting.section][setting.name]
        if not (task == "regression" and model.for_classes_only(setting.name, value)):
            _control(model, setting, value, typed)


def _others(model: Model, now: dict[str, Any], task: str) -> None:
    settings = {name: now["params"][name] for name in model.defaults()}
    others = {name: value for name, value in now["params"].items() if name not in settings}
    form.control(
        st.text_area,
        "Other parameters",
        json.dumps(others) if others else "",
        lambda text: _setter("classifiers", model.name, "params")(settings | _other_parameters(model, text)),
        key=f"{model.name}-others",
        placeholder='{"name": value}',
        height=68,
        help=f"Any other parameter of scikit-learn's {type(model.build(task, {})).__name__}, in JSON.",
    )


def _other_parameters(model: Model, text: str) -> dict[str, Any]:
    try:
        given = dict(json.loads(text.strip() or "{}").items())
    except (ValueError, AttributeError, RecursionError):
        example = '{"max_depth": 8, "class_weight": "balanced"}'
        raise InputError(
            f"{model.title}: '{text}' under Other parameters is no JSON object. Write it like {example}."
        ) from None
    for name in given.keys() & {setting.name for setting in model.settings}:
        raise InputError(f"{model.title}: {name} has a control of its own. Take it out of Other parameters.")
    return given


def _control(model: Model, setting: Setting, value: Any, typed: bool) -> None:
    name, kind = setting.name, type(setting.default)
    apply = _setter("classifiers", model.name, setting.section, name)
    options: dict[str, Any] = {"key": f"{model.name}-{name}", "help": setting.help}
    offered = (*setting.choices, *setting.steps)
    # Python takes 1 and 1.0 for the same option, but to scikit-learn one is a count and the other a share.
    alike = setting.mixed and any(one == value and type(one) is not type(value) for one in offered)
    typed = typed or alike or isinstance(value, list)
    if setting.choices and not (typed and setting.mixed):
        titles = {one: _title(setting, one) for one in (*setting.choices, value)}
        form.choice(name, value, titles, apply, **options)
    elif setting.steps and not typed:
        options |= {"key": f"{options['key']}-slider", "format_func": partial(_title, setting)}
        form.slider(name, value, setting.steps, apply, **options)
    elif kind is bool:
        form.control(st.toggle, name, bool(value), apply, **options)
    elif not setting.mixed and isinstance(value, int | float):
        options |= {"step": 1} if kind is int else {"step": 0.1, "format": "%g"}
        form.control(st.number_input, name, kind(value), apply, **options)
    else:
        shown, options["key"] = (
            json.dumps(value) if isinstance(value, list) else str(value),
            f"{options['key']}-text",
        )
        form.control(st.text_input, name, shown, lambda text: apply(_parsed(text.strip())), **options)


def _title(setting: Setting, value: Any) -> str:
    if value is None:
        return "No limit"
    if setting.mixed and isinstance(value, float):
        return f"{100 * value:.12g}%"
    return f"{value:,.12g}" if isinstance(value, int | float) else str(value)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return _WORDS.get(text.casefold(), text)


def _apply_file(name: str, content: bytes) -> None:
    workspace, config = state.workspace(), ClassificationConfig.from_file(content, name=name)
    _use(config)
    roles = " and the columns' roles" if config.role_arguments() else ""
    later = " The roles will apply to the table that you load." * bool(roles and not workspace.inputs.table)
    workspace.notices = [f"The settings{roles} of '{name}' were applied.{later}"]


def _files() -> None:
    with st.expander("Configuration file"):
        download_state(
            "Download the configuration",
            lambda now: now.config_file().to_json().encode(),
            "classification_config.json",
            mime="application/json",
            disabled=bool(form.problems()),
            help="The settings, the tolerance, and the columns' roles and types.",
        )
        purpose = "A classification_config.json. Any roles that it names replace the present ones."
        form.upload("Upload a configuration", "config", _apply_file, help=purpose)
    st.button(
        "Reset the settings",
        icon=":material/restart_alt:",
        help="Back to the protocol's defaults.",
        on_click=_reset,
    )


def _reset() -> None:
    form.drop_drafts()
    form.drop_refusal("config")
    state.workspace().notices = []
    _use(ClassificationConfig())
