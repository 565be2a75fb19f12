"""What speaks against a release, and what would mend it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from utility_core.serialise import OPTIONAL, exported
from utility_core.tables.roles import Roles

Severity = Literal["stop", "caution"]
Status = Literal["stop", "caution", "no_finding", "not_checked"]
"""The last is of a study that was saved before there were findings."""

CHECKS = {
    "identifier": "direct identifiers",
    "copied_rows": "copied rows",
    "repeated_person": "several rows of one person",
    "linked_records": "people whom their linked rows single out",
    "derivable": "hidden values that other columns give away",
    "attribute_disclosure": "sensitive values that a class gives away",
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
    step: str = field(default="", metadata=OPTIONAL)
    """The key of the recipe's step that mends it, for `columns`, where no role does."""

    def apply(self, roles: Roles) -> Roles:
        if self.role is None:
            return roles
        if self.role == "person":
            roles = replace(roles, person=self.columns)
            keys = (name for name in self.columns if name in roles.keys)
            return replace(roles, identifiers=tuple(dict.fromkeys((*roles.identifiers, *keys))))
        chosen = tuple(dict.fromkeys((*getattr(roles, self.role), *self.columns)))
        features = tuple(name for name in roles.features if name not in chosen)
        if self.role == "identifiers":
            return replace(roles, identifiers=chosen, features=features)
        return replace(roles, quasi_identifiers=chosen, features=features)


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
    columns: tuple[str, ...] = field(default=(), metadata=OPTIONAL)
    """Those that it left out, if it ran on the others."""


Outcomes = list[Finding | NotChecked]
"""What a check gives. An empty list means that it ran and found nothing."""


@dataclass(frozen=True, kw_only=True)
class Checks:
    """What the checks of one table gave."""

    findings: tuple[Finding, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()

    @property
    @exported
    def status(self) -> Status:
        if self.findings:
            return "stop" if self.stops else "caution"
        return "not_checked" if {check.code for check in self.not_checked} == CHECKS.keys() else "no_finding"

    @property
    def stops(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "stop")


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda found: (found.severity != "stop", [*CHECKS].index(found.code))))


def count_people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
