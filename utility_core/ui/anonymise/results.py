"""A release that was made: what speaks against it, what it keeps, and what it looks like."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from utility_core.anonymization.make import is_clear
from utility_core.anonymization.methods import make_method
from utility_core.api.anonymize import AnonymizationResult
from utility_core.disclosure.identifiers import id_warning
from utility_core.disclosure.wording import coverage_sentence
from utility_core.evaluation.results import Evaluation
from utility_core.prediction.models import MODELS
from utility_core.ui import state, widgets, work
from utility_core.ui.anonymise.hand_over import hand_over
from utility_core.ui.risk.findings import show_findings
from utility_core.ui.risk.measures import show_measures
from utility_core.workspace.requests.anonymise import Anonymise

BUTTON = "Make the release"
_PREVIEW_ROWS, _HEIGHT = 200, 420


def lead(result: AnonymizationResult | None) -> None:
    if result is None:
        start = f"Choose a method and its settings in the sidebar, then press {BUTTON}."
        widgets.answer("The release is being made." if state.workspace().is_working_on(Anonymise) else start)
        return
    clear = is_clear(result._document) and not result.warnings
    tone: widgets.Tone = "bad" if result.status == "stop" else "good" if clear else "unsure"
    work.lead(Anonymise, BUTTON, result.sentence, tone)
    if promise := _promise(result):
        st.markdown(widgets.md(promise))


def _promise(result: AnonymizationResult) -> str:
    return make_method(**result._document["settings"]).promise


def show(result: AnonymizationResult) -> None:
    document = result._document
    st.subheader(widgets.md(result.name), anchor=False)
    curve, rows = st.columns(2) if result._preview else (st.container(), st.container())
    with curve:
        if result._preview:
            _curve(result._preview)
        elif reason := result._context.get("preview_reason"):
            st.caption(widgets.md(f"No model was tried on it. {reason}"))
    with rows:
        frame, first = result._table.frame, state.workspace().inputs.roles.quasi_identifiers
        order = sorted(frame.columns, key=lambda name: name not in first)
        st.dataframe(frame[order].head(_PREVIEW_ROWS).astype(str), hide_index=True, height=_HEIGHT)
        st.caption("The release's first rows, with the quasi-identifiers first.")
    show_findings(document, "made")
    # The identifiers have their finding.
    said = id_warning(document["id_columns"]) if document["findings"] else None
    widgets.show_warnings(text for text in result.warnings if text != said)
    hand_over(Anonymise, result, lambda current: current)
    lines = [coverage_sentence(document), *(note for note in document["notes"] if note != _promise(result))]
    if levels := document.get("levels"):
        lines.append(f"Levels: {', '.join(f'{name} {level}' for name, level in levels.items())}.")
    if (search := document.get("search", {})).get("optimal"):
        lines.append(f"None of the {search['lattice_size']:,} generalisations loses less.")
    st.caption("  \n".join(map(widgets.md, filter(None, lines))))
    with st.expander("Its risk and structural quality", icon=":material/straighten:"):
        show_measures(document, document["quality"], result._context["original_risk"], "made")
    if search.get("shortlist"):
        with st.expander("The shortlist", icon=":material/checklist:"):
            st.caption(
                "These scores are from the folds used for choosing. The evaluation gives the ones to report."
            )
            st.dataframe(_shortlist(search, levels), hide_index=True)


def _curve(evaluation: Evaluation) -> None:
    release = evaluation.releases[0]
    model = next(iter(release.classifiers))
    if evaluation.classes:
        per_class = evaluation.baseline.per_class
        label = min(per_class, key=lambda name: (per_class[name].rows < 10, per_class[name].rows))
        figure, about = evaluation.roc_figure(release.name, model, label), f"Finding '{label}'"
    else:
        figure, about = evaluation.prediction_figure(release.name, model), f"Predicting '{evaluation.target}'"
    widgets.chart(figure.update_layout(height=_HEIGHT), "made-curve")
    st.caption(
        widgets.md(
            f"{about} with {MODELS[model].in_sentence}, on {evaluation.config.n_folds} folds: a quick look. "
            "For a verdict, open its evaluation."
            + " Go by Real rows: the output curve grades the release on its own rows."
            * (not release.paired)
        )
    )


def _shortlist(search: Mapping[str, Any], chosen: Mapping[str, int] | None) -> pd.DataFrame:
    metric = search.get("metric", "auc")
    return pd.DataFrame(
        {
            "Levels": ", ".join(f"{name} {level}" for name, level in one["levels"].items()),
            "Quick estimate": f"{one[f'proxy_{metric}']:.3f}",
            "Model's score": f"{one[metric]:.3f}",
            "Note": ", ".join(["chosen"] * (one["levels"] == chosen) + ["least loss"] * one["least_loss"]),
        }
        for one in sorted(search["shortlist"], key=lambda one: -one[metric])
    )
