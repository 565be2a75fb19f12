"""The lessons: a control, what it shows in a sentence, and the picture."""

from typing import Any

import pandas as pd
import streamlit as st

from utility_core import learn
from utility_core.figures import learn as figures
from utility_core.glossary import TERMS
from utility_core.measures import SCORES
from utility_core.rules.baskets import ONE, UNKNOWN, ZERO
from utility_core.ui import state
from utility_core.ui.widgets import answer, chart, md


def _slider(label: str, least: Any, most: Any, default: Any, purpose: str) -> Any:
    memory = state.workspace().pages.setdefault("learn", {})
    memory[label] = st.slider(
        label, least, most, memory.get(label, default), key=state.key(label), help=purpose
    )
    return memory[label]


def crowds() -> None:
    st.write(
        "Someone who knows your age and weight can find your row. Raise **k** to hide each person in a crowd."
    )
    release = learn.blurred(_slider("k", 1, 7, 1, TERMS["k-anonymity"]))
    risk = release.risk
    classes = f"{risk.equivalence_classes} equivalence class{'es' * (risk.equivalence_classes > 1)}"
    answer(
        f"With {classes}, each person hides among at least {risk.k}, and {release.loss:.0%} of the detail is "
        f"lost. For {risk.disclosed_rows} of the 12, their class still gives the diagnosis away."
    )
    picture, table = st.columns([3, 2])
    with picture:
        chart(figures.classes_figure(release), "classes")
    table.dataframe(release.table.sort_values("class"), hide_index=True, height="content")


def thresholds() -> None:
    st.write("A model gives each person a probability. The **threshold** decides who is flagged.")
    threshold = _slider("Threshold", 0.0, 1.0, 0.5, "Everyone at or above it is flagged.")
    (cleared, alarms), (missed, found) = learn.at_threshold(threshold).confusion.to_numpy()
    answer(
        f"This threshold finds {found} of the {found + missed} people with diabetes, and wrongly flags "
        f"{alarms} of the other {cleared + alarms}. The ROC curve shows every threshold at once, and the AUC "
        "is the area under it."
    )
    left, right = st.columns(2)
    with left:
        chart(figures.threshold_figure(threshold), "threshold")
    with right:
        chart(figures.moving_roc_figure(threshold), "moving-roc")


def flattery() -> None:
    st.write("This model looks at nothing, and calls **everyone healthy**. Make the illness rarer.")
    ill = _slider("People with diabetes", 1, 6, 6, "Out of twelve.")
    scores = learn.always_no(ill)
    answer(
        f"It is right about {scores.accuracy:.0%} of the people, yet finds none of the {ill} with diabetes. "
        "Accuracy rises as the class gets rarer, while the AUC stays at chance. So verdicts use the AUC."
    )
    chart(figures.crowd_figure(ill), "crowd")
    values = {
        "accuracy": scores.accuracy,
        "sensitivity": scores.per_class["yes"].sensitivity,
        "auc": scores.auc,
    }
    for place, (metric, value) in zip(st.columns(len(values)), values.items(), strict=True):
        place.metric(SCORES[metric].title, f"{value:.2f}", help=SCORES[metric].help, border=True)


def hiding() -> None:
    limit = float(learn.THRESHOLDS.safe_support)
    st.write(
        "A shop wants to share its baskets, but not that **people who buy coffee buy pills**. GIH turns "
        f"cells into ? until fewer than {limit:.0%} of the baskets surely hold both."
    )
    step = learn.hiding_step(_slider("Step", 0, learn.hiding_steps(), 0, "Each step marks one cell."))
    support = f"Both are surely in {float(step.intervals.minsup):.0%} of the baskets"
    if step.marked is None:
        answer(f"{support}, so any miner finds the rule.")
    else:
        hidden = step.intervals.minsup < learn.THRESHOLDS.safe_support
        result = (
            "the rule is hidden. But whoever guesses that every ? was a ✓ has it back"
            if hidden
            else "not yet few enough"
        )
        answer(
            f"Basket {step.marked[0]} was the smallest that held both, and of the two items, "
            f"{step.marked[1]} was at least as common, so it became unknown. {support}: {result}.",
            "good" if hidden else "neutral",
        )
    signs = {ZERO: "", ONE: "✓", UNKNOWN: "?"}
    cells = {
        item: [signs[cell] for cell in step.baskets.column(i)] for i, item in enumerate(step.baskets.items)
    }
    frame = pd.DataFrame({"basket": [str(row + 1) for row in range(len(step.baskets))]} | cells)
    shaded = frame.style.map(lambda cell: "background-color: rgba(224,123,0,0.35)" if cell == "?" else "")
    st.dataframe(shaded, hide_index=True, height="content")


def glossary() -> None:
    entries = TERMS | {metric.title: metric.help for metric in SCORES.values()}
    for term in sorted(entries, key=str.casefold):
        st.markdown(f"**{md(term)}.** {md(entries[term])}")
