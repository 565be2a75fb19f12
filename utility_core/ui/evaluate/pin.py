"""Curves and scores that are kept on the screen, to compare with those of another setting or release."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from utility_core.evaluation.comparison import ModelResult
from utility_core.prediction.models import model_in_sentence
from utility_core.prediction.scores import Scores
from utility_core.ui import state, work
from utility_core.ui.evaluate.view import View, finished_view
from utility_core.workspace.requests.evaluate import Evaluate

_PIN = "evaluate/pin"


@dataclass(frozen=True)
class Pin:
    predicts: tuple[str, tuple[str, ...]]
    """The target and its classes. Scores for another target cannot be compared."""
    release: str
    model: str
    settings: Mapping[str, Any]
    conditions: Mapping[str, Scores]

    @classmethod
    def of(cls, view: View, result: ModelResult) -> "Pin":
        evaluation, name, after = view.evaluation, result.model.name, result.judged_conditions[1]
        conditions = {f"pinned_{condition}": result.conditions[condition] for condition in ("input", after)}
        return cls(
            (evaluation.target, evaluation.classes), view.release.name, name, _settings(name), conditions
        )

    def sentence(self) -> str:
        """What was pinned, with the settings that have changed since."""
        now = _settings(self.model)
        changed = [f"{name} {value}" for name, value in self.settings.items() if now.get(name) != value]
        return f"Pinned: {', '.join([model_in_sentence(self.model), *changed])}, on {self.release}"


def _settings(model: str) -> dict[str, Any]:
    config, roles = state.workspace().config, state.workspace().inputs.roles
    folds = {"folds": config.n_folds, "seed": config.random_state, "shuffle": config.shuffle}
    predictors = {"from": " + ".join((*roles.quasi_identifiers, *roles.features))}
    return config.params_of(model) | config.preprocessing_of(model) | folds | predictors


def pinned(view: View | None) -> Pin | None:
    """It is in the workspace's scratch, so it goes when a table does, and no study holds it."""
    pin = state.workspace().scratch.get(_PIN)
    if pin is None or view is None or view.result is None:
        return None
    return pin if pin.predicts == (view.evaluation.target, view.evaluation.classes) else None


def pin_button(view: View | None) -> None:
    held = pinned(view) is not None
    st.button(
        "Unpin" if held else "Pin",
        icon=":material/keep_off:" if held else ":material/keep:",
        key="pin",
        disabled=not (held or (view and view.result and work.is_current(Evaluate))),
        help="Keeps these curves and scores on the screen, to compare with another setting or release.",
        on_click=_unpin if held else _pin,
    )


def _pin() -> None:
    if (view := finished_view()) and view.result and work.is_current(Evaluate):
        state.workspace().scratch[_PIN] = Pin.of(view, view.result)


def _unpin() -> None:
    state.workspace().scratch.pop(_PIN, None)
