"""A risk as a natural frequency: how many of 100 people could be found."""

from dataclasses import dataclass

from utility_core.disclosure.result import Risk
from utility_core.serialise import Undefined


@dataclass(frozen=True)
class Found:
    """Shares of the original's people. Each includes those before it."""

    named: float
    """By a direct identifier that is in the file."""
    by_quasi_identifiers: float
    by_all_columns: float
    at_most: float
    """With those whom a sample, or a search for copies, could have missed."""


def people_found(risk: Risk) -> Found | Undefined:
    by_named, by_all = risk.shown("reidentified_share"), risk.shown("reidentified_share_all_columns")
    if by_named is None or by_all is None:
        figure = risk.figure("reidentified_share" if by_named is None else "reidentified_share_all_columns")
        return figure if isinstance(figure, Undefined) else Undefined("it cannot be told whose the rows are")
    at_most = by_all + risk.reidentified_margin
    if risk.kind not in ("generalised", "perturbed"):
        # With no row known to be anyone's, a share of 0 only says that no copy was noticed.
        if not (copies := risk.own_row_share) or risk.shown("own_row_share") is None:
            return Undefined("copies of real people cannot be told from chance look-alikes")
        at_most = max(at_most, copies.high)
    people = max((stop.people for stop in risk.stops if stop.code == "identifier"), default=0)
    named = people / (risk.people or risk.rows)
    return Found(*(min(max(share, named), 1.0) for share in (named, by_named, by_all, at_most)))


def of_hundred(share: float) -> int:
    """Rounded, but a real risk is never nobody, and a risk that spares some is never everybody."""
    return round(100 * share) if share <= 0 or share > 1 - 1e-9 else min(max(round(100 * share), 1), 99)


def in_words(share: float) -> str:
    """As `of_hundred`, and saying so where that has rounded away from the nearest."""
    if 0 < share < 0.01:
        return "fewer than 1"
    return "more than 99" if 0.99 < share < 1 - 1e-9 else str(of_hundred(share))


def found_sentence(risk: Risk, before: Risk | None) -> str:
    """`before` is the original's risk, if `risk` is a release's."""
    if isinstance(found := people_found(risk), Undefined):
        return f"How many people could be found is not known: {found.reason}."
    if found.named:
        return f"Of 100 people, {in_words(found.by_all_columns)} could be found, as the file names them."
    earlier = people_found(before) if before else None
    original = f" ({in_words(earlier.by_all_columns)} in the original)" if earlier else ""
    missed = of_hundred(found.at_most) > of_hundred(found.by_all_columns)
    if not found.by_all_columns:
        unnoticed = f", but up to {of_hundred(found.at_most)} could go unnoticed" * missed
        return f"Of 100 people, none were found{original}{unnoticed}."
    count, more = in_words(found.by_all_columns), ""
    if missed and risk.kind == "undetermined":
        more = f", and up to {of_hundred(found.at_most)} cannot be ruled out"
    return f"A well-informed observer could find {count} of 100 people{original}{more}."


def population_sentence(risk: Risk) -> str:
    """Empty unless the table is a sample with weights, or of a population whose size is given."""
    if not (population := risk.population):
        return ""
    expected = population.expected_reidentifications
    count = "fewer than 1" if expected < 1 else f"about {expected:,.0f}"
    return (
        "Someone who does not know who is in the sample could find "
        f"{count} of its {risk.people or risk.rows:,} people in the population."
    )
