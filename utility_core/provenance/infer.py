"""Whose rows are these? The first step of every measure: k means nothing for rows that are nobody's.

A pairing by id, position or order is taken as it is. One by matching is taken if it is no accident. Any other
release is linked by Fellegi and Sunter's model, and its kind follows from the share of rows that link. It is
synthetic only where that share is shown to be small, which a search that finds few links does not show alone.
"""

from dataclasses import replace

import numpy as np

from utility_core.progress import Progress, silent
from utility_core.provenance.exact import Equals, merged_repeats, whole_repeats
from utility_core.provenance.keys import person_key, repeating_key
from utility_core.provenance.links import Linker
from utility_core.provenance.provenance import Provenance
from utility_core.tables.keys import key_codes
from utility_core.tables.original import Original
from utility_core.tables.pairing.compare import compare
from utility_core.tables.reading import ReleaseKind
from utility_core.tables.release import Release
from utility_core.tables.roles import column_names
from utility_core.tables.table import group_rows

_MOST_ROWS = 0.9
"""A file holds real rows if this share of them fit a partner, or are copies."""
_MOST_CHANGED_ROWS = 0.6
"""The same for rows that were changed, of which the model misses more."""


def provenance_of(subject: Release | Original, progress: Progress = silent) -> Provenance:
    """Found when first asked for, and kept with the subject."""
    if Provenance not in subject.known:
        subject.known[Provenance] = _infer(subject, progress)
    return subject.known[Provenance]


def _infer(subject: Release | Original, progress: Progress) -> Provenance:
    original = subject if isinstance(subject, Original) else subject.original
    key = person_key(original)
    people = key_codes(original.table, key) if key else np.arange(original.table.rows)
    provenance = Provenance(subject=subject, original=original, original_people=people, key=key)
    if isinstance(subject, Original):
        return provenance.as_original
    table, maker = subject.table, subject.table.made_by if subject.table.made_here else None
    provenance = _paired(provenance, subject, np.arange(table.rows))
    unknown = provenance.partners is None and provenance.columns and not maker
    if unknown and (person := whole_repeats(subject, provenance.columns)) is not None:
        once = Release(table.take(np.unique(person, return_index=True)[1]), original)
        provenance = replace(_paired(provenance, once, person), people=person)
    if not provenance.exact and (provenance.partners is None or _is_perturbed(provenance)):
        provenance = _linked(provenance, progress)
    provenance = replace(provenance, kind=maker.kind if maker else _kind(provenance))
    return provenance if provenance.kind == "synthetic" else _with_people(provenance)


def _paired(provenance: Provenance, release: Release, place: np.ndarray) -> Provenance:
    """With the pairing of `release`, whose row `place[i]` is the subject's row i, if it shows real rows."""
    pairing, original = release.pairing, provenance.original
    if (rows := pairing.original_rows) is None:
        return provenance
    paired = replace(provenance, partners=rows[place], exact=pairing.exact)
    if pairing.exact or pairing.method != "matching":
        return paired
    # Matching finds rows that fit, which any small table of common values has, and a fresh sample too.
    columns = [compare(name, original.column(name), release.column(name)) for name in provenance.compared]
    fits = [column.fits(rows, np.arange(len(rows))) for column in columns if column.checkable]
    changed = {column.name for column in columns if column.treatment == "changed"}
    coarse = any(column.treatment in ("generalised", "relabelled") for column in columns) and not changed
    complete = len(rows) == original.table.rows
    holds = (
        changed <= set(original.quasi_identifiers)
        and np.mean(np.logical_and.reduce(fits)) >= (_MOST_ROWS if coarse or changed else 0.99)
        and (coarse or complete or Equals(release, pairing.sure_columns).is_subset)
    )
    return paired if holds and not (changed and _is_perturbed(paired)) else provenance


def _linked(provenance: Provenance, progress: Progress) -> Provenance:
    if not (names := provenance.compared):
        return provenance
    release, original = provenance.release, provenance.original
    # Columns that hold the original's rows, none more often, vouch for the rest however far those were moved.
    sure = release.pairing.sure_columns
    categories = [name for name in names if not original.column(name).ordered]
    real = provenance.declared in ("generalised", "perturbed") or provenance.partners is not None
    if not release.table.made_here:
        real = real or any(len(own) > 1 and Equals(release, own).is_subset for own in (sure, categories))
        real = real or _is_microaggregated(release, [n for n in names if n not in categories], categories)
    group, rows = group_rows([release.table.codes(name) for name in names])
    holdout = provenance.cells_of(provenance.holdout) if provenance.holdout else None
    linker = Linker(*provenance.cells, holdout, rows, np.bincount(group))
    invented = release.table.made_here and provenance.declared == "synthetic"
    links = linker.of_real_rows(progress) if real else linker.links(progress, invented=invented)
    return replace(provenance, links=links)


def _is_microaggregated(release: Release, numbers: list[str], categories: list[str]) -> bool:
    """Whether all rows share their numbers, as few did, and the categories are the original's to a row."""
    if not numbers or not categories:
        return False
    before, after = (
        np.bincount(group_rows([table.codes(name) for name in numbers])[0])
        for table in (release.original.table, release.table)
    )
    if after.min() == 1 or np.median(before) > 1:
        return False
    equals = Equals(release, categories)
    return np.array_equal(equals.before, equals.after)


def _is_perturbed(provenance: Provenance) -> bool:
    """Of real rows: whether a quasi-identifier was distorted, and that left somebody in a class of one."""
    people = provenance.people
    rows = np.arange(len(provenance.shown)) if people is None else np.unique(people, return_index=True)[1]
    sizes = np.bincount(provenance.classes[rows[provenance.shown[rows]]])
    return bool((sizes == 1).any()) and any(
        map(provenance.is_distorted, provenance.original.quasi_identifiers)
    )


def _kind(provenance: Provenance) -> ReleaseKind:
    if provenance.partners is None:
        if (links := provenance.links) is None:
            return "undetermined"
        needed = _MOST_CHANGED_ROWS if any(map(provenance.is_distorted, provenance.compared)) else _MOST_ROWS
        if links.drawn_again:
            return "synthetic"
        if links.share.estimate < needed:
            return "undetermined" if links.share.high > _MOST_ROWS else "synthetic"
    return "perturbed" if _is_perturbed(provenance) else "generalised"


def _with_people(provenance: Provenance) -> Provenance:
    release, key = provenance.release, provenance.key
    table = release.table
    if provenance.partners is None and provenance.people is None and provenance.kind != "undetermined":
        # A real row stands at most as often as the original has its unchanged cells.
        equals = Equals(release, [name for name in provenance.compared if provenance.is_kept(name)])
        group = group_rows([equals.release, *map(table.codes, provenance.compared)])[0]
        provenance = replace(provenance, people=merged_repeats(group, equals.before[equals.release].clip(1)))
    kept = all(map(release.has, key))
    if key and provenance.partners is not None and (provenance.exact or not kept):
        return replace(provenance, people=provenance.original_people[provenance.partners])
    if not key or not kept or all(len(table.labels(name)) < 2 for name in key):
        added = release.new_columns
        if not provenance.key:  # a tool's number for each equivalence class repeats just as a key does
            added = [name for name in added if provenance.splits_classes(table.codes(name))]
        key = column_names(repeating_key(table, added, provenance.original))
    return replace(provenance, key=key, people=key_codes(table, key)) if key else provenance
