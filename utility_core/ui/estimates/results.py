"""One release's estimates, columns and associations."""

from collections.abc import Iterable, Sequence

import pandas as pd
import streamlit as st

from utility_core.fidelity import sentences
from utility_core.fidelity.sentences import Document
from utility_core.figures import estimates as figures
from utility_core.ui import form
from utility_core.ui.widgets import chart, md

_FIRST_SENTENCES = 4
_FIRST_CHARTS = 4


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], **help_texts: str) -> None:
    columns = {name: st.column_config.TextColumn(help=text) for name, text in help_texts.items()}
    columns |= {name: st.column_config.TextColumn(width="large") for name in ("Estimate", "What was done")}
    st.dataframe(pd.DataFrame(rows, columns=header), hide_index=True, column_config=columns)


def _bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {md(line)}" for line in lines))


def show_estimates(release: Document, notes: Sequence[str]) -> None:
    if not release["estimates"]:
        st.markdown("No column was found for a mean or a share. Choose the estimates above.")
        return
    if lines := sentences.estimate_sentences(release):
        _bullets(lines[:_FIRST_SENTENCES])
    if rest := lines[_FIRST_SENTENCES:]:
        with st.expander(f"{len(rest):,} more"):
            _bullets(rest)
    if drawn := sum(bool(own["original"]) for own in release["estimates"]):
        chart(figures.forest_figure(release), "forest")
        most = figures.MOST_ESTIMATES
        st.caption(
            "Each line is a 95% interval. Where the orange one lies on the blue one, the release gives the "
            "original's answer; an arrow is off the scale."
            + f" The worst {most} are drawn, and the table has all {drawn:,}."
            * (drawn > most)
        )
    overlap = "How much the two intervals share, from 0 to 1. Under 0.5, the estimate has shifted."
    _table(sentences.ESTIMATE_HEADER, sentences.estimate_rows(release), Overlap=overlap)
    st.caption(md(" ".join([*notes, *release["notes"]])))


def show_columns(release: Document, summary: str) -> None:
    st.markdown(md(summary))
    charted = {own["name"]: own for own in release["columns"] if own["distribution"]}
    worst = [own for own in charted.values() if own["change"] != "unchanged"][:_FIRST_CHARTS]
    for start in range(0, len(worst), 2):
        for offset, (place, column) in enumerate(zip(st.columns(2), worst[start:], strict=False)):
            with place:
                _distribution(column, f"distribution-{start + offset}")
    if any(own["change"] == "coarsened" for own in worst):
        st.caption("A range or group is drawn spread evenly over the values that it covers.")
    distance = "Between the two distributions: 0 is the same, 1 has nothing in common. A shuffle gives 0."
    _table(sentences.CHANGE_HEADER, sentences.change_rows(release), Distance=distance)
    if others := {name: name for name, own in charted.items() if own not in worst}:
        with st.expander("Chart another column"):
            held, apply = form.remembered("estimates/column", None)
            name = form.choice("Column", held, others, apply, key="estimates-column")
            _distribution(charted[name], "distribution-other")


def _distribution(column: Document, key: str) -> None:
    detail = f": {column['detail']}" if column["detail"] else ""
    st.markdown(f"**{md(column['name'])}** is {column['change']}{md(detail)}.")
    chart(figures.distribution_figure(column), key)


def show_associations(release: Document) -> None:
    st.markdown(md(sentences.association_sentence(release)))
    if release["associations"]:
        chart(figures.association_figure(release), "associations")
        st.caption(
            "A strength reads like a correlation. A shuffled column keeps its distribution, but not these."
        )
        _table(sentences.ASSOCIATION_HEADER, sentences.association_rows(release))


def show_releases(releases: Sequence[Document]) -> None:
    fidelity = "How well all distributions and associations are kept. 100% is the original."
    _table(sentences.RELEASE_HEADER, sentences.release_rows(releases), Fidelity=fidelity)
