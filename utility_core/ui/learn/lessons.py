"""The lessons: a control, what it shows in a sentence, and the picture."""

import math
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from utility_core import learn
from utility_core.figures import learn as figures
from utility_core.glossary import TERMS
from utility_core.measures import SCORES
from utility_core.rules.baskets import ONE, UNKNOWN, ZERO
from utility_core.ui import form
from utility_core.ui.widgets import answer, chart, md


def _slider(label: str, least: Any, most: Any, default: Any, purpose: str) -> Any:
    held, apply = form.remembered(f"learn/{label}", default)
    shown = held if type(held) is type(default) and least <= held <= most else default
    return form.control(
        st.slider, label, shown, apply, key=f"learn-{label}", min_value=least, max_value=most, help=purpose
    )


def _switch(label: str) -> bool:
    held, apply = form.remembered(f"learn/{label}", False)
    return form.control(st.toggle, label, bool(held), apply, key=f"learn-{label}")


def _show_release(release: learn.Blurred, key: str, given_away: np.ndarray | None = None) -> None:
    picture, table = st.columns([3, 2])
    with picture:
        chart(figures.classes_figure(release, given_away), key)
    table.dataframe(release.table.sort_values("class", kind="stable"), hide_index=True, height=460)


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
    _show_release(release, "classes")


def leaks() -> None:
    st.write(
        f"This file has **k = {learn.LEAK_K}** for age and weight. A neighbour knows everyone's age and "
        "weight, and saw on which day each went to the doctor. Put more in the file, and watch k."
    )
    visit_day = _switch("Add the day of the visit")
    repeated = _switch(f"Give each person {learn.LEAK_K} rows, one for each test")
    leak = learn.leak(visit_day, repeated)
    if repeated:
        why = f"k counts rows, and each crowd of {learn.LEAK_K} is one person. Name the person's key."
    elif visit_day:
        why = "k covers only the columns that you named, and the day splits a crowd. Name it too."
    else:
        why = "Everyone in their crowd has the same one. l-diversity guards against that."
    answer(
        f"The file has k = {leak.release.risk.k}, yet the neighbour learns the diagnosis of "
        f"{leak.given_away.sum()} of the {len(leak.given_away)} people. {why}",
        "unsure",
    )
    _show_release(leak.release, "leaks", leak.given_away)


def budgets() -> None:
    st.write(
        "A clinic publishes how many of its patients have diabetes, with noise added. Ann has diabetes. You "
        "know all the other patients, and wonder whether she is one. **ε** limits what the count tells you."
    )
    held, apply = form.remembered("learn/ε", 1.0)
    titles = {epsilon: f"{epsilon:g}" for epsilon in learn.EPSILONS}
    purpose = "Smaller is safer, and noisier."
    epsilon = form.choice("ε", held, titles, apply, key="learn-ε", widget=st.select_slider, help=purpose)
    odds = math.exp(epsilon)
    share = math.ceil(1000 * odds / (1 + odds)) / 1000
    sure = "may now be all but certain" if share == 1 else f"are now at most {share:.1%} sure"
    answer(
        f"At ε = {epsilon:g}, Ann makes no count more than {odds:,.2f} times as likely. If you were 50% sure "
        f"that she is a patient, you {sure}. The price: the count is off by {learn.mean_error(epsilon):.1f} "
        "on average."
    )
    chart(figures.noisy_count_figure(epsilon), "noisy-count")
    st.write(
        "The noise is the same for twelve patients as for a million, so large tables pay less. If you "
        "publish twice, the two ε add up. ε does not hide what is true of many, such as that diabetes comes "
        "with age. Differentially private synthetic data is drawn from many such counts, which share one ε."
    )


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
    missed = f"finds none of the {ill}" if ill > 1 else "misses the one person"
    answer(
        f"It is right about {scores.accuracy:.0%} of the people, yet {missed} with diabetes. "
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
        "A shop wants to share its baskets, but not that **people who buy coffee buy pills**. GIH "
        "(generating-itemset hiding) goes after the rule's items: it turns "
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
            "unsure" if hidden else "neutral",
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
