"""Numbers or dates in bands."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.recipes.bands import Bands
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step
from utility_core.recipes.values import number_text, quantile, recoded, round_number
from utility_core.tables.columns.column import Column

_USUAL_BANDS = 20
_WIDTH = Parameter("Width", "How wide each band is. For dates, in years or months.", above_low=True)
_TOP = Parameter("Top band from", "Numbers from this on share one open band.", low=-math.inf)
_BOTTOM = Parameter(
    "Bottom band below", "Numbers below this share one open band, and the others start here.", low=-math.inf
)
_EDGES = Parameter(
    "Edges", "Where each band starts, in place of a width.", "numbers", low=-math.inf, advanced=True
)
_UNIT = Parameter(
    "Unit for dates",
    "What the width of a band of dates is counted in.",
    "choice",
    choices={"years": "Years", "months": "Months"},
    advanced=True,
)
_WHOLE = Parameter(
    "Whole numbers",
    "Write [20, 24] and not [20, 25). By default, if the numbers are whole.",
    "switch",
    advanced=True,
)


@dataclass(frozen=True, kw_only=True)
class Band(Step):
    key = "band"
    title = "Put in bands"
    about = "Replaces each number or date by the band that it lies in."
    kinds = ("numeric", "date")
    takes_bands = False

    width: float | None = _WIDTH.default(None)
    top: float | None = _TOP.default(None)
    bottom: float | None = _BOTTOM.default(None)
    edges: tuple[float, ...] = _EDGES.default(())
    unit: str | None = _UNIT.default(None)
    whole: bool | None = _WHOLE.default(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.edges and (self.width, self.top, self.bottom) != (None, None, None):
            raise InputError("It has edges beside a width, top or bottom. Give one or the other.")
        if list(self.edges) != sorted(set(self.edges)):
            raise InputError("Its edges do not rise. List each once, from the lowest.")
        if self.top is not None and self.bottom is not None and self.top <= self.bottom:
            raise InputError("Its top is not above its bottom. Exchange them.")
        if self.whole and not self._has_whole_edges(self.width):
            raise InputError("Its bands do not start at whole numbers. Remove 'whole'.")

    @classmethod
    def suggested(cls, column: Column) -> Self:
        return cls(columns=(column.name,), width=1 if column.kind == "date" else _usual_width(column))

    @property
    def reads_other_rows(self) -> bool:
        return self.width is None and not self.edges

    def _has_whole_edges(self, width: float | None) -> bool:
        return not any(number % 1 for number in (width, self.top, self.bottom, *self.edges) if number)

    def change(self, column: Column, draft: Draft) -> Change:
        bands, choices, how = (self._of_dates if column.kind == "date" else self._of_numbers)(column)
        change = recoded(column, bands.middles, f"'{column.name}' was put in bands {how}.", in_points=True)
        warnings = change.warnings
        if self.whole and column.kind == "numeric" and (column.distinct % 1).any():
            warnings += (
                f"'{column.name}' has fractions, and its bands are named by whole numbers. Each fraction "
                "is in the band of the whole number below it.",
            )
        return replace(change, bands=bands, choices=choices, warnings=warnings)

    def _of_dates(self, column: Column) -> tuple[Bands, dict[str, Any], str]:
        width, unit = self.width or 1, self.unit or "years"
        months = width * (12 if unit == "years" else 1)
        if self.edges or self.top is not None or self.bottom is not None:
            raise InputError(f"'{column.name}' holds dates, whose bands have only a width. Remove the rest.")
        if months % (column.date_style.months or 1) or months > 12_000:
            raise InputError(
                f"'{column.name}' cannot be cut every {width:g} {unit}. Give whole months or quarters, as it "
                "has, and at most 1,000 years."
            )
        how = f"of {width:g} {unit.removesuffix('s') if width == 1 else unit}"
        return Bands(column, months), {"width": width, "unit": unit}, how

    def _of_numbers(self, column: Column) -> tuple[Bands, dict[str, Any], str]:
        if self.unit:
            raise InputError(f"'{column.name}' holds numbers, and only dates have a unit. Remove it.")
        width = None if self.edges else self.width or _usual_width(column)
        whole = self._has_whole_edges(width) and (_is_whole(column) if self.whole is None else self.whole)
        how = f"of {number_text(width)}" if width else f"cut at {'; '.join(map(number_text, self.edges))}"
        ends = {"below {}": self.bottom, "from {} up": self.top}
        if opened := [form.format(number_text(end)) for form, end in ends.items() if end is not None]:
            how += f", with one for all {' and one for all '.join(opened)}"
        bottom = -math.inf if self.bottom is None else self.bottom
        bands = Bands(
            column, width or 1, self.edges, bottom, math.inf if self.top is None else self.top, whole
        )
        return bands, {"width": width, "whole": whole}, how


def _is_whole(column: Column) -> bool:
    return column.declared.schema_type != "number" and not (column.distinct % 1).any()


def _usual_width(column: Column) -> float:
    """The outer 1% at each end is left out, lest outliers set the scale."""
    width = round_number((quantile(column, 0.99) - quantile(column, 0.01)) / _USUAL_BANDS)
    return width if (column.distinct % 1).any() else max(width, 2.0)
