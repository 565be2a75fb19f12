"""The point on each curve at which people are flagged, and what comes of it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from markupsafe import Markup

from utility_core.evaluation import summary
from utility_core.evaluation.results import Evaluation
from utility_core.glossary import TERMS
from utility_core.measures import SCORES
from utility_core.prediction.thresholds import OperatingPoint, at_recall, at_threshold
from utility_core.ui import form
from utility_core.ui.evaluate.scores import condition_name
from utility_core.ui.evaluate.view import View

Points = Mapping[str, OperatingPoint]
"""By condition."""
_FIXED = {
    "threshold": ("Threshold", 50, "People are flagged if their probability is at least this."),
    "recall": ("Recall", 80, "Each model gets the highest threshold that finds this share of the class."),
}


def choose_points(view: View) -> tuple[str, Points]:
    """The class, and its point in each condition."""
    assert view.result is not None
    with st.container(horizontal=True, key="threshold-controls"):
        label = _choose_class(view.evaluation)
        held, remember = form.remembered("evaluate/fixed", "threshold")
        titles = {name: title for name, (title, *_) in _FIXED.items()}
        fixed = form.choice("At a fixed", held, titles, remember, key="fixed", width=136)
        title, default, purpose = _FIXED[fixed]
        percent, remember = form.remembered(f"evaluate/{fixed}", default)
        options: dict[str, Any] = {"min_value": int(fixed == "recall"), "max_value": 100, "format": "%d%%"}
        form.control(st.slider, title, percent, remember, key=fixed, help=purpose, **options)
    find, positive = at_recall if fixed == "recall" else at_threshold, view.evaluation.classes.index(label)
    scored = view.result.scored.items()
    return label, {name: find(one, positive, percent / 100) for name, one in scored if name != "baseline"}


def _choose_class(evaluation: Evaluation) -> str:
    sizes = {name: scores.rows for name, scores in evaluation.baseline.per_class.items()}
    default = min(sizes, key=sizes.__getitem__) if len(sizes) == 2 else max(sizes, key=sizes.__getitem__)
    held, remember = form.remembered("evaluate/class", default)
    return form.choice(
        "Class",
        held if held in sizes else default,
        summary.class_labels(evaluation),
        remember,
        key="class",
        help="Scored against all other classes.",
        width=136,
    )


def show_confusion(view: View, label: str, points: Points) -> None:
    """The confusion matrices of the two conditions that the verdict compares, side by side."""
    assert view.result is not None
    names, roles = view.result.judged_conditions, view.evaluation.original.roles
    pair, share = [points[name] for name in names], SCORES["gain_kept"].show

    def cells(template: str, *values: object) -> Markup:
        return Markup().join(Markup(template).format(value) for value in values)

    def counts(title: str, kinds: tuple[str, str], *fields: str) -> Markup:
        found = (
            Markup('<td class="{}">{:,}</td>').format(kind, getattr(point, field))
            for point in pair
            for kind, field in zip(kinds, fields, strict=True)
        )
        return Markup('<tr><th scope="row" title="{0}">{0}</th>{1}</tr>').format(title, Markup().join(found))

    def shares(title: str, meaning: str, field: str) -> Markup:
        found = cells('<td colspan="2">{}</td>', *(share(getattr(point, field)) for point in pair))
        return Markup('<tr><th scope="row" title="{}">{}</th>{}</tr>').format(meaning, title, found)

    weighted = " (weighted)" * bool(roles.sample_weight)
    titles = (
        Markup("{} <small>at {}</small>").format(condition_name(name), share(min(point.threshold, 1)))
        for name, point in zip(names, pair, strict=True)
    )
    head = Markup('<tr><th rowspan="2">{}</th>{}</tr><tr>{}</tr>').format(
        "People" if view.evaluation.setup.baseline.rows.person is None else "Rows",
        cells('<th colspan="2" scope="colgroup">{}</th>', *titles),
        cells('<th scope="col"><small>{}</small></th>', *("Flagged", "Not flagged") * 2),
    )
    member = summary.class_labels(view.evaluation)[label]
    body = (
        counts(member, ("right", "wrong"), "true_positives", "false_negatives")
        + counts("All others", ("wrong", "right"), "false_positives", "true_negatives")
        + shares(f"Precision{weighted}", TERMS["Precision"], "precision")
        + shares(f"Recall{weighted}", SCORES["sensitivity"].meaning, "recall")
    )
    table = '<table class="figures matrices"><thead>{}</thead><tbody>{}</tbody></table>'
    st.html(str(Markup(table).format(head, body)))
