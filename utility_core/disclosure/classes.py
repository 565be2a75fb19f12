"""What the equivalence classes say: k, the risks that follow from it, l and t."""

from dataclasses import replace

import numpy as np

from utility_core.disclosure.diversity import Sensitive
from utility_core.disclosure.findings import Finding, Remedy, count_people
from utility_core.disclosure.linked import with_linked_records
from utility_core.disclosure.result import OF_SENSITIVE, Diversity, Risk
from utility_core.disclosure.whole_rows import repeated_findings
from utility_core.disclosure.wildcards import matching_rows
from utility_core.errors import quoted
from utility_core.provenance.provenance import Provenance
from utility_core.serialise import Undefined
from utility_core.tables.table import count_distinct, group_rows, people_in_classes

_OF_CLASSES = ("k", "k_in_rows", "k_in_people", "k_linked", "highest_risk", "average_risk", "share_at_risk")
_NO_KEY = Undefined("nothing shows that several rows are one person's")


def with_classes(risk: Risk, provenance: Provenance, required_k: int | None) -> Risk:
    if not risk.released_rows:
        return risk.undefined(Undefined("every row is suppressed"), *_OF_CLASSES, *OF_SENSITIVE)
    rows = np.flatnonzero(provenance.shown)
    group, example = group_rows([provenance.classes[rows]])
    sizes = np.bincount(group)
    people = None if provenance.people is None else provenance.people[rows]
    in_rows, in_people = sizes, sizes if people is None else people_in_classes(group, people)
    if risk.missing_matches_any:
        patterns = np.column_stack([provenance.codes(name)[rows[example]] for name in risk.quasi_identifiers])
        in_rows = matching_rows(patterns, sizes)
        in_people = in_rows if people is None else matching_rows(patterns, in_people)
    by_person = bool(provenance.original.roles.person)
    alike = in_people if by_person else in_rows
    at_risk = int(sizes[1 / alike > risk.risk_threshold].sum())
    distinct, place = np.unique(alike, return_inverse=True)
    risk = replace(
        risk,
        equivalence_classes=len(sizes),
        k=int(alike.min()),
        k_in_rows=int(in_rows.min()),
        k_in_people=_NO_KEY if people is None else int(in_people.min()),
        highest_risk=1 / int(alike.min()),
        average_risk=float((sizes / alike).sum()) / risk.released_rows,
        unique_rows=int(sizes[alike == 1].sum()),
        rows_at_risk=at_risk,
        share_at_risk=at_risk / risk.released_rows,
        class_sizes=tuple(
            zip(distinct.tolist(), np.bincount(place, sizes).astype(int).tolist(), strict=True)
        ),
    )
    risk = risk.with_outcomes(repeated_findings(provenance, in_rows, in_people, required_k))
    risk = with_linked_records(risk, provenance, required_k)
    return _with_sensitive(risk, provenance, group, rows, people if by_person else None)


def _with_sensitive(
    risk: Risk, provenance: Provenance, group: np.ndarray, rows: np.ndarray, people: np.ndarray | None
) -> Risk:
    original, subject = provenance.original, provenance.subject
    by_sensitive, warnings, disclosed = {}, risk.warnings, np.zeros(len(rows), bool)
    why = Undefined("no sensitive column is chosen")

    def count(mask: np.ndarray) -> int:
        return int(mask.sum()) if people is None else count_distinct(people[mask])

    for name in original.roles.sensitive:
        column = Sensitive.of(subject.column(name), original.hierarchies.get(name))
        recorded = column.values[rows] != column.blank
        if not recorded.any():
            there = name in subject.table.frame.columns
            why = Undefined(
                f"'{name}' has no recorded value" if there else f"the release has no column '{name}'"
            )
            by_sensitive[name] = Diversity(l=why, entropy_l=why, t=why, disclosed_rows=why)
            continue
        counts = column.counts(group, rows, people=people)
        distinct = counts.distinct()
        given_away = recorded & (distinct[group] == 1)
        disclosed |= given_away
        by_sensitive[name] = Diversity(
            l=int(distinct[distinct > 0].min()),
            entropy_l=float(counts.entropy_l()[distinct > 0].min()),
            t=float(column.distance(counts).max()),
            t_distance=column.t_distance,
            disclosed_rows=int(given_away.sum()),
            disclosed_people=count(given_away),
            blank_rows=int((~recorded).sum()),
        )
        if not recorded.all():
            warnings += (
                f"'{name}' is not recorded in {(~recorded).sum():,} row(s), which add nothing to l or t.",
            )
        if name in original.hierarchies and column.ancestors is None:
            warnings += (
                f"The hierarchy of '{name}' lacks some of the release's values, so t does not use it.",
            )
    risk = replace(risk, by_sensitive=by_sensitive, warnings=warnings)
    if not (measured := [diversity for diversity in by_sensitive.values() if diversity.l]):
        return risk.undefined(why, *OF_SENSITIVE)
    farthest = max(measured, key=lambda diversity: diversity.t or 0)
    # Microaggregation makes classes too; a row of its own in a noised file is no class.
    invented = risk.kind == "synthetic" and subject.table.made_by is not None
    has_classes = provenance.kind == "generalised" or (not invented and (risk.k_in_rows or 0) > 1)
    if has_classes and disclosed.any():
        names = tuple(name for name, diversity in by_sensitive.items() if diversity.disclosed_rows)
        risk = risk.with_outcomes([_disclosure_finding(names, count(disclosed))])
    return replace(
        risk,
        l=min(diversity.l or 0 for diversity in measured),
        entropy_l=min(diversity.entropy_l or 0 for diversity in measured),
        t=farthest.t,
        t_distance=farthest.t_distance,
        disclosed_rows=int(disclosed.sum()),
    )


def _disclosure_finding(names: tuple[str, ...], people: int) -> Finding:
    sentence = (
        f"For {count_people(people)}, knowing the quasi-identifiers is enough to learn {quoted(names)}: "
        "everyone who looks like them has the same value."
    )
    remedy = Remedy("Make a release with an l of 2 or more")
    return Finding("attribute_disclosure", "caution", names, sentence, people, remedy)
