"""Findings on the rows themselves: copies of real people, and one person counted as several."""

import numpy as np

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes, Remedy, count_people
from utility_core.disclosure.reidentification import Picks, picks
from utility_core.errors import InputError, quoted
from utility_core.provenance.links import NOTABLE_SHARE, UNKNOWN
from utility_core.provenance.provenance import LOOK_ALIKES, NO_ORIGINAL, Provenance
from utility_core.serialise import Undefined

_FEWEST = 5
_USUAL_K = 5
STRONGER = Remedy("Make a release with stronger protection")


def unique_findings(
    provenance: Provenance, alone: np.ndarray, alone_before: np.ndarray, by_all: tuple[float, float]
) -> Outcomes:
    """For a generalised table. `alone` marks its rows whose class is one person's, as `alone_before` did.

    `by_all` has the share of people whom all columns single out, and the original's.
    """
    people, in_original = provenance.count(alone), provenance.as_original.count(alone_before)
    outcomes: Outcomes = []
    if not provenance.has_original:
        outcomes.append(NotChecked("copied_rows", NO_ORIGINAL.reason))
    if not people:
        return outcomes
    names = provenance.original.quasi_identifiers
    if not provenance.has_original:
        sentence = f"The quasi-identifiers alone single out {count_people(people)}."
        return [*outcomes, Finding("unique_rows", "caution", names, sentence, people, STRONGER)]
    held = _held(provenance)
    grave = 2 * people >= in_original or (
        2 * people >= in_original * held and 2 * by_all[0] >= by_all[1] * held
    )
    repeated = (np.bincount(provenance.classes)[provenance.classes[alone]] > 1).all()
    if repeated and not grave and not (provenance.original.roles.person and _claims_no_k(provenance)):
        return []  # each is a class of repeated rows, which has a finding of its own
    if _hidden_by_blanks(provenance):
        sentence = (
            f"The pattern of blanks singles out {count_people(people)}. Each looks like others only if a "
            "blank is taken to match anything."
        )
        return [Finding("unique_rows", "caution", names, sentence, people, STRONGER)]
    sentence = (
        f"The rows of {count_people(people)} are so little changed that the quasi-identifiers fit them and "
        f"nobody else; in the original, that holds for {in_original:,}."
    )
    return [Finding("copied_rows", "stop" if grave else "caution", names, sentence, people, STRONGER)]


def _claims_no_k(provenance: Provenance) -> bool:
    """As a recipe of steps alone: the size of its smallest class in rows is an accident, and no promise."""
    maker = provenance.subject.table.made_by
    return maker is not None and not maker.k


def _held(provenance: Provenance) -> float:
    """The share of the original's people whom a file of real rows holds. Sampling hides none of them."""
    share = provenance.share
    return 1.0 if isinstance(share, Undefined) or not share.estimate else share.estimate


def _hidden_by_blanks(provenance: Provenance) -> bool:
    """Whether the release is k-anonymous as sdcMicro counts."""
    names = provenance.original.quasi_identifiers
    if all(provenance.codes(name)[provenance.shown].all() for name in names):
        return False
    try:
        loose = picks(provenance, names, missing_matches_any=True)
    except InputError:  # too many patterns of blanks
        return False
    return isinstance(loose, Picks) and not (loose.chances == 1).any()


def near_copy_findings(provenance: Provenance, alone: list[tuple[float, float]]) -> Outcomes:
    """For perturbed rows.

    `alone` has, for each attack, the share of people whose own row alone fits best, and the original's.
    """
    counts = [
        (round(share * provenance.headcount), round(before * provenance.headcount)) for share, before in alone
    ]
    grave = [pair for pair in counts if pair[0] >= _FEWEST and 2 * pair[0] >= pair[1] * _held(provenance)]
    people, before = max(grave or counts, default=(0, 0))
    if people < _FEWEST:
        return []
    sentence = (
        f"The rows of about {count_people(people)} are near copies: each fits its person better than any "
        f"other row does. In the original, that holds for {before:,}."
    )
    return [
        Finding(
            "copied_rows",
            "stop" if grave else "caution",
            tuple(provenance.columns),
            sentence,
            people,
            STRONGER,
        )
    ]


def searched_findings(provenance: Provenance) -> Outcomes:
    """For a file that should hold nobody's row, or of which that cannot be told."""
    share, columns = provenance.share, tuple(provenance.compared)
    if isinstance(share, Undefined):
        return [NotChecked("copied_rows", share.reason)]
    if share == UNKNOWN or (provenance.kind == "undetermined" and not share.low):
        return [NotChecked("copied_rows", LOOK_ALIKES.reason)]
    if share.low <= 0:
        return []
    people = max(1, round(share.estimate * provenance.headcount))
    sentence = (
        f"About {count_people(people)} of the original ({share.estimate:.0%}) have a copy or near copy of "
        "their row in this file, beyond what chance would give."
    )
    return [
        Finding(
            "copied_rows",
            "stop" if share.low > NOTABLE_SHARE else "caution",
            columns,
            sentence,
            people,
            STRONGER,
        )
    ]


def repeated_findings(
    provenance: Provenance, in_rows: np.ndarray, in_people: np.ndarray, required: int | None
) -> Outcomes:
    """`in_rows` and `in_people` are the sizes of the classes."""
    if provenance.kind != "generalised" or not len(in_rows):
        return []
    key = quoted(provenance.key)
    if provenance.people is None:
        if provenance.key:
            return [NotChecked("repeated_person", f"the file lacks {key}, and could not be paired")]
        if provenance.subject.table.rows > provenance.original.table.rows:
            return [NotChecked("repeated_person", "the file has more rows than the original, and no key")]
        return []
    needed = required or int(in_rows.min())
    named = bool(provenance.key) and provenance.key == provenance.original.roles.person
    # The k that is shown is then in people, and a release made for k people has more rows than that.
    if named and not required and (in_people.min() >= _USUAL_K or _claims_no_k(provenance)):
        return []
    short = (in_people < needed) & (in_people < in_rows)
    if not short.any():
        return []
    people = int(in_people[short].sum())
    why = (
        f"Rows with the same {key} are one person's"
        if provenance.key
        else "Rows are repeated beyond the original's"
    )
    sentence = (
        f"{why}. Counted in people, k is {in_people.min():,} and not {needed:,}. The classes that are "
        f"too small hold {count_people(people)}."
    )
    remedy = Remedy("Make a release without the repeated rows")
    if named:
        remedy = Remedy(f"Make a release whose k counts people by {key}")
    elif provenance.key and set(provenance.key) <= set(provenance.original.table.columns):
        remedy = Remedy(f"Count people by {key}", "person", provenance.key)
    return [Finding("repeated_person", "stop", provenance.key, sentence, people, remedy)]


def uncovered_findings(provenance: Provenance) -> Outcomes:
    """ε counts rows unless a key is named. It cannot use one that is found, as that depends on the rows."""
    maker = provenance.subject.table.made_by
    if maker is None or not maker.private or provenance.original.roles.person:
        return []
    key, rows = quoted(provenance.key), np.bincount(provenance.original_people)
    if rows.max() <= 2 and not provenance.has_unnamed_repeats:  # a few rows were entered twice
        return []
    people = int((rows > 1).sum())
    sentence = (
        f"Rows with the same {key} are one person's, but ε covers a single row. It does not hold for the "
        f"{count_people(people)} with several."
    )
    remedy = Remedy(f"Count people by {key}", "person", provenance.key)
    return [Finding("repeated_person", "stop", provenance.key, sentence, people, remedy)]
