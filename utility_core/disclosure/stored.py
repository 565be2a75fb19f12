"""Risk documents from studies that were saved before there were findings."""

from collections.abc import Mapping
from typing import Any

from utility_core.disclosure.findings import CHECKS
from utility_core.disclosure.result import Risk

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
