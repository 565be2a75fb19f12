"""Rows that a key in the file links. An observer sees them together, so the set is the thing to hide."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from utility_core.disclosure.findings import Finding, Outcomes, Severity, count_people
from utility_core.disclosure.identifiers import removal
from utility_core.disclosure.result import Risk
from utility_core.errors import quoted
from utility_core.provenance.keys import household_key, naming_columns
from utility_core.provenance.provenance import Provenance
from utility_core.serialise import Undefined
from utility_core.tables.columns.cells import cell_codes, is_replaced
from utility_core.tables.constant import CONSTANT_SHARE, constant_share, in_any_row
from utility_core.tables.keys import key_codes
from utility_core.tables.table import count_distinct, group_rows, people_in_classes

_NO_LINK = Undefined("no key in the file links one person's rows")
FEW_VALUES = 10
"""Such a column is no stop where only suppressed rows hide it: to know their sex finds nobody."""


class Link(NamedTuple):
    columns: tuple[str, ...]
    units: np.ndarray
    """Shape (n_rows,). Each row's person or household as the file shows it, numbered from 0."""


def person_link(provenance: Provenance) -> Link | None:
    """The person's key as far as it stays, or else a pseudonym under another name."""
    table, original, people = provenance.subject.table, provenance.original, provenance.people
    key = [name for name in provenance.key if name in table.frame.columns and len(table.labels(name)) > 1]
    if len(provenance.key) == 1 and key:
        return Link(tuple(key), key_codes(table, key, original.roles.missing))
    if people is None:
        return None
    # One part of a key, or a key under another name, links rows only if it all but tells people apart.
    parts = [name for name in key if name not in original.quasi_identifiers]
    candidates = [key] if parts else []
    naming = naming_columns(original) - {household_key(original)}
    candidates += [[n] for n in table.columns if n in naming or n not in original.table.frame.columns]
    count = count_distinct(people)
    for names in candidates:
        units = key_codes(table, names)
        if units.max() + 1 >= CONSTANT_SHARE * count:
            steady = [name for name in names if name not in original.quasi_identifiers]
            if constant_share(people, 1 + key_codes(table, steady)) >= CONSTANT_SHARE:
                return Link(tuple(steady), group_rows([people, key_codes(table, steady)])[0])
    return None


def household_link(provenance: Provenance) -> Link | None:
    key, table = household_key(provenance.original), provenance.subject.table
    if key and key in table.frame.columns and len(table.labels(key)) > 1:
        return Link((key,), key_codes(table, [key]))
    return None


def row_sets(units: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A number for each unit, equal where units have the same values as often, in any order.

    It is the sum of the values' 64-bit hashes.
    """
    sums = np.zeros(units.max() + 1, np.uint64)
    np.add.at(sums, units, pd.util.hash_array(values.astype(np.float64) + 0.5))
    return sums


def units_alike(units: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each unit, how many have its set of rows, itself included."""
    kind = pd.factorize(row_sets(units, classes))[0]
    return np.bincount(kind)[kind]


def with_linked_records(risk: Risk, provenance: Provenance, required_k: int | None) -> Risk:
    link = person_link(provenance)
    if link is not None and provenance.shown.any():
        # People whose rows are all suppressed join no class.
        seen = np.bincount(link.units, provenance.shown) > 0
        alike = units_alike(link.units, provenance.classes)[seen]
        risk = replace(risk, k_linked=int(alike.min()))
        if provenance.kind != "synthetic":
            risk = risk.with_outcomes(_linked_findings(provenance, link, seen, required_k))
    else:
        risk = replace(risk, k_linked=_NO_LINK)
    links = [] if provenance.kind == "synthetic" else filter(None, [link, household_link(provenance)])
    return risk.with_outcomes([found for one in links for found in _given_away(provenance, one)])


def _linked_findings(
    provenance: Provenance, link: Link, seen: np.ndarray, required_k: int | None
) -> Outcomes:
    if link.units.max() + 1 == len(link.units):
        return []
    classes, shifted = provenance.classes, list[str]()
    if provenance.kind != "generalised" and not required_k:
        classes, shifted = _known_cells(provenance, link.units)
    everyone = units_alike(link.units, classes)
    alike = everyone[seen]
    in_class = people_in_classes(classes, link.units)[classes]
    by_a_row = np.full(len(seen), len(seen))
    np.minimum.at(by_a_row, link.units[provenance.shown], in_class[provenance.shown])
    claimed = required_k or int(by_a_row[seen].min())
    alone, short = int((alike == 1).sum()), int((alike < claimed).sum())
    if not short and not shifted and alone <= (by_a_row == 1).sum():
        return []
    if not short and not alone:
        return []
    sentence = f"{quoted(link.columns)} links each person's rows. Taken together, "
    if alone:
        alone = int((everyone == 1).sum())  # suppressed rows raise no finding, but their number shows too
        sentence += f"the rows of {alone:,} of {count_people(len(everyone))} are like nobody else's"
    else:
        sentence += f"the rows of {count_people(short)} are like those of too few others"
    sentence += f": k is {alike.min():,} and not {claimed:,}." if short else "."
    if shifted:
        sentence += f" Shifting {quoted(shifted)} keeps the time between a person's rows."
    severity: Severity = "stop" if required_k and short else "caution"
    remedy = removal(provenance.original, link.columns)
    return [Finding("linked_records", severity, link.columns, sentence, alone or short, remedy)]


def _known_cells(provenance: Provenance, units: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A perturbed file's classes by what an observer can know, and the dates that are merely shifted.

    Distorted values differ in every row, but nobody knows them. Of shifted dates, the gaps are known.
    """
    original, cells, shifted = provenance.original, [np.zeros_like(units)], []
    for name in original.quasi_identifiers:
        if not is_replaced(provenance.release, name):
            cells.append(provenance.codes(name))
        elif original.column(name).kind == "date":
            gaps = _gaps(units, provenance.subject.column(name).row_values())
            true = _gaps(provenance.original_people, original.column(name).row_values())
            kept = np.isin(row_sets(units, gaps), row_sets(provenance.original_people, true))
            if kept[np.bincount(units) > 1].mean() >= CONSTANT_SHARE and (gaps > 0).any():
                cells.append(pd.factorize(gaps)[0])
                shifted.append(name)
    return group_rows(cells)[0], shifted


def _gaps(units: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Whole seconds since the unit's first date; -1 for none."""
    first = pd.Series(days).groupby(units).transform("min").to_numpy()
    return np.nan_to_num(np.round((days - first) * 86_400), nan=-1)


def _given_away(provenance: Provenance, link: Link) -> Outcomes:
    """Columns that are constant under the key, but are hidden differently in its rows."""
    original, table, partners = provenance.original, provenance.subject.table, provenance.partners
    is_household = link.columns == (household_key(original),)
    units = provenance.original_people
    if is_household:
        units = key_codes(original.table, link.columns)
    exposed, grave = {}, False
    for name in original.quasi_identifiers:
        true, shown = cell_codes(original.column(name)), provenance.codes(name)
        share = constant_share(units, true)
        if share < CONSTANT_SHARE or name in link.columns:
            continue
        group, hidden = link.units, np.ones(table.rows, bool)
        if partners is not None and provenance.exact and provenance.has_original:
            group, hidden = group_rows([group, true[partners]])[0], true[partners] > 0
        elif not provenance.has_original or not true.all():
            # A cell that was empty all along hides nothing.
            column = provenance.subject.column(name)
            hidden = (column.labels != "")[column.codes]
        rows = hidden & (shown == 0) & in_any_row(group, shown > 0)
        if provenance.has_original and (share == 1 or group is not link.units):
            # Two ranges leave only their overlap, and two draws of noise average out.
            labels = np.bincount(group[shown > 0][group_rows([group[shown > 0], shown[shown > 0]])[1]])
            rows |= np.isin(group, np.flatnonzero(labels > 1))
        if rows.any():
            exposed[name] = rows
            grave |= len(original.column(name).distinct) > FEW_VALUES or bool(provenance.shown[rows].any())
    if not exposed:
        return []
    people = provenance.count(np.logical_or.reduce(list(exposed.values())))
    whose = "household" if is_household else "person"
    sentence = (
        f"{quoted(link.columns)} links a {whose}'s rows, which agree in {quoted(exposed)} but show "
        f"it differently. For {count_people(people)}, one row gives away what another hides."
    )
    remedy = removal(original, link.columns)
    severity: Severity = "stop" if grave and provenance.kind == "generalised" else "caution"
    return [Finding("derivable", severity, (*exposed, *link.columns), sentence, people, remedy)]
