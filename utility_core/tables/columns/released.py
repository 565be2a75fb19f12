"""A release's column, read in the light of the original's."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from utility_core.errors import Message, quoted
from utility_core.tables.columns import dates
from utility_core.tables.columns.codes import as_states, is_among
from utility_core.tables.columns.column import (
    STRAY_SHARE,
    Column,
    unread_warning,
    with_date_spans,
    with_spans,
)
from utility_core.tables.columns.date_style import day_first, in_local_time, with_date_order
from utility_core.tables.columns.marks import are_many_numbers, find_marks
from utility_core.tables.columns.values import (
    COMMA,
    LISTS,
    MISSING,
    POINT,
    NumberStyle,
    accounting_numbers,
    also_in,
    matches,
    parse_span,
    places_in,
    plain_numbers,
    set_members,
    unwrap,
)
from utility_core.tables.table import Table

_TOKEN = "[a-z][a-z0-9]{8,}"
"""Labels that are no set, number or sign for missing. A million pseudonyms thus need no search each."""


def released_column(table: Table, name: str, original: Column) -> Column:
    """The column `name` of a release, which stands for `original`."""
    codes = (*original.missing_codes, *table.variable(name).missing)
    column = _read(table, name, original, is_among(table.labels(name), codes))
    # A release's own codes respell the original's, as Stata's `.a` does. If that has none, they hide values.
    codes = as_states(codes) if original.coded.any() else original.missing_codes
    stars = tuple(label for label in original.star_values if label != "*" or _stars_kept(column, original))
    return replace(column, missing_codes=codes, star_values=stars, declared=original.declared)


def _stars_kept(column: Column, original: Column) -> bool:
    """Where one star is a rating, a release that has more of them than the original hides cells by it."""
    return column.counts[column.labels == "*"].sum() <= original.counts[original.labels == "*"].sum()


def _read(table: Table, name: str, original: Column, absent: np.ndarray) -> Column:
    if not original.ordered:
        return _released_categories(table, name, original, absent)
    labels = table.labels(name)
    overruled = table.options.decimal or table.options.date_order
    if labels.equals(original.labels) and not overruled and original.missing[absent].all():
        return replace(original, name=name, codes=table.codes(name), warnings=())
    warnings: list[str] = []
    if original.kind == "date":
        style, warnings = (
            (original.date_style, [])
            if table.made_here
            else with_date_order(table, name, original.date_style)
        )
        days = in_local_time(labels, _plain_dates(labels, style, original), original.labels, original.value)
        serial = plain_numbers(labels, POINT) - dates.SERIAL_1970
        inside = (serial >= original.distinct[0] - 366) & (serial <= original.distinct[-1] + 366)
        days = np.where(inside & (serial + dates.SERIAL_1970 > 3000), serial, days)
        column = with_date_spans(name, table, style.snapped(days), style, absent, original)
    else:
        column = _released_numbers(table, name, original, absent)
        if len(column.unread) and original.distinct[0] > 3000 and original.distinct[-1] < 80_000:
            # The original may hold a spreadsheet's serial numbers for dates that the release writes out.
            style = dates.DateStyle(days_first=day_first(labels) is not False)
            serial = dates.plain_dates(labels, style) + dates.SERIAL_1970
            if not np.isnan(serial[column.unread]).any():
                column = with_spans(name, "numeric", table, serial, parse_span, absent, original)
    foreign = column.unread[~also_in(labels[column.unread], original.labels)]
    if are_many_numbers(len(column.distinct), column.counts[~column.missing].sum()):
        # A mark of the release's own, such as `_RARE_`, hides a value, however many cells hold it.
        foreign = foreign[~find_marks(labels[foreign], column.counts[foreign])]
    stray = column.counts[foreign].sum()
    if stray > max(1, STRAY_SHARE * column.counts[~column.missing | absent].sum()) or (
        stray and column.missing.all()
    ):
        cells = quoted(labels[foreign][:3])
        note = Message(
            f"{stray:,} cells of '{name}' in '{table.name}', such as {cells}, are no {original.kind} value "
            "or range, so the column is categorical in this release.",
            cells=cells,
        )
        # A column of masks or named bands is meant so. A few among numbers may be a fault.
        doubt = (note,) if stray < column.counts[~column.missing].sum() else ()
        return replace(
            _released_categories(table, name, original, absent), unread=foreign, notes=(note,), warnings=doubt
        )
    notes = ["Commas are decimal marks."] if column.style == COMMA else []
    if other_scale(column, original):
        notes.append("The numbers are not on the original's scale. They are read as they are, as band codes.")
    warnings += unread_warning(table, column)
    return replace(column, notes=tuple(notes), warnings=(*column.warnings, *warnings))


def _plain_dates(labels: pd.Index, style: dates.DateStyle, original: Column) -> np.ndarray:
    """The original's own labels are not parsed again."""
    known = np.where(style == original.date_style, original.single_values(), np.nan)
    days = np.append(known, np.nan)[places_in(labels, original.labels)]
    if (new := np.isnan(days)).any():
        days[new] = dates.plain_dates(labels[new], style)
    return days


def _released_numbers(table: Table, name: str, original: Column, absent: np.ndarray) -> Column:
    """`20,24` is a set, a decimal or (as `20,240`) a grouped number: take what fits the original best."""
    labels = table.labels(name)
    if table.options.decimal == ",":
        styles = [COMMA]
    elif not matches(labels, ".*,.*").any():
        # Without commas, the points could still all be separating thousands.
        dotted = labels[matches(labels, r".*[0-9]\.[0-9].*")]
        grouped = len(dotted) and not matches(dotted, r".*\.(?:[0-9]{1,2}(?:\D.*)?|[0-9]{4}.*)").any()
        styles = [POINT, COMMA] if grouped and not table.made_from and not table.options.decimal else [POINT]
    elif table.options.decimal == ".":
        styles = [LISTS, POINT]
    else:
        styles = [COMMA, LISTS, POINT] if original.style == COMMA else [LISTS, POINT, COMMA]
    known = set(original.distinct.tolist()) if len(styles) > 1 else set()
    mean = np.average(original.value[~original.missing], weights=original.counts[~original.missing])
    spread = np.ptp(original.distinct) or 1.0

    def misfit(column: Column) -> tuple[int, int, float]:
        read = ~column.missing
        odd = [place for place, members in column.members.items() if not known.issuperset(members)]
        far = np.abs(column.value - mean) > 3 * spread
        shift = abs(np.average(column.value[read], weights=column.counts[read]) - mean) if read.any() else 0
        strange = column.counts[odd].sum() + column.counts[far].sum()
        # The original's own style, or sets of its values, are no accident. Others are told by their mean.
        expected = column.style == COMMA if original.style == COMMA else bool(column.members)
        distance = 0.0 if expected else round(shift / spread, 3)
        return int(column.counts[column.unread].sum()), int(strange), distance

    def read(style: NumberStyle) -> Column:
        plain, parse = plain_numbers(labels, style), partial(parse_span, style=style)
        if not np.isnan(accounting_numbers(original.labels, original.style)).all():
            plain = np.fmax(plain, accounting_numbers(labels, original.style))
        if original.other_spellings:  # labels whose codes are read as numbers
            places = original.labels.get_indexer(labels)
            plain = np.where(places >= 0, original.single_values()[places], plain)
        return replace(with_spans(name, "numeric", table, plain, parse, absent, original), style=style)

    column = min(map(read, styles), key=misfit)
    restored = partial(_with_lost_digits, known=original.distinct)
    sets = {place: tuple(restored(np.array(members)).tolist()) for place, members in column.members.items()}
    value, low, high = map(restored, (column.value, column.low, column.high))
    return replace(column, value=value, low=low, high=high, members=sets)


def _with_lost_digits(numbers: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Spreadsheets and R write 15 or 16 digits of 17. A number that near to a `known` one is that one."""
    nearest = known[np.searchsorted(known[:-1] / 2 + known[1:] / 2, numbers)]
    # Whole numbers this long are keys, which differ in their last digit.
    same = (np.abs(numbers - nearest) <= 1e-14 * np.abs(nearest)) & (np.abs(nearest) < 1e14)
    return np.where(same, nearest, numbers)


def other_scale(column: Column, original: Column) -> bool:
    single = (column.low == column.high)[~column.missing].all() and len(column.distinct) > 1
    if not single or len(column.distinct) > 100 or (column.distinct % 1).any():
        return False
    outside = (column.value < original.distinct[0]) | (column.value > original.distinct[-1])
    narrow = np.ptp(column.distinct) < np.ptp(original.distinct) / 10 and column.distinct[0] <= 2
    return bool(column.counts[outside].sum() > column.counts[~column.missing].sum() / 2 or narrow)


def _spelling(label: str) -> str:
    """What stays of a label when a tool changes its case or writes 7 as 7.0 or True as 1."""
    spelling = re.sub(r"^(-?)0*(\d+?)(?:[.,]0+)?$", r"\1\2", " ".join(label.casefold().split()))
    return {"true": "1", "false": "0"}.get(spelling, spelling)


def _released_categories(table: Table, name: str, original: Column, absent: np.ndarray) -> Column:
    labels = table.labels(name)
    places = places_in(labels, original.labels)
    known = np.where((places >= 0) & ~absent, original.value[places], np.nan)
    own = np.flatnonzero(~np.isnan(known))
    members: dict[int, tuple[float, ...]] = dict(zip(own.tolist(), zip(known[own].tolist()), strict=True))
    texts = np.full(len(labels), None, object)
    texts[own] = labels[own]
    new = (places < 0) & ~absent
    if (tokens := new & matches(labels, _TOKEN)).any():
        spellings = original.labels.append(pd.Index(list(original.other_spellings.values()), dtype="str"))
        new[tokens] = also_in(labels[tokens], spellings.str.lower())
    if len(foreign := np.flatnonzero(new)):
        recorded = original.labels[~original.missing].tolist()
        exact = dict(zip(recorded, original.value[~original.missing].tolist(), strict=True))
        spelled: dict[str, str | None] = {}
        for label in recorded:
            spelled[_spelling(label)] = None if _spelling(label) in spelled else label

        for label, other in original.other_spellings.items():
            if label in exact:
                spelled.setdefault(_spelling(other), label)

        def find(text: str) -> str | None:
            return text if text in exact else spelled.get(_spelling(text))

        for place, text in zip(foreign.tolist(), labels[foreign].tolist(), strict=True):
            whole = find(text) or find(unwrap(text)[0])
            if whole is None and _is_missing_token(unwrap(text)[0]):
                continue
            parts = [whole] if whole else sorted(find(part) or part for part in set_members(text))
            if all(part in exact for part in parts):
                members[place] = tuple(sorted(exact[part] for part in parts))
            texts[place] = text if len(parts) == 1 and place not in members else ",".join(parts)
    value, categories = pd.factorize(pd.Index(texts, dtype="str"), sort=True)
    value = np.where(value < 0, np.nan, value)
    return Column(name, "categorical", table.codes(name), labels, value, value, value, categories, members)


def _is_missing_token(text: str) -> bool:
    """Among labels, `Unknown` is a label that a hierarchy may well give."""
    return bool(re.fullmatch(MISSING, text)) and text.casefold() not in ("unknown", "missing")
