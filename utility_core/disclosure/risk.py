"""The figures and findings that a table and its original alone give. attacks.py adds the rest."""

from dataclasses import replace
from functools import partial

from utility_core.disclosure.added import added_findings
from utility_core.disclosure.classes import with_classes
from utility_core.disclosure.derivable import derivable_findings
from utility_core.disclosure.findings import Outcomes
from utility_core.disclosure.identifiers import id_warning, identifier_findings
from utility_core.disclosure.linkage import measure_linkage
from utility_core.disclosure.population import population_risk
from utility_core.disclosure.reidentification import Picks, picks
from utility_core.disclosure.result import Risk
from utility_core.disclosure.singling_out import household_findings, outside_findings
from utility_core.disclosure.whole_rows import (
    near_copy_findings,
    searched_findings,
    uncovered_findings,
    unique_findings,
)
from utility_core.errors import InputError
from utility_core.measures import RISK
from utility_core.measures.risk import RISK_THRESHOLD
from utility_core.provenance.links import Z
from utility_core.provenance.provenance import Provenance
from utility_core.serialise import Undefined
from utility_core.tables.columns.cells import is_replaced

_MOST_LINKED_ON_ALL = 2000


def check_threshold(threshold: float) -> None:
    if not 0 < threshold < 1:
        raise InputError(
            lambda share: (
                f"The risk threshold cannot be {share(threshold)}. Give more than {share(0)} and "
                f"less than {share(1)}, such as {share(RISK_THRESHOLD)}."
            ),
            "threshold",
        )


def measure_risk(provenance: Provenance, threshold: float = RISK_THRESHOLD) -> Risk:
    check_threshold(threshold)
    table, roles = provenance.subject.table, provenance.original.roles
    rows, released = max(table.rows, provenance.original.table.rows), int(provenance.shown.sum())
    risk = Risk(
        kind=provenance.declared or provenance.kind,
        quasi_identifiers=roles.quasi_identifiers,
        other_columns=tuple(name for name in table.columns if name not in roles.quasi_identifiers),
        rows=rows,
        suppressed_rows=rows - released,
        released_rows=released,
        risk_threshold=threshold,
        own_row_share=provenance.share,
        population=population_risk(provenance),
        missing_matches_any=provenance.missing_matches_any,
        people=provenance.headcount,
        people_searched=len(provenance.links.rows) if provenance.links else None,
        exact_copies=provenance.exact_copies,
        more=RISK.computed(provenance.release) if provenance.has_original else {},
    ).with_outcomes(identifier_findings(provenance))
    risk = replace(risk, warnings=(id_warning(risk.identifiers),) if risk.identifiers else ())
    if risk.kind != provenance.kind != "undetermined":
        doubt = f"'{table.name}' is declared {risk.kind}, but its rows look {provenance.kind}."
        risk = replace(risk, warnings=(*risk.warnings, doubt))
    risk = with_classes(risk, provenance, table.made_by.k if table.made_by else None)
    risk = _with_reidentification(risk, provenance)
    risk = risk.with_outcomes(derivable_findings(provenance))
    return risk.with_outcomes(
        [
            *added_findings(provenance, risk.findings),
            *uncovered_findings(provenance),
            *household_findings(provenance),
            *outside_findings(provenance),
        ]
    )


def _with_reidentification(risk: Risk, provenance: Provenance) -> Risk:
    named, loose = risk.quasi_identifiers, risk.missing_matches_any
    by_named, by_all = (
        picks(provenance, named, missing_matches_any=loose),
        picks(provenance, [*named, *provenance.outside]),
    )
    source = provenance.as_original
    before_named, before_all = (
        picks(source, named, missing_matches_any=loose),
        picks(source, [*named, *provenance.outside]),
    )
    assert isinstance(before_named, Picks) and isinstance(before_all, Picks)
    risk = replace(
        risk,
        original_reidentified_share=before_named.share,
        original_reidentified_share_all_columns=before_all.share,
        original_singled_out_share=before_all.alone,
    )
    risk = _with_linkage(risk, provenance)
    if isinstance(by_named, Undefined):
        figures = ("reidentified_share", "reidentified_share_all_columns", "singled_out_share")
        return risk.undefined(by_named, *figures).with_outcomes(searched_findings(provenance))
    assert isinstance(by_all, Picks)

    share, margin, share_all, alone = by_named.share, by_named.margin, by_all.share, by_all.alone
    attacks = [(by_all.alone, before_all.alone), (by_named.alone, before_named.alone)]
    if (linkage := risk.linkage) and risk.own_row_share:
        present = risk.own_row_share.estimate
        if present * linkage.share > share:
            share = present * linkage.share
            margin = present * Z * (linkage.share * (1 - linkage.share) / linkage.rows_tried) ** 0.5
        attacks.append((present * linkage.alone_share, before_named.alone))
        wide = measure_linkage(
            provenance.release, linkage.columns, [*named, *provenance.outside], _MOST_LINKED_ON_ALL
        )
        assert wide is not None
        share_all, alone = max(share_all, present * wide.share), max(alone, present * wide.alone_share)
    outcomes: Outcomes
    if provenance.kind == "generalised" and risk.kind != "synthetic":
        outcomes = unique_findings(provenance, by_named.chances == 1, before_named.chances == 1, attacks[0])
    elif provenance.kind == "perturbed" and risk.kind != "synthetic":
        outcomes = near_copy_findings(provenance, attacks)
    else:
        outcomes = searched_findings(provenance)
    if provenance.added:
        wider = picks(provenance, [*named, *provenance.outside, *provenance.added])
        assert isinstance(wider, Picks)
        share_all, alone = max(share_all, wider.share), max(alone, wider.alone)
        # They were made from the original, which therefore tells at least as much.
        risk = replace(
            risk,
            original_reidentified_share_all_columns=max(before_all.share, wider.share),
            original_singled_out_share=max(before_all.alone, wider.alone),
        )
    return replace(
        risk.with_outcomes(outcomes),
        reidentified_share=share,
        reidentified_margin=margin,
        # Whoever knows more columns can still ignore them.
        reidentified_share_all_columns=max(share, share_all),
        singled_out_share=max(alone, by_named.alone),
    )


def _with_linkage(risk: Risk, provenance: Provenance) -> Risk:
    declared = provenance.subject.table.made_by is not None
    names = []
    if provenance.has_original and (provenance.kind == "perturbed" if declared else risk.k_in_rows == 1):
        replaced = partial(is_replaced, provenance.release) if declared else provenance.is_distorted
        names = [n for n in risk.quasi_identifiers if provenance.release.column(n).ordered and replaced(n)]
    if not names:
        return replace(
            risk, linked_share=Undefined("it is measured only for numbers distorted from an original")
        )
    if (linkage := measure_linkage(provenance.release, names, risk.quasi_identifiers)) is None:
        return replace(risk, linked_share=Undefined("the rows' true partners in the original are not known"))
    return replace(risk, linked_share=linkage.share, linkage=linkage)
