"""The one entry point: check the request, run the method, and check the guarantee on the finished table."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from utility_core.anonymize.hierarchy import Hierarchy
from utility_core.anonymize.job import TOLERANCE, Job, Outcome, finished_table
from utility_core.anonymize.settings import METHODS, CannotMeet, Settings
from utility_core.errors import InputError, quoted
from utility_core.measures import Quality, Risk, measure_quality, measure_risk
from utility_core.measures.diversity import Spread
from utility_core.progress import Progress, silent
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.anonymize.for_target import Judge

# By name, so that a method without numba does not wait for its import.
_RUNNERS = {
    "full-domain": "full_domain.full_domain",
    "mondrian": "mondrian.mondrian",
    "mdav": "mdav.mdav",
    "noise": "distortion.distort",
    "rotation": "distortion.distort",
}


@dataclass(frozen=True, eq=False)
class Made:
    release: Release
    """In the original's order. `release.source` is the table to publish."""
    settings: Settings
    risk: Risk
    outcome: Outcome

    @property
    def table(self) -> Table:
        return self.release.source

    @property
    def levels(self) -> dict[str, int] | None:
        return self.outcome.details.get("levels")

    @property
    def untouched(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.outcome.columns]

    @cached_property
    def quality(self) -> Quality:
        return measure_quality(self.release, self.outcome.hierarchies)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.table.name,
            "method": self.settings.method,
            "settings": self.settings.to_json(),
            **self.risk.to_json(),
            **self.outcome.details,
            "quality": self.quality.to_json(),
            "removed_columns": list(self.release.original.roles.identifiers),
            "untouched_columns": self.untouched,
            "notes": list(self.outcome.notes),
            "warnings": [*self.risk.warnings, *self.outcome.warnings],
        }


def anonymize(
    original: Original,
    settings: Settings,
    hierarchies: Mapping[str, Hierarchy] | None = None,
    *,
    name: str | None = None,
    secret: str | None = None,
    judge: "Judge | None" = None,
    progress: Progress = silent,
) -> Made:
    """Make a release without the direct identifiers, or raise `CannotMeet` with what would work.

    A quasi-identifier without a hierarchy gets an automatic one. `secret` makes noise and rotation
    repeatable; without one they are drawn afresh. `judge` holds the model of the search for the target.
    """
    job = Job(
        original, settings, resolved(original, hierarchies), _generator(secret, settings), judge, progress
    )
    _check_request(job)
    outcome = run_method(job)
    progress(1.0, "Checking the finished table")
    release = Release(finished_table(original, outcome.columns, name or settings.name), original)
    risk = measure_risk(release, distorted=METHODS[settings.method].distorts)
    _check_guarantee(job, risk)
    return Made(release, settings, risk, outcome)


def run_method(job: Job) -> Outcome:
    """The method alone, with no check before or after."""
    module, function = _RUNNERS[job.settings.method].split(".")
    return getattr(import_module(f"utility_core.anonymize.{module}"), function)(job)


def shuffled(table: Table, secret: str | None = None) -> Table:
    """The rows in an order that cannot be undone without the secret; with none, by nobody."""
    return table.take(_generator(secret, "order").permutation(table.rows))


def resolved(original: Original, hierarchies: Mapping[str, Hierarchy] | None) -> dict[str, Hierarchy]:
    """The hierarchies under their columns' own names."""
    return {original.table.resolve(name): hierarchy for name, hierarchy in (hierarchies or {}).items()}


def _generator(secret: str | None, purpose: Settings | str) -> np.random.Generator:
    if not secret:
        return np.random.default_rng()
    # The same draws at two strengths of noise would let anyone with both releases solve for the original.
    salt = purpose if isinstance(purpose, str) else f"{purpose.name} {purpose.distribution}"
    return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{salt}\n{secret}".encode()).digest()))


def _check_request(job: Job) -> None:
    settings, original, roles = job.settings, job.original, job.original.roles
    needed = (*roles.quasi_identifiers, roles.sensitive, roles.target)
    if clash := [name for name in roles.identifiers if name in needed]:
        raise InputError(
            f"{quoted(clash)} cannot be both removed as a direct identifier and used as a quasi-identifier, "
            "target or sensitive column. Give each column one role."
        )
    if METHODS[settings.method].distorts:
        return
    if settings.k > (rows := int(job.shown.sum())):
        raise CannotMeet(
            f"k = {settings.k:,} needs at least that many rows, and '{original.table.name}' has {rows:,} "
            f"with a quasi-identifier. Choose a k of at most {rows:,}."
        )
    if settings.l is None and settings.t is None:
        return
    if roles.sensitive is None:
        others = [name for name in original.table.columns if name not in roles.quasi_identifiers]
        raise InputError(f"l and t need a sensitive column (--sensitive). Choose from {quoted(others, 20)}.")
    if roles.sensitive in roles.quasi_identifiers:
        raise InputError(
            f"'{roles.sensitive}' is both sensitive and a quasi-identifier, so no class can vary in it. "
            "Take it out of the quasi-identifiers."
        )
    spread = Spread.of(np.zeros(rows, np.int64), job.sensitive[0][job.shown])
    # Suppression can raise the entropy of what is left, but never its number of values.
    by_entropy = settings.diversity == "entropy" and settings.method != "full-domain"
    most = float((spread.entropy_l() if by_entropy else spread.distinct())[0])
    if settings.l is not None and settings.l > most + TOLERANCE:
        raise CannotMeet(
            f"l = {settings.l:g} is more than the whole of '{roles.sensitive}' has. "
            f"Choose an l of at most {math.floor(most * 100 + TOLERANCE) / 100:g}."
        )


def _check_guarantee(job: Job, risk: Risk) -> None:
    """The table is read back and measured like any other tool's: a method's own books are not trusted."""
    settings = job.settings
    if METHODS[settings.method].distorts:
        return
    allowed = int((~job.shown).sum()) + (job.most_suppressed if settings.method == "full-domain" else 0)
    diversity = risk.entropy_l if settings.diversity == "entropy" else risk.l
    broken = {
        f"k = {risk.k}": (risk.k or 0) < settings.k,
        f"l = {diversity}": settings.l is not None and (diversity or 0) < settings.l - 2 * TOLERANCE,
        f"t = {risk.t}": settings.t is not None and (risk.t or 0) > settings.t + 2 * TOLERANCE,
        f"{risk.suppressed_rows:,} suppressed rows": risk.suppressed_rows > allowed,
    }
    if failed := [what for what, fails in broken.items() if fails]:
        raise CannotMeet(
            f"The finished table has {' and '.join(failed)}, which breaks the settings, so it is withheld. "
            "Check for labels that read as missing, such as 'NA', or use another method."
        )
