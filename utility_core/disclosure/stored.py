"""Risk documents from studies, which may have been saved before there were findings."""

from collections.abc import Mapping
from typing import Any

from utility_core.disclosure.findings import CHECKS, status_of
from utility_core.disclosure.result import Risk
from utility_core.disclosure.wording import (
    finding_lines,
    not_checked_sentence,
    risk_rows,
    risk_sentence,
    shown,
)
from utility_core.measures import RISK

_REASON = "the study was saved before this check existed"
_UNMEASURED = ("own_row_share", "reidentified_share", "reidentified_share_all_columns", "singled_out_share")


def upgraded(document: Mapping[str, Any]) -> dict[str, Any]:
    """The document with today's keys, and the status `not_checked`. One that has them is left as it is."""
    if "status" in document:
        return dict(document)
    empty = Risk(rows=0, suppressed_rows=0, released_rows=0).undefined(_REASON, *_UNMEASURED, "population")
    return (
        empty.to_json()
        | dict(document)
        | {
            "status": "not_checked",
            "kind": "perturbed" if document.get("distorted") else "generalised",
            "k_in_rows": document.get("k"),
            "not_checked": [{"code": code, "reason": _REASON} for code in CHECKS],
        }
    )


def checked(document: Mapping[str, Any]) -> dict[str, Any]:
    """A stored document, upgraded. Raises ValueError unless it can be put into words and adds up."""
    document = upgraded(document)
    try:
        for word in (risk_sentence, finding_lines, not_checked_sentence, risk_rows):
            word(document)
        status = status_of(finding["severity"] for finding in document["findings"])
        shares = [shown(document, key) or 0 for key, measure in RISK.items() if measure.is_share]
        fits = document["status"] in (status, "not_checked") and all(
            0 <= share <= 1 + 1e-9 for share in shares
        )
    except (KeyError, TypeError) as error:
        raise ValueError("a risk figure is missing or of the wrong type") from error
    if not fits:
        raise ValueError("a risk figure is impossible")
    return document
