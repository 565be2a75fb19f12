"""The shown model's scores, in a table that is also the key to the curves."""

import streamlit as st
from markupsafe import Markup

from utility_core.figures.style import CONDITION_LINES
from utility_core.glossary import CONDITIONS, TERMS
from utility_core.ui.evaluate.pin import Pin
from utility_core.ui.evaluate.view import View

_SWATCHES = {"solid": "solid", "dot": "dotted"}


def condition_name(condition: str, *, short: bool = True) -> Markup:
    """After a stretch of its line."""
    line, title = CONDITION_LINES[condition], CONDITIONS[condition]
    border = f"{line.get('width', 3)}px {_SWATCHES.get(line['dash'], 'dashed')} {line['color']}"
    return Markup('<i style="border-top: {}"></i>{}').format(border, title.split(" (")[0] if short else title)


def show_scores(view: View, pin: Pin | None) -> None:
    evaluation, result = view.evaluation, view.result
    conditions = result.conditions if result else {"baseline": evaluation.baseline}
    measures = [evaluation.setup.measure(metric) for metric in evaluation.scoring.metrics]
    # The curves are of one class, and so is the AUC in their legend.
    titles = {"auc": "Mean AUC"} if len(evaluation.classes) > 2 else {}
    head = Markup("<th>{}</th>").format(result.model.title if result else "No model") + Markup().join(
        Markup('<th scope="col" title="{}">{}</th>').format(one.help, titles.get(one.key, one.title))
        for one in measures
    )
    rows = Markup().join(
        Markup('<tr><th scope="row" title="{}">{}</th>{}</tr>').format(
            TERMS.get(CONDITIONS[name].split(" (")[0], ""),
            condition_name(name, short=False),
            Markup().join(
                Markup("<td>{}</td>").format(one.show(scores.overall[one.key])) for one in measures
            ),
        )
        for name, scores in {**conditions, **(pin.conditions if pin else {})}.items()
    )
    note = Markup('<caption title="{0}"><span>{0}</span></caption>').format(pin.sentence()) if pin else ""
    table = '<table class="figures">{}<thead><tr>{}</tr></thead><tbody>{}</tbody></table>'
    st.html(str(Markup(table).format(note, head, rows)))
