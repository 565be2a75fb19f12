"""Whose rows are these? The first step of every measure: k means nothing for rows that are nobody's."""

from dataclasses import replace

import numpy as np

from utility_core.disclosure.copies import MOST_PEOPLE, find_copies, sample_people
from utility_core.disclosure.intact import has_own_categories, intact_columns, is_wider
from utility_core.disclosure.keys import key_codes, repeating_key
from utility_core.disclosure.nearest import nearest
from utility_core.disclosure.ownership import Ownership
from utility_core.disclosure.repeats import excess_repeats, whole_repeats
from utility_core.measures.measure import Interval
from utility_core.progress import Progress, silent
from utility_core.tables.cells import cell_codes, hidden_labels, is_replaced
from utility_core.tables.original import Original
from utility_core.tables.pairing.compare import compare
from utility_core.tables.release import Release
from utility_core.tables.table import ReleaseKind, group_rows


def trace(
    subject: Release | Original, progress: Progress = silent, *, missing_matches_any: bool = False
) -> Ownership:
    original = subject if isinstance(subject, Original) else subject.original
    key = original.roles.person or repeating_key(original.table, original.table.columns, original)
    people = key_codes(original.table, key) if key else np.arange(original.table.rows)
    own = Ownership(
        subject=subject,
        original=original,
        original_people=people,
        key=key,
        missing_matches_any=missing_matches_any,
    )
    if isinstance(subject, Original):
        return own.as_original
    table = subject.table
    declared = table.made_by.kind if table.made_by else "synthetic" if table.options.claimed_epsilon else None
    own = _paired(own, subject, np.arange(table.rows))
    if own.partners is None and own.columns and not declared:
        twins = whole_repeats(table, original.table, own.columns)
        if twins is not None:
            rows, place = np.unique(twins, return_inverse=True)
            own = replace(_paired(own, Release(table.take(rows), original), place), people=place, merged=rows)
    if own.partners is not None:
        own = replace(own, kind=declared if table.made_by and declared else _paired_kind(own))
    if own.partners is None or (own.kind == "perturbed" and not own.exact):
        own = _searched(own, declared, progress)
    return replace(own, people=None) if own.kind == "synthetic" else _with_keys(own)


def _paired(own: Ownership, release: Release, place: np.ndarray) -> Ownership:
    """With the pairing of `release`, whose row `place[i]` is the subject's row i, if it holds."""
    pairing, original = release.pairing, own.original
    rows = pairing.original_rows
    if rows is None:
        return own
    if pairing.method == "matching":
        # Any small table of common values can be matched, a fresh sample too.
        coarse = _looks_generalised(own)
        if not (coarse or pairing.exact or len(rows) == original.table.rows):
            return own
        trusted = coarse or (pairing.exact and len(pairing.sure_columns) > 1)
        names = pairing.sure_columns if trusted else own.columns
        columns = (compare(name, original.column(name), release.column(name)) for name in names)
        fits = [column.fits(rows, np.arange(len(rows))) for column in columns if column.checkable]
        if np.mean(np.logical_and.reduce(fits)) < (0.9 if coarse else 0.99):
            return own
    elif release.source.made_from is None and _partly_paired(own, rows[place]):
        return own
    return replace(own, partners=rows[place], exact=pairing.exact)


def _partly_paired(own: Ownership, partners: np.ndarray) -> bool:
    """Whether some rows are strangers to their partners: a few copies in place can pair a whole table."""
    if not own.points or len(partners) < 50:
        return False
    random = np.random.default_rng(0)
    rows = random.permutation(len(partners))[:MOST_PEOPLE]
    shown, true = own.points[1].take(rows), own.points[0].take(partners[rows])
    strangers = true.take(np.roll(np.arange(len(rows)), 1))
    differ, by_chance = ((shown.axes != other.axes).mean(axis=1) for other in (true, strangers))
    distance = shown.distances(true)
    # An intact column vouches for every row; and rotated numbers are far from their own.
    if ((by_chance > 0.1) & (differ < 0.02 * by_chance)).any() or (
        distance.all() and not shown.categorical.any()
    ):
        return False
    # Strangers are as often far as middling, where noise makes a row ever less often far.
    middling, far = np.quantile(shown.distances(strangers), [0.2, 0.6])
    far_rows = int((distance > far).sum())
    return (
        far_rows >= 5
        and far_rows > 0.7 * ((distance > middling).sum() - far_rows)
        and not _looks_generalised(own)
    )


def _smallest_class(own: Ownership) -> int:
    rows = np.arange(len(own.classes)) if own.people is None else np.unique(own.people, return_index=True)[1]
    sizes = np.bincount(own.classes[rows[own.shown[rows]]])
    return int(sizes[sizes > 0].min(initial=len(own.classes)))


def _looks_generalised(own: Ownership) -> bool:
    """Whether a quasi-identifier is mostly ranges, sets, blanks or broader names, or classes were merged."""
    original = own.original
    for name in original.quasi_identifiers:
        column, true = own.subject.column(name), original.column(name)
        if column.ordered:
            vague = (column.low < column.high) & ~column.labels.isin(true.labels)
        else:
            vague = np.isnan(column.single_values())
        hidden_before = true.counts[hidden_labels(true)].sum() / len(true.codes)
        if column.counts[vague | hidden_labels(column)].sum() / len(column.codes) - hidden_before > 0.5:
            return True
    before = len(group_rows([cell_codes(original.column(name)) for name in original.quasi_identifiers])[1])
    merged = own.classes.max() + 1 <= 0.6 * before and 2 * len(own.classes) > original.table.rows
    return bool(merged and _smallest_class(own) > 1)


def distorted_numbers(release: Release, declared: bool) -> list[str]:
    """The quasi-identifiers whose numbers were replaced. Band codes replace them too, but with far fewer."""
    return [
        name
        for name in release.original.quasi_identifiers
        if (column := release.column(name)).ordered
        and (declared or 2 * len(column.distinct) > len(release.original.column(name).distinct))
        and is_replaced(release, name)
    ]


def _paired_kind(own: Ownership) -> ReleaseKind:
    if _smallest_class(own) > 1:
        return "generalised"
    release = own.release
    categories = (name for name in own.original.quasi_identifiers if not own.original.column(name).ordered)
    swapped = release.pairing.exact and any(is_replaced(release, name) for name in categories)
    return "perturbed" if swapped or distorted_numbers(release, False) else "generalised"


def _searched(own: Ownership, declared: ReleaseKind | None, progress: Progress) -> Ownership:
    original, table, points = own.original, own.subject.table, own.points
    coarse = not declared and own.partners is None and _looks_generalised(own)
    if not points:
        return replace(own, kind=declared or own.kind)
    if coarse:
        points = [side.only(set(own.columns) - set(original.quasi_identifiers)) for side in points]
    twins = np.arange(table.rows)
    if own.people is not None:
        twins = np.unique(own.people, return_index=True)[1][own.people]
    elif len(points[0].axes):
        twins = excess_repeats(table, own.columns, points, None if coarse else 1)
    merged, place = np.unique(twins, return_inverse=True)
    true, shown = own.points[0], own.points[1].take(merged)
    people, unmerged = own.original_people, table.rows if own.people is None else 0
    copies = find_copies(true, shown, people, progress, unmerged)
    suspect = not declared and not coarse and copies.share.estimate < 0.9
    if suspect and (intact := intact_columns(true, shown, sample_people(people))):
        within = find_copies(true.only(intact), shown.only(intact), people, silent, unmerged)
        copies = within if within.share.low > copies.share.estimate else copies

    kind: ReleaseKind
    owned = copies.share.estimate * original.table.rows / len(merged)
    if declared or own.partners is not None:
        kind = declared or own.kind
    elif coarse:
        invented = copies.telling and copies.share.high < 0.2 and _smallest_class(own) == 1
        kind = "synthetic" if invented else "generalised"
        if not invented and not copies.share.low:
            # Broad labels hide a row's owner from the search, which is no proof that it has none.
            copies = replace(copies, share=Interval(copies.share.estimate, 0.0, 1.0), telling=False)
    elif copies.telling:
        moved = true.take(copies.rows).distances(shown.take(copies.partners)) > 0
        if 2 * moved.sum() > len(moved):
            kind = "perturbed" if owned > 0.6 else "synthetic"
        else:
            kind = "generalised" if owned >= 0.9 else "synthetic"
    else:
        # Rows that the original has too, and no more often, may well be a part of it.
        foreign = nearest(own.points[1].take(merged[:MOST_PEOPLE]), true).distance > 0
        kind = "synthetic" if foreign.any() or len(merged) < table.rows else "generalised"
    noisy = False
    if suspect and owned < 0.8:
        if kind != "generalised" and (own.partners is not None or has_own_categories(true, shown)):
            kind, noisy = "perturbed", True
        else:
            noisy = kind == "synthetic" and is_wider(true, shown)
    repeated = len(merged) < table.rows and (
        own.people is not None or not coarse or table.rows > original.table.rows
    )
    return replace(
        own, kind=kind, copies=copies, noisy=noisy, merged=merged, people=place if repeated else None
    )


def _with_keys(own: Ownership) -> Ownership:
    table, key = own.subject.table, own.key
    if key and own.partners is not None and (own.exact or key not in table.frame.columns):
        return replace(own, people=own.original_people[own.partners])
    if key is None or key not in table.frame.columns or len(table.labels(key)) < 2:
        added = [name for name in table.columns if name not in own.original.table.frame.columns]
        key = repeating_key(table, added, own.original)
    return replace(own, key=key, people=key_codes(table, key)) if key else own
