"""The Scorecard's controls: the family, the user's requirements, and the methods' settings."""

from typing import Any

import streamlit as st

from utility_core.measures.measure import Measure
from utility_core.rules.wording import listed
from utility_core.scorecards.families import CRITERIA
from utility_core.ui import form, state
from utility_core.ui.anonymise.parameters import number_control
from utility_core.ui.rule_hiding.settings import decoys
from utility_core.ui.widgets import md
from utility_core.workspace.requests.scorecard import (
    SCORECARDS,
    ScoreClassifier,
    ScoreClusters,
    ScoreFamily,
    ScoreTables,
)

_UNITS = {"seconds": " (s)", "megabytes": " (MB)"}


def choose_family() -> type[ScoreFamily]:
    inputs = state.workspace().inputs
    for_table = ScoreClassifier if inputs.roles.target else ScoreClusters
    default = for_table.family.key if inputs.table and not inputs.baskets else ""
    chosen, apply = form.remembered("scorecard/family", default)
    family = form.choice(
        "What the method must do",
        chosen,
        {key: kind.family.title for key, kind in SCORECARDS.items()},
        apply,
        key="scorecard-family",
        widget=st.segmented_control,
        required=True,
        help="Methods are compared within a family, as each family has its own idea of failure and quality.",
    )
    return SCORECARDS[family]


def _entry(controls: form.Form[Any], field: str, name: str) -> dict[str, Any]:
    """Binds a control to one entry of a mapping. Emptying the control takes the entry out."""

    def apply(value: float | None) -> None:
        held = {**getattr(controls.request, field), name: value}
        controls.ask(**{field: {key: entry for key, entry in held.items() if entry is not None}})

    return {"apply": apply, "key": controls.key(f"{field}-{name}")}


def _limit(controls: form.Form[Any], measure: Measure) -> None:
    label = f"{measure.title}, at {'least' if measure.higher_is_better else 'most'}"
    limit = controls.request.limits.get(measure.key)
    options = _entry(controls, "limits", measure.key)
    options |= {"value": None, "min_value": 0.0, "placeholder": "No limit", "help": measure.help}
    if measure.is_share:
        form.percent(label, limit, step=5.0, **options)
    else:
        label += _UNITS.get(measure.form, "")
        form.control(st.number_input, label, limit, step=0.1, format="%g", **options)


def requirements(kind: type[ScoreFamily]) -> None:
    """They judge what was measured, so a change shows at once, and stops no run."""
    controls, measures = form.Form(kind), kind.family.measures
    st.subheader("Your requirements", anchor=False)
    for key in CRITERIA:
        _limit(controls, measures[key])
    with st.expander("More limits"):
        for key in (key for key in measures if key not in CRITERIA):
            _limit(controls, measures[key])
    with st.expander("Weights"):
        for key in CRITERIA:
            form.control(
                st.slider,
                measures[key].title,
                round(controls.request.weights.get(key, 1)),
                **_entry(controls, "weights", key),
                min_value=0,
                max_value=5,
                help="How much this criterion counts in the score that ranks the methods.",
            )


def say_if_random(kind: type[ScoreFamily]) -> None:
    asked: Any = form.Form(kind).request
    if isinstance(asked, ScoreTables):
        drawn = [contender.title for contender in asked.contenders if contender.is_random]
    else:
        drawn = ["The decoys"] * bool(asked.decoys)
    if drawn:
        st.caption(md(f"{listed(drawn)}: drawn afresh in each run, so the figures vary from run to run."))


def methods(kind: type[ScoreFamily]) -> None:
    if not issubclass(kind, ScoreTables):
        decoys(kind)
        return
    controls, family = form.Form(kind), kind.family
    chosen = controls.request.contenders
    st.subheader("Methods", anchor=False)
    form.choices(
        "Methods to score",
        [contender.key for contender in chosen],
        {key: contender.title for key, contender in family.contenders.items()},
        lambda keys: controls.ask(methods=keys),
        key=controls.key("methods"),
        help="Each is run several times to time it, so fewer are quicker.",
    )
    for name, setting in family.settings(chosen).items():
        value = controls.request.settings.get(name, setting.default)
        number_control(setting.parameter, value, **_entry(controls, "settings", name))
    if kind is ScoreClassifier:
        purpose = "The Evaluate page and the command use 10, which takes three times as long."
        controls.enter(st.number_input, "Folds", "folds", min_value=2, max_value=20, help=purpose)
    form.control(
        st.text_area,
        "Constraints",
        "\n".join(controls.request.constraints),
        lambda text: controls.ask(constraints=tuple(line for line in text.splitlines() if line.strip())),
        key=controls.key("constraints"),
        placeholder="age in 17..90",
        help="For consistency, one a line: `age in 0..120`, `sex in {F, M}` or `postcode decides city`.",
    )
