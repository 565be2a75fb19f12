"""Structural quality as rows of text, from its JSON form."""

from collections.abc import Mapping
from typing import Any

from utility_core.measures import QUALITY

Document = Mapping[str, Any]


def quality_rows(quality: Document) -> list[list[str]]:
    """A figure's title, its value, and its meaning or why it has none."""
    return [
        [
            figure.title,
            figure.show(quality[key]),
            figure.meaning if quality[key] is not None else _why(quality, key),
        ]
        for key, figure in QUALITY.items()
    ]


def _why(document: Document, key: str) -> str:
    return f"Undefined: {document[f'{key}_reason']}."


COLUMN_HEADER = ("Column", "Missing", "Granularity loss", "Non-uniform entropy", "Measured against")


def column_rows(quality: Document) -> list[list[str]]:
    """The rows under `COLUMN_HEADER`."""
    return [
        [
            name,
            f"{column['missing_share']:.1%}",
            *(QUALITY[key].show(column[key]) for key in ("granularity_loss", "entropy_loss")),
            "its hierarchy" if column["from_hierarchy"] else "the original's values",
        ]
        for name, column in quality["columns"].items()
    ]
