"""A column's type and form, found within the budget: a noisy vote, in which each cell speaks for itself."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.base import precision
from utility_core.anonymization.synthesis.budget import Noisy
from utility_core.anonymization.synthesis.cells import CLOCK, Cells, Form
from utility_core.anonymization.synthesis.declared import no_bounds
from utility_core.tables.columns.date_style import declared_date_style, packed_pattern, plausible
from utility_core.tables.columns.dates import FORMATS, ISO, DateStyle, periods, serial_dates
from utility_core.tables.columns.headers import header_meaning
from utility_core.tables.columns.values import COMMA, MISSING, POINT, NumberStyle, matches, plain_numbers
from utility_core.tables.table import Table

_DAY_FIRST = [form for form, months in FORMATS.items() if months < 12]
_MONTH_FIRST = [re.sub(r"^%d(.)%m", r"%m\1%d", form) for form in _DAY_FIRST if re.match("%d.%m", form)]
_NUMBERS = ["either mark", ".", ","]
_BALLOTS = pd.MultiIndex.from_tuples(
    [
        ("text", 0),
        ("padded", 0),
        *((mark, place) for mark in _NUMBERS for place in range(len(Form().steps))),
        *((form, place) for form in ("clock", *_DAY_FIRST, *_MONTH_FIRST) for place in (0, 1)),
    ]
)
"""All that a cell can vote for: its shape, and its place in `Form.steps`."""
_CLEAR = 4.5
"""In deviations. Noise alone lifts some ballot so far in one column of 1,500."""
_FEWEST = 0.02
"""The share of the rows that can set a column's decimals, or make it one of codes."""


class Written(NamedTuple):
    form: Form
    scale: float
    """The finest of its steps that clearly many cells need."""


def needs_vote(cells: Cells) -> bool:
    return cells.declared.kind != "categorical" and cells.declared.schema_type != "integer"


def find_form(
    table: Table, cells: Cells, labelled: np.ndarray, rows: float, ask: Callable[[np.ndarray], Noisy]
) -> Written | None:
    """None is for categories. `labelled` marks the cells whose text is known already."""
    declared = cells.declared
    numbers = NumberStyle(declared.decimal or ".")
    if not needs_vote(cells):
        return Written(Form(numbers), 1.0) if declared.kind == "numeric" else None
    dates = declared_date_style(cells.name, declared.date_format, table.options.date_order)
    shape, place = _ballots(table, cells, dates)
    voting = (
        ~cells.missing
        & ~matches(cells.texts, MISSING)
        & ~(labelled & (shape == "text") & (not declared.kind))
    )
    ballot = _BALLOTS.get_indexer(pd.MultiIndex.from_arrays([shape[voting], place[voting]]))
    noisy = ask(np.bincount(ballot, cells.counts[voting], len(_BALLOTS)))
    votes = pd.Series(noisy.counts, _BALLOTS)[noisy.counts > _CLEAR * noisy.sigma]
    shapes = votes.groupby(level=0).sum()
    dated = [form for form in shapes.index if "%" in form]
    totals = {"text": ["text"], "numeric": [*_NUMBERS, "padded"], "date": dated, "clock": ["clock"]}
    winner = max(totals, key=lambda kind: shapes.reindex(totals[kind]).sum())
    if (
        declared.minimum is not None
        and not declared.schema_type
        and winner == "text"
        and len(shapes) == 1
        and shapes["text"] > 0.9 * rows
    ):
        raise no_bounds(cells.name)
    codes = shapes.get("padded", 0) > _FEWEST * rows and header_meaning(cells.name) is None
    kind = declared.kind or ("text" if winner == "numeric" and codes else winner)
    if kind == "text":
        return None
    counted = totals[kind]
    if kind == "numeric":
        comma = shapes.get(",", 0) > shapes.get(".", 0)
        form = Form(COMMA if comma and not declared.decimal else numbers)
        counted = [","] if comma else ["either mark", "."]
    elif kind == "date" and dated and not dates.declared:
        usual = shapes[dated].idxmax()
        form = Form(replace(dates, form=usual, days_first=dates.days_first and usual not in _MONTH_FIRST))
    else:
        form = Form(dates if kind == "date" else None)
    needed = [place for (shape, place), count in votes.items() if shape in counted and count > _FEWEST * rows]
    narrow = kind == "numeric" and (declared.maximum or np.inf) - (declared.minimum or 0) <= 1
    return Written(form, form.steps[max(needed)] if needed else 100.0 if narrow else 1.0)


def _ballots(table: Table, cells: Cells, dates: DateStyle) -> tuple[np.ndarray, np.ndarray]:
    texts, kind = cells.texts, cells.declared.kind
    shape, place = np.full(len(texts), "text", object), np.zeros(len(texts), np.int64)

    def vote(where: np.ndarray, shapes: np.ndarray | str, form: Form, values: np.ndarray) -> None:
        shape[where], place[where] = shapes, precision(form.steps, values)

    if kind != "date":
        point, comma = (plain_numbers(texts, style) for style in (POINT, COMMA))
        # 1,234 could be either. A file with semicolons has them because its commas are decimal marks.
        continental = matches(texts, ".*,.*") & (table.reading.separator == ";")
        if mark := cells.declared.decimal:
            point, comma = (point, comma * np.nan) if mark == "." else (point * np.nan, comma)
        point[continental & ~np.isnan(comma)] = np.nan
        values = np.where(np.isnan(point), comma, point)
        marks = np.where(np.isnan(point), ",", np.where(np.isnan(comma), ".", "either mark"))
        vote(read := ~np.isnan(values), marks[read], Form(), values[read])
        shape[matches(texts, r"0\d+")] = "padded"
    if kind is None:
        vote(read := matches(texts, CLOCK), "clock", Form(None), Form(None).values(texts[read]))
    if kind != "numeric":
        packed = matches(texts, pattern) if (pattern := packed_pattern(cells.name)) else False
        waiting = np.flatnonzero(((shape == "text") & matches(texts, r"(?s).*\d.*")) | packed)
        for days_first in (dates.days_first, *([] if table.options.date_order else [False])):
            days, _, forms = periods(texts[waiting], replace(dates, days_first=days_first))
            forms = np.where(dates.declared & ~np.isnan(days), ISO, forms)
            read = np.isin(forms, [*_DAY_FIRST, *_MONTH_FIRST]) & (plausible(days) | (kind == "date"))
            vote(waiting[read], forms[read], Form(dates), days[read])
            waiting = waiting[~read]
    if kind == "date":
        days = np.where(shape == "text", serial_dates(texts), np.nan)
        vote(read := ~np.isnan(days), ISO, Form(dates), days[read])
    return shape, place
