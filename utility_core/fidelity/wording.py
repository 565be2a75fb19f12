"""Structural quality as it is shown."""

from utility_core.display import Block, table
from utility_core.errors import quoted
from utility_core.fidelity.quality import Quality
from utility_core.measures import QUALITY
from utility_core.serialise import Undefined, defined
from utility_core.tables.reading import ReleaseKind

_COLUMN_HEADER = ("Column", "Missing", "Granularity loss", "Non-uniform entropy", "Measured against")


def given_up_sentence(quality: Quality) -> str:
    return f"It gives up {quoted(quality.given_up, 12)} altogether." if quality.given_up else ""


def quality_blocks(quality: Quality, kind: ReleaseKind) -> list[Block]:
    """The figures that describe this kind of release, each with its meaning or why it has no value."""
    figures = ((measure, quality.figure(key)) for key, measure in QUALITY.items() if kind in measure.kinds)
    rows = (
        [
            measure.title,
            measure.show(defined(value)),
            f"Undefined: {value.reason}." if isinstance(value, Undefined) else measure.meaning,
        ]
        for measure, value in figures
    )
    columns = (
        [
            name,
            f"{column.missing_share:.1%}",
            QUALITY["granularity_loss"].show(defined(column.granularity_loss)),
            QUALITY["entropy_loss"].show(defined(column.entropy_loss)),
            "its hierarchy" if column.from_hierarchy else "the original's values",
        ]
        for name, column in quality.columns.items()
        if kind != "synthetic"
    )
    return table(["Quality", "Value", "Meaning"], rows, left=3) + table(_COLUMN_HEADER, columns)
