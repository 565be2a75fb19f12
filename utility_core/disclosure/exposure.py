"""Where the risk lies: which columns and rows expose most. It explains the findings, and adds none."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from utility_core.disclosure.inference import guessing_auc
from utility_core.disclosure.reidentification import picks
from utility_core.progress import Progress, part
from utility_core.provenance.provenance import MOST_COLUMNS, Provenance
from utility_core.serialise import Undefined

_MOST_ROWS_LISTED = 10


@dataclass(frozen=True)
class Guessing:
    """How well a model predicts a sensitive column from the quasi-identifiers."""

    auc: float | Undefined
    original_auc: float | Undefined


@dataclass(frozen=True)
class ExposingColumn:
    name: str
    quasi_identifier: bool
    adds: float
    """The share of people who are found by knowing it on top of the (other) quasi-identifiers."""


@dataclass(frozen=True)
class ExposedRow:
    row: int
    """From 1."""
    chance: float
    chance_all_columns: float


@dataclass(frozen=True)
class Exposure:
    guessing: Mapping[str, Guessing] = field(default_factory=dict)
    exposing_columns: tuple[ExposingColumn, ...] = ()
    exposed_rows: tuple[ExposedRow, ...] = ()


def measure_exposure(provenance: Provenance, progress: Progress) -> Exposure:
    guessing, named = _guessing(provenance, part(progress, 0, 2)), list(provenance.original.quasi_identifiers)
    by_named, by_all = picks(provenance, named), picks(provenance, [*named, *provenance.outside])
    nobody = provenance.links and not provenance.links.share.low
    if isinstance(by_named, Undefined) or isinstance(by_all, Undefined) or nobody:
        return Exposure(guessing)
    columns, names = [], [*named, *provenance.outside][:MOST_COLUMNS]
    for step, name in enumerate(names):
        progress(0.5 + step / len(names) / 2, "Trying each column")
        known = [other for other in named if other != name] if name in named else [*named, name]
        varied = picks(provenance, known)
        assert not isinstance(varied, Undefined)
        adds = (by_named.share - varied.share) * (1 if name in named else -1)
        columns.append(ExposingColumn(name, name in named, max(0.0, adds)))
    rows = []
    if len(by_named.rows) == len(by_all.rows):
        for place in np.lexsort((-by_all.chances, -by_named.chances))[:_MOST_ROWS_LISTED]:
            chances = float(by_named.chances[place]), float(by_all.chances[place])
            rows += [ExposedRow(int(by_named.rows[place]) + 1, *chances)] if any(chances) else []
    return Exposure(guessing, tuple(sorted(columns, key=lambda column: -column.adds)), tuple(rows))


def _guessing(provenance: Provenance, progress: Progress) -> dict[str, Guessing]:
    names, found = provenance.original.roles.sensitive, {}
    for step, name in enumerate(names):
        auc = before = guessing_auc(provenance, name, part(progress, 2 * step, 2 * len(names)))
        if provenance.has_original:
            before = guessing_auc(provenance.as_original, name, part(progress, 2 * step + 1, 2 * len(names)))
        found[name] = Guessing(auc, before)
    return found
