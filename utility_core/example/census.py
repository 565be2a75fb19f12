"""Adult, with four releases. CREDIT.md says whose data it is."""

from functools import cache
from pathlib import Path

from utility_core.example.example import Example, ExampleRelease
from utility_core.example.hierarchies import example_hierarchies
from utility_core.tables.formats.read import read_table
from utility_core.tables.roles import Roles

_UNNEEDED = (
    "workclass",
    "education",
    "education-num",
    "relationship",
    "capital-gain",
    "capital-loss",
    "hours-per-week",
)
"""The columns with no role. They single people out at any k, so the last release leaves them out."""

CENSUS = Example(
    credit="Adult, by Barry Becker and Ronny Kohavi, UCI Machine Learning Repository, CC BY 4.0.",
    roles=Roles(
        target="income",
        quasi_identifiers=("age", "sex", "race", "marital-status", "native-country"),
        sensitive=("occupation",),
    ),
    read=lambda: read_table(Path(__file__).with_name("adult.csv.gz"), name="Adult"),
    hierarchies=cache(example_hierarchies),
    releases=(
        ExampleRelease(
            "Mild: k={k}, {suppressed} suppressed",
            {"k": 5, "levels": {"age": 1, "marital-status": 1, "native-country": 2}},
        ),
        ExampleRelease(
            "Medium: k={k}, {suppressed} suppressed",
            {"k": 25, "levels": {"age": 3, "marital-status": 1, "native-country": 1}},
        ),
        ExampleRelease(
            "Harsh: k={k}, {suppressed} suppressed",
            {"k": 100, "levels": {"age": 4, "race": 1, "marital-status": 3, "native-country": 2}},
        ),
        ExampleRelease(
            "Trimmed: k={k}, {suppressed} suppressed",
            {"k": 50, "l": 2, "levels": {"age": 2, "race": 1, "marital-status": 2, "native-country": 3}},
            {"identifiers": _UNNEEDED},
        ),
    ),
)
