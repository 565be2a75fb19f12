"""The figures and findings that go with every release. They are cheap; attacks.py adds the heavier ones."""

from dataclasses import replace

from utility_core.disclosure.classes import with_classes
from utility_core.disclosure.copies import Z
from utility_core.disclosure.derivable import derivable_findings
from utility_core.disclosure.findings import Outcomes
from utility_core.disclosure.identifiers import id_warning, identifier_findings
from utility_core.disclosure.linkage import Linkage, measure_linkage
from utility_core.disclosure.ownership import Ownership
from utility_core.disclosure.population import population_risk
from utility_core.disclosure.reidentification import Picks, picks
from utility_core.disclosure.result import RISK_THRESHOLD, Risk
from utility_core.disclosure.singling_out import household_findings, outside_findings
from utility_core.disclosure.tracing import distorted_numbers, trace
from utility_core.disclosure.whole_rows import near_copy_findings, searched_findings, unique_findings
from utility_core.errors import InputError
from utility_core.measures import RISK
from utility_core.tables.original import Original
from utility_core.tables.release import Release

__all__ = ["RISK_THRESHOLD", "Risk", "check_threshold", "measure_owned", "measure_risk"]

_MOST_LINKED_ON_ALL = 2000


def measure_risk(
    subject: Release | Original,
    *,
    missing_matches_any: bool = False,
    threshold: float = RISK_THRESHOLD,
    required_k: int | None = None,
) -> Risk:
    """The risk of a release, or of a table as it stands, under the original's roles.

    `required_k` is the k that was asked for; by default, that of the method that made the release here.
    """
    return measure_owned(trace(subject, missing_matches_any=missing_matches_any), threshold, required_k)


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise InputError(
            lambda share: (
                f"The risk threshold cannot be {share(threshold)}. Give more than {share(0)} and "
                f"less than {share(1)}, such as {share(RISK_THRESHOLD)}."
            ),
            "threshold",
        )


def measure_owned(own: Ownership, threshold: float, required_k: int | None = None) -> Risk:
    check_threshold(threshold)
    table, roles = own.subject.table, own.original.roles
    rows, released = max(table.rows, own.original.table.rows), int(own.shown.sum())
    risk = Risk(
        kind=own.kind,
        quasi_identifiers=roles.quasi_identifiers,
        other_columns=tuple(name for name in table.columns if name not in roles.quasi_identifiers),
        rows=rows,
        suppressed_rows=rows - released,
        released_rows=released,
        risk_threshold=threshold,
        sensitive=roles.first_sensitive,
        missing_matches_any=own.missing_matches_any,
        people=own.headcount,
        people_searched=own.copies.people_tried if own.copies else None,
        more=RISK.computed(own.release) if own.has_original else {},
    ).with_outcomes(identifier_findings(own))
    ids = tuple(name for finding in risk.findings for name in finding.columns)
    risk = replace(risk, id_columns=ids, warnings=(id_warning(ids),) if ids else ())
    risk = with_classes(
        risk, own, required_k or (table.made_by.to_json().get("k") if table.made_by else None)
    )
    risk = risk.with_figure("own_row_share", own.share)
    risk = risk.with_figure("population", population_risk(own))
    risk = _with_reidentification(risk, own)
    return risk.with_outcomes([*derivable_findings(own), *household_findings(own), *outside_findings(own)])


def _with_reidentification(risk: Risk, own: Ownership) -> Risk:
    named, loose = risk.quasi_identifiers, risk.missing_matches_any
    by_named, by_all = picks(own, named, missing_matches_any=loose), picks(own, [*named, *own.outside])
    source = own.as_original
    before_named, before_all = (
        picks(source, named, missing_matches_any=loose),
        picks(source, [*named, *source.outside]),
    )
    assert isinstance(before_named, Picks) and isinstance(before_all, Picks)
    risk = replace(
        risk,
        original_reidentified_share=before_named.share,
        original_reidentified_share_all_columns=before_all.share,
        original_singled_out_share=before_all.alone,
    )
    risk, linkage = _with_linkage(risk, own)
    if isinstance(by_named, str) or isinstance(by_all, str):
        figures = ("reidentified_share", "reidentified_share_all_columns", "singled_out_share")
        return risk.undefined(str(by_named), *figures).with_outcomes(searched_findings(own))

    share, margin, share_all, alone = by_named.share, by_named.margin, by_all.share, by_all.alone
    attacks = [(by_all.alone, before_all.alone)]
    if linkage and risk.own_row_share:
        present = risk.own_row_share.estimate
        share = present * linkage.share
        margin = present * Z * (linkage.share * (1 - linkage.share) / linkage.rows_tried) ** 0.5
        attacks.append((present * linkage.alone_share, before_named.alone))
        wide = measure_linkage(own.release, linkage.columns, [*named, *own.outside], _MOST_LINKED_ON_ALL)
        assert wide is not None
        share_all, alone = max(share_all, present * wide.share), max(alone, present * wide.alone_share)
    outcomes: Outcomes
    if own.kind == "generalised":
        outcomes = unique_findings(own, by_named.chances == 1, before_named.chances == 1)
    else:
        outcomes = near_copy_findings(own, attacks) if own.exact else searched_findings(own)
    return replace(
        risk.with_outcomes(outcomes),
        reidentified_share=share,
        reidentified_margin=margin,
        # Whoever knows more columns can still ignore them.
        reidentified_share_all_columns=max(share, share_all),
        singled_out_share=alone,
    )


def _with_linkage(risk: Risk, own: Ownership) -> tuple[Risk, Linkage | None]:
    declared = own.subject.table.made_by is not None
    names = []
    if own.has_original and (own.kind == "perturbed" if declared else risk.k_in_rows == 1):
        names = distorted_numbers(own.release, declared)
    risk = replace(risk, distorted=bool(names) or own.kind == "perturbed")
    if not names:
        return risk.undefined(
            "it is measured only for numbers distorted from an original", "linked_share"
        ), None
    if (linkage := measure_linkage(own.release, names, risk.quasi_identifiers)) is None:
        return risk.undefined("the rows' true partners in the original are not known", "linked_share"), None
    details = {name: value for name, value in vars(linkage).items() if name != "share"}
    return replace(risk, linked_share=linkage.share, linkage=details), linkage
