"""What speaks against a release, and what would mend it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from utility_core.errors import Message
from utility_core.tables.roles import Roles

Severity = Literal["stop", "caution"]
Status = Literal["stop", "caution", "no_finding"]

CHECKS = {
    "identifier": "direct identifiers",
    "copied_rows": "copied rows",
    "repeated_person": "several rows of one person",
    "derivable": "hidden values that other columns give away",
    "household": "households",
    "unique_rows": "people whom the quasi-identifiers single out",
    "unique_outside_qi": "people whom other columns single out",
    "membership": "telling who is in the data",
    "inference": "learning more about members than about others",
}
"""The codes of findings, and what each check looks for, the gravest first."""


@dataclass(frozen=True)
class Remedy:
    """Give `columns` the `role` (a field of `Roles`), if there is one, and make the release again."""

    label: str
    """Short enough for a button."""
    role: Literal["identifiers", "quasi_identifiers", "person"] | None = None
    columns: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Remedy":
        return cls(document["label"], document["role"], tuple(document["columns"]))

    def apply(self, roles: Roles) -> Roles:
        if self.role is None:
            return roles
        if self.role == "person":
            dropped = tuple(dict.fromkeys((*roles.identifiers, *self.columns)))
            return replace(roles, person=self.columns[0], identifiers=dropped)
        chosen = tuple(dict.fromkeys((*getattr(roles, self.role), *self.columns)))
        features = tuple(name for name in roles.features if name not in chosen)
        if self.role == "identifiers":
            return replace(roles, identifiers=chosen, features=features)
        return replace(roles, quasi_identifiers=chosen, features=features)

    @property
    def sentence(self) -> Message:
        return Message(f"{self.label}.", *filter(None, [self.role]))


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    columns: tuple[str, ...]
    sentence: str
    """It names columns, and quotes no cell."""
    people: int
    remedy: Remedy


@dataclass(frozen=True)
class NotChecked:
    code: str
    reason: str
    """Completes "It was not checked, because ..."."""


Outcomes = list[Finding | NotChecked]
"""What a check gives. An empty list means that it ran and found nothing."""


def status_of(severities: Iterable[str]) -> Status:
    found = set(severities)
    return "stop" if "stop" in found else "caution" if found else "no_finding"


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda own: (own.severity != "stop", list(CHECKS).index(own.code))))


def count_people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
