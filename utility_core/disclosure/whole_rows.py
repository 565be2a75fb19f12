"""Findings on the rows themselves: copies of real people, and one person counted as several."""

import numpy as np

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes, Remedy, Severity, count_people
from utility_core.disclosure.ownership import LOOK_ALIKES, MAYBE_NOISE, NO_COLUMNS, NO_ORIGINAL, Ownership
from utility_core.disclosure.reidentification import Picks, picks
from utility_core.errors import InputError

_FEWEST = 5
_USUAL_K = 5
STRONGER = Remedy("Make a release with stronger protection")


def unique_findings(own: Ownership, alone: np.ndarray, alone_before: np.ndarray) -> Outcomes:
    """For a generalised table. `alone` marks its rows whose class is one person's, as `alone_before` did."""
    people, in_original = own.count(alone), own.as_original.count(alone_before)
    outcomes: Outcomes = []
    if not own.has_original:
        outcomes.append(NotChecked("copied_rows", NO_ORIGINAL))
    if not people:
        return outcomes
    names = own.original.quasi_identifiers
    if not own.has_original:
        sentence = f"The quasi-identifiers alone single out {count_people(people)}."
        return [*outcomes, Finding("unique_rows", "caution", names, sentence, people, STRONGER)]
    if 2 * people < in_original and (np.bincount(own.classes)[own.classes[alone]] > 1).all():
        return []  # each is a class of repeated rows, which has a finding of its own
    if _hidden_by_blanks(own):
        sentence = (
            f"The pattern of blanks singles out {count_people(people)}. Each looks like others only if a "
            "blank is taken to match anything."
        )
        return [Finding("unique_rows", "caution", names, sentence, people, STRONGER)]
    sentence = (
        f"The rows of {count_people(people)} are so little changed that the quasi-identifiers fit them and "
        f"nobody else; in the original, that holds for {in_original:,}."
    )
    severity: Severity = "stop" if 2 * people >= in_original else "caution"
    return [Finding("copied_rows", severity, names, sentence, people, STRONGER)]


def _hidden_by_blanks(own: Ownership) -> bool:
    """Whether the release is k-anonymous as sdcMicro counts."""
    names = own.original.quasi_identifiers
    if all(own.codes(name)[own.shown].all() for name in names):
        return False
    try:
        loose = picks(own, names, missing_matches_any=True)
    except InputError:  # too many patterns of blanks
        return False
    return isinstance(loose, Picks) and not (loose.chances == 1).any()


def near_copy_findings(own: Ownership, alone: list[tuple[float, float]]) -> Outcomes:
    """For perturbed rows whose true partners are known.

    `alone` has, for each attack, the share of people whose own row alone fits best, and the original's.
    """
    counts = [(round(share * own.headcount), round(before * own.headcount)) for share, before in alone]
    grave = [pair for pair in counts if pair[0] >= _FEWEST and 2 * pair[0] >= pair[1]]
    people, before = max(grave or counts, default=(0, 0))
    if people < _FEWEST:
        return []
    sentence = (
        f"The rows of about {count_people(people)} are near copies: each fits its person better than any "
        f"other row does. In the original, that holds for {before:,}."
    )
    return [
        Finding("copied_rows", "stop" if grave else "caution", tuple(own.columns), sentence, people, STRONGER)
    ]


def searched_findings(own: Ownership) -> Outcomes:
    """For rows that were searched for copies."""
    if own.copies is None:
        return [NotChecked("copied_rows", NO_COLUMNS)]
    share = own.copies.share
    columns = tuple(dict.fromkeys(own.points[0].names.tolist()))
    if own.noisy and own.kind == "perturbed" and share.estimate < 0.5:
        assert not isinstance(own.share, str)
        people = round(own.share.estimate * own.headcount)
        sentence = (
            f"The rows seem to be those of about {count_people(people)} of the original, with values "
            "changed. Many may still be matched: without an id or the original's order, that cannot be "
            "measured."
        )
        remedy = Remedy("Check a copy that has the ids, or the original's order")
        return [Finding("copied_rows", "caution", columns, sentence, people, remedy)]
    if not own.copies.telling:
        return [NotChecked("copied_rows", LOOK_ALIKES)]
    if share.low <= 0:
        return [NotChecked("copied_rows", MAYBE_NOISE)] if own.noisy else []
    people = max(1, round(share.estimate * own.headcount))
    sentence = (
        f"About {count_people(people)} of the original ({share.estimate:.0%}) have a copy or near copy of "
        "their row in this file, beyond what chance would give."
    )
    return [
        Finding(
            "copied_rows",
            "stop" if share.estimate >= 0.5 else "caution",
            columns,
            sentence,
            people,
            STRONGER,
        )
    ]


def repeated_findings(
    own: Ownership, in_rows: np.ndarray, in_people: np.ndarray, required: int | None
) -> Outcomes:
    """`in_rows` and `in_people` are the sizes of the classes."""
    if own.kind != "generalised" or not len(in_rows):
        return []
    if own.people is None:
        if own.key:
            return [NotChecked("repeated_person", f"the file lacks '{own.key}', and could not be paired")]
        if own.subject.table.rows > own.original.table.rows:
            return [NotChecked("repeated_person", "the file has more rows than the original, and no key")]
        return []
    needed = required or int(in_rows.min())
    named = own.key is not None and own.key == own.original.roles.person
    # The k that is shown is then in people, and a release made for k people has more rows than that.
    if named and not required and in_people.min() >= _USUAL_K:
        return []
    short = (in_people < needed) & (in_people < in_rows)
    if not short.any():
        return []
    people = int(in_people[short].sum())
    why = (
        f"Rows with the same '{own.key}' are one person's"
        if own.key
        else "Rows are repeated beyond the original's"
    )
    sentence = (
        f"{why}. Counted in people, k is {in_people.min():,} and not {needed:,}: {int(short.sum()):,} "
        f"class(es), with {count_people(people)} in all, are too small."
    )
    remedy = Remedy("Make a release without the repeated rows")
    if named:
        remedy = Remedy(f"Make a release whose k counts people by '{own.key}'")
    elif own.key and own.key in own.original.table.frame.columns:
        remedy = Remedy(f"Count people by '{own.key}'", "person", (own.key,))
    return [Finding("repeated_person", "stop", (own.key,) if own.key else (), sentence, people, remedy)]
