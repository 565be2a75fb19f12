from pathlib import Path

import pandas as pd
import pytest

from utility_core.rules.read import read_baskets
from utility_core.studies.raw_files import earlier_baskets, earlier_hierarchy
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.inputs import BasketSource

FIXTURE = Path(__file__).parents[1] / "fixtures" / "study-v2-baskets.ulens"
"""Saved in format 2, from a file in cp1252 with a title, and a count before each of its 12 baskets."""


def test_a_study_keeps_the_baskets_that_its_results_are_of():
    opened = read_study(FIXTURE.read_bytes(), "old")
    for study in (opened, read_study(study_bytes(opened.state), "again")):
        baskets = study.reader.baskets(study.state.inputs).baskets.to_lists()
        assert (len(baskets), baskets[:2]) == (13, [["Sales"], ["2", "bread", "£5 piña"]])
        assert (set(study.results), study.outdated) == ({"mine", "hide"}, ())
        assert study.results["mine"].to_dict()["transactions"] == 13


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("a,b\nb\n", ["a", "b"]),
        ("a|b,c\nd|e,c,g\nd|e,c\n", ["a|b", "c"]),
        ("day,shop,items\nMo,x,['a']\nMo,x,['b']\nTu,x,['a']\n", ["day=Mo", "items=['a']", "shop=x"]),
        (
            "age,sex\nAge in years,Sex at birth\n" + "30,f\n31,f\n" * 3,
            ["age=Age in years", "sex=Sex at birth"],
        ),
    ],
)
def test_other_files_are_read_as_they_were(text, first):
    source = earlier_baskets(BasketSource("shop.csv", text.encode()))
    assert read_baskets(source.content, source.options).baskets.to_lists()[0] == first


def test_a_hierarchy_keeps_its_spellings_and_the_code_page_of_its_table():
    content = "Logroño;WEST;*\nCádiz;West;*\n".encode("cp1252")
    hierarchy = earlier_hierarchy(content, "h.csv", [pd.DataFrame({"town": ["Logroño", "Cádiz"]})])
    assert hierarchy.frame().to_numpy().tolist() == [["Logroño", "WEST", "*"], ["Cádiz", "West", "*"]]
