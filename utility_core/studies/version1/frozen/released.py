"""A release's column, read in the light of the original's."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from utility_core.studies.version1.frozen import dates
from utility_core.studies.version1.frozen.columns import STRAY_SHARE, Column, date_order, with_spans
from utility_core.studies.version1.frozen.numbers import (
    COMMA,
    LISTS,
    MISSING,
    POINT,
    NumberStyle,
    matches,
    parse_span,
    plain_numbers,
    set_members,
    unwrap,
)
from utility_core.studies.version1.frozen.table import Table


def released_column(table: Table, name: str, original: Column) -> Column:
    if not original.ordered:
        return _released_categories(table, name, original)
    labels = table.labels(name)
    overruled = table.decimal or table.date_order
    if labels.equals(original.labels) and not overruled:
        return replace(original, name=name, codes=table.codes(name))
    if original.kind == "date":
        days_first = date_order(table, name, original.days_first)
        parse = partial(dates.parse_date_span, days_first=days_first)
        days = dates.plain_dates(labels, days_first)
        serial = plain_numbers(labels, POINT) - dates.SERIAL_1970
        inside = (serial >= original.distinct[0] - 366) & (serial <= original.distinct[-1] + 366)
        days = np.where(inside & (serial + dates.SERIAL_1970 > 3000), serial, days)
        column = with_spans(name, "date", table, days, parse, original)
    else:
        column = _released_numbers(table, name, original)
        if len(column.unread) and original.distinct[0] > 3000 and original.distinct[-1] < 80_000:
            # The original may hold a spreadsheet's serial numbers for dates that the release writes out.
            serial = dates.plain_dates(labels, dates.day_first(labels) is not False) + dates.SERIAL_1970
            if not np.isnan(serial[column.unread]).any():
                column = with_spans(name, "numeric", table, serial, parse_span, original)
    foreign = column.unread[~labels[column.unread].isin(original.labels)]
    stray = column.counts[foreign].sum()
    if stray > max(1, STRAY_SHARE * column.counts[~column.missing].sum()) or (stray and column.missing.all()):
        return _released_categories(table, name, original)
    return column


def _released_numbers(table: Table, name: str, original: Column) -> Column:
    """`20,24` is a set, a decimal or (as `20,240`) a grouped number: take what fits the original best."""
    labels = table.labels(name)
    if table.decimal == ",":
        styles = [COMMA]
    elif not matches(labels, ".*,.*").any():
        # Without commas, the points could still all be separating thousands.
        dotted = labels[matches(labels, r".*[0-9]\.[0-9].*")]
        grouped = len(dotted) and not matches(dotted, r".*\.(?:[0-9]{1,2}(?:\D.*)?|[0-9]{4}.*)").any()
        styles = [POINT, COMMA] if grouped and not table.made_from and not table.decimal else [POINT]
    elif table.decimal == ".":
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
        return replace(with_spans(name, "numeric", table, plain, parse, original), style=style)

    return min(map(read, styles), key=misfit)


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


def _released_categories(table: Table, name: str, original: Column) -> Column:
    labels = table.labels(name)
    places = original.labels.get_indexer(labels)
    known = np.where((places >= 0), original.value[places], np.nan)
    members = {int(place): (float(known[place]),) for place in np.flatnonzero(~np.isnan(known))}
    texts: list[str | None] = [
        None if np.isnan(k) else t for t, k in zip(labels.tolist(), known, strict=True)
    ]
    if len(foreign := np.flatnonzero(places < 0)):
        own = original.labels[~original.missing].tolist()
        exact = dict(zip(own, original.value[~original.missing].tolist(), strict=True))
        spelled: dict[str, str | None] = {}
        for label in own:
            spelled[_spelling(label)] = None if _spelling(label) in spelled else label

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
