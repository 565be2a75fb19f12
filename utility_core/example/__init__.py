"""The built-in examples: a real census table, and invented visits to a hospital."""

from utility_core.example.census import CENSUS
from utility_core.example.example import Example
from utility_core.example.hierarchies import example_hierarchies
from utility_core.example.hospital import HOSPITAL
from utility_core.tables.table import Table

EXAMPLES = {"census": CENSUS, "hospital": HOSPITAL}
CREDIT, ROLES = CENSUS.credit, CENSUS.roles


def example_tables(name: str = "census") -> tuple[Table, tuple[Table, ...]]:
    """The original and its releases."""
    return EXAMPLES[name].tables()


def credited(credit: str | None) -> Example | None:
    """The example that a state's credit names."""
    return next((example for example in EXAMPLES.values() if example.credit == credit), None)


__all__ = ["CREDIT", "EXAMPLES", "ROLES", "Example", "credited", "example_hierarchies", "example_tables"]
