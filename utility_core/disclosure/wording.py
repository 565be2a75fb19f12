"""A risk in the sentences that commands, pages and the report share. None quotes a cell."""

from utility_core.disclosure.findings import Checks, NotChecked, count_people
from utility_core.disclosure.result import Risk
from utility_core.disclosure.verdict import safety, topics
from utility_core.errors import Message, quoted
from utility_core.measures import RISK
from utility_core.provenance.provenance import LOOK_ALIKES
from utility_core.serialise import Undefined

FLOOR = "These checks give a floor on the risk: an observer may know more, or try something else."
_DECLARE = "If you know that they are, declare the file perturbed to have their risk estimated."
percent = RISK["own_row_share"].show


def risk_sentence(risk: Risk) -> str:
    """The headline. A stop comes before any figure that might reassure."""
    if risk.stops:
        return f"{safety(risk).sentence} {_reidentified_sentence(risk)}".strip()
    return protection_sentence(risk)


def protection_sentence(risk: Risk) -> str:
    """The figure that describes this kind of table."""
    if risk.kind == "generalised":
        return _classes_sentence(risk)
    if risk.kind in ("synthetic", "undetermined"):
        return _synthetic_sentence(risk)
    if isinstance(risk.linked_share, Undefined) or risk.linkage is None:
        why = risk.linked_share.reason if isinstance(risk.linked_share, Undefined) else "it was not measured"
        return _reidentified_sentence(risk) or f"Linking was not tried: {why}."
    if (risk.reidentified_share or 0) > risk.linked_share + risk.reidentified_margin:
        return (
            _reidentified_sentence(risk)
            or f"An observer could match {percent(risk.shown('reidentified_share'))} of people to their row."
        )
    return (
        f"An observer who knows {risk.linkage.known_rows} of the rows could match {risk.linked_share:.1%} of "
        f"people to their row ({risk.linkage.undistorted_share:.1%} in the original)."
    )


def _reidentified_sentence(risk: Risk) -> str:
    by_named, by_all = risk.shown("reidentified_share"), risk.shown("reidentified_share_all_columns")
    if by_all is None or "identifier" in [finding.code for finding in risk.stops]:
        return ""
    sentence = f"Someone who knows the quasi-identifiers would pick out {percent(by_named)} of people"
    if percent(by_all) != percent(by_named):
        sentence += f", and someone who knows the other columns too, {percent(by_all)}"
    return f"{sentence}."


def _synthetic_sentence(risk: Risk) -> str:
    for check in risk.not_checked:
        if check.code == "copied_rows" and not check.columns:
            if risk.kind == "undetermined":
                sentence = f"Whether these are real people's rows is undetermined, as {check.reason}."
                return f"{sentence} {_DECLARE}" if check.reason == LOOK_ALIKES.reason else sentence
            return f"The rows are said to be synthetic, but {check.reason}."
    copied = risk.own_row_share
    assert not isinstance(copied, Undefined)
    if risk.kind == "undetermined" and copied.low > 0:
        return (
            f"At least {percent(copied.low)} of people have a copy or near copy of their row in the file. "
            f"Whether the other rows are real people's is undetermined. {_DECLARE}"
        )
    if copied.low > 0:
        return (
            f"About {percent(copied.estimate)} of people have a copy or near copy of their row in the file."
        )

    return (
        "The rows seem synthetic: no copies of real people were found, beyond chance. Copies of up to "
        f"{percent(copied.high)} of people could go unnoticed."
    )


def _classes_sentence(risk: Risk) -> str:
    if not risk.k:
        return "Every row is suppressed, so the quasi-identifiers pick out nobody."
    k, unit = (risk.k_in_people, "person") if risk.k_in_people else (risk.k, "row")
    if risk.k_linked and risk.k_linked < k:
        sentence = f"k = {k:,} for single rows, but {risk.k_linked:,} for a person's linked rows together."
    elif k > 1:
        others = "one other" if k == 2 else f"{k - 1:,} others"
        sentence = f"k = {k:,}: every {unit} looks like at least {others} in the quasi-identifiers."
    elif risk.unique_rows:
        sentence = f"k = 1: {risk.unique_rows:,} of {risk.released_rows:,} rows look like nobody else's."
    else:
        sentence = "k = 1, counted in people."
    if risk.identifiers:
        sentence += " But an id is still in the table."
    if hidden := risk.suppressed_rows:
        sentence += f" {hidden:,} of the rows ({hidden / risk.rows:.1%}) are suppressed."
    return f"{sentence} {disclosure_sentence(risk)}".strip()


def disclosure_sentence(risk: Risk) -> str:
    if risk.shown("l") is None:
        return ""
    measured = {name: diversity for name, diversity in risk.by_sensitive.items() if diversity.l}
    told = [
        f"for {count_people(diversity.disclosed_people)}, the class gives '{name}' away"
        for name, diversity in measured.items()
        if diversity.disclosed_people
    ]
    return f"l = {risk.l:,}: {'; '.join(told) or f'no class gives {quoted(measured)} away'}."


def coverage_sentence(risk: Risk) -> str:
    """What k covers, and what it leaves out."""
    if risk.kind != "generalised":
        return f"k and l are not shown: they describe only a generalised file, and this one is {risk.kind}."
    if risk.status == "not_checked":
        return "k covers only the quasi-identifiers. The other columns were not checked."
    sentence = f"k covers only {quoted(risk.quasi_identifiers, 10)}."
    if risk.other_columns:
        sentence += f" It leaves out {quoted(risk.other_columns, 10)}"
        by_all = risk.reidentified_share_all_columns or 0
        if named := [name for name in risk.identifiers if name in risk.other_columns]:
            sentence += f": someone who knows {quoted(named)} needs nothing else"
        elif by_all > (risk.reidentified_share or 0):
            but = ", but for the sensitive ones," if risk.by_sensitive else ""
            sentence += f": someone who knows those too{but} would pick out {percent(by_all)} of people"
        sentence += "."
    if not risk.k_in_people:
        sentence += " It takes each row for a different person."
    return f"{sentence} The figures assume that the observer knows who is in the file."


def finding_lines(risk: Risk) -> list[Message]:
    """Each finding with its remedy, which names the argument that applies it."""
    return [
        Message(
            f"{finding.severity.capitalize()}: {finding.sentence} {finding.remedy.label}.",
            *filter(None, [finding.remedy.role]),
        )
        for finding in risk.findings
    ]


def not_checked_sentence(risk: Checks) -> str:
    """Empty if every check ran."""
    by_reason: dict[str, list[NotChecked]] = {}
    for check in risk.not_checked:
        by_reason.setdefault(check.reason, []).append(check)
    parts = [f"{topics(checks)} ({reason})" for reason, checks in by_reason.items()]
    return f"Not checked: {'; '.join(parts)}." if parts else ""


def sensitive_target_warning(target: str) -> str:
    return (
        f"'{target}' is both the target and the sensitive column. Keeping it predictable is itself a "
        "disclosure: the better a release scores, the better anyone can guess it from the quasi-identifiers."
    )
