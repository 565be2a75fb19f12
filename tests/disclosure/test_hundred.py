from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import utility_core
from utility_core.disclosure.hundred import found_sentence, in_words, of_hundred, people_found
from utility_core.disclosure.result import Risk
from utility_core.figures.hundred import hundred_people
from utility_core.measures.measure import Interval
from utility_core.serialise import Undefined

NOBODY = Risk(
    rows=1000,
    suppressed_rows=0,
    released_rows=1000,
    reidentified_share=0.0,
    reidentified_share_all_columns=0.0,
)


def drawn(risk):
    """How many figures of each kind: a head and a body each end in a gap."""
    traces = hundred_people({"Release": risk}).data
    return {trace.name: int(np.isnan(trace.x).sum()) // 2 for trace in traces}


def test_a_hand_worked_table_is_drawn_as_100_figures():
    # One in each of 5 classes is picked rightly, of 50 people; with the job there are 10 classes.
    table = pd.DataFrame({"town": list("ABCDE") * 10, "job": list("xy") * 25})
    assert drawn(utility_core.risk(table, quasi_identifiers=["town"]).risk) == {
        "10 by their quasi-identifiers": 10,
        "20 if the other columns are known too": 10,
        "not found": 80,
    }


@pytest.mark.parametrize(
    ("share", "figures", "words"),
    [
        (0, 0, "0"),
        (1e-7, 1, "fewer than 1"),
        (0.004, 1, "fewer than 1"),
        (0.126, 13, "13"),
        (0.998, 99, "more than 99"),
        (1, 100, "100"),
    ],
)
def test_a_risk_is_rounded_neither_to_nobody_nor_to_everybody(share, figures, words):
    assert (of_hundred(share), in_words(share)) == (figures, words)


def test_any_shares_make_100_figures_of_which_one_at_least_is_marked():
    for named, by_all, margin in np.sort(np.random.default_rng(0).random((20, 3)) ** 8):
        shares = {"reidentified_share": named, "reidentified_share_all_columns": by_all}
        figures = drawn(replace(NOBODY, reidentified_margin=margin, **shares))
        assert sum(figures.values()) == 100 and figures.get("not found", 0) <= min(99, 100.5 - 100 * by_all)


@pytest.mark.parametrize(
    "risk",
    [
        replace(NOBODY, reidentified_share=Undefined("the noise hides whose the rows are")),
        replace(NOBODY, reidentified_share_all_columns=Undefined("it was not measured")),
        replace(NOBODY, kind="synthetic", own_row_share=Interval(0, 0, 1)),
    ],
)
def test_nobody_is_drawn_as_safe_where_the_figure_is_not_known(risk):
    ((label, count),) = drawn(risk).items()
    assert (label.startswith("Anyone may be at risk"), count) == (True, 100)
    assert "is not known" in found_sentence(risk, NOBODY)


def test_copies_that_could_go_unnoticed_are_drawn():
    risk = replace(NOBODY, kind="synthetic", own_row_share=Interval(0, 0, 0.19))
    assert drawn(risk) == {"up to 19 cannot be ruled out": 19, "not found": 81}
    assert found_sentence(risk, None) == "Of 100 people, none were found, but up to 19 could go unnoticed."


def test_people_whom_the_file_names_are_found_whatever_k_is():
    table = pd.DataFrame({"town": ["A"] * 50, "email": [f"person{n}@example.org" for n in range(50)]})
    risk = utility_core.risk(table, quasi_identifiers=["town"]).risk
    assert (risk.k, people_found(risk).by_all_columns, drawn(risk)) == (50, 1, {"100 named outright": 100})
