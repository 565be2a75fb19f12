"""The built-in example: Adult, with three releases. CREDIT.md says whose data it is."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.example.hierarchies import example_hierarchies
from utility_core.tables.original import Original
from utility_core.tables.read import read_table
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

CREDIT = "Adult, by Barry Becker and Ronny Kohavi, UCI Machine Learning Repository, CC BY 4.0."
ROLES = Roles(
    target="income",
    quasi_identifiers=("age", "sex", "race", "marital-status", "native-country"),
    sensitive=("occupation",),
)
_RELEASES = {
    "Mild": (5, {"age": 1, "marital-status": 1, "native-country": 2}),
    "Medium": (25, {"age": 3, "marital-status": 1, "native-country": 1}),
    "Harsh": (100, {"age": 4, "race": 1, "marital-status": 3, "native-country": 2}),
}


@cache
def example_tables() -> tuple[Table, tuple[Table, ...]]:
    """The original and its releases. Visitors share them: they are public, and never changed."""
    table = read_table(Path(__file__).with_name("adult.csv.gz"), name="Adult")
    original, releases = Original(table, ROLES, example_hierarchies()), []
    for label, (k, levels) in _RELEASES.items():
        made = make_release(original, make_method(k=k, levels=levels))
        name = f"{label}: k={made.risk.k}, {made.risk.suppressed_rows / table.rows:.1%} suppressed"
        releases.append(replace(made.table, name=name))
    return table, tuple(releases)


__all__ = ["CREDIT", "ROLES", "example_hierarchies", "example_tables"]
