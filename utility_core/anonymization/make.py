"""The one entry point: check the request, run the method, and check the guarantee on the finished table."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import TOLERANCE, CannotMeet, Guarantee, MethodOutput, Problem
from utility_core.disclosure.diversity import SensitiveCounts
from utility_core.disclosure.risk import Risk, measure_risk
from utility_core.errors import InputError, quoted
from utility_core.fidelity.quality import Quality, measure_quality
from utility_core.progress import Progress, silent
from utility_core.tables.derived import derived_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner


@dataclass(frozen=True, eq=False)
class MadeRelease:
    release: Release
    """In the original's order. `release.source` is the table to publish."""
    method: Method
    risk: Risk
    output: MethodOutput

    @property
    def table(self) -> Table:
        return self.release.source

    @property
    def levels(self) -> dict[str, int] | None:
        return self.output.details.get("levels")

    @property
    def untouched(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.output.columns]

    @cached_property
    def quality(self) -> Quality:
        return measure_quality(self.release, self.output.hierarchies)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.table.name,
            "method": self.method.key,
            "settings": self.method.to_json(),
            **self.risk.to_json(),
            **self.output.details,
            "quality": self.quality.to_json(),
            "removed_columns": list(self.release.original.roles.identifiers),
            "untouched_columns": self.untouched,
            "notes": list(filter(None, [self.method.promise, *self.output.notes])),
            "warnings": [*self.risk.warnings, *self.output.warnings],
        }


AnonymizationResult = MadeRelease


def make_release(
    original: Original,
    method: Method,
    *,
    secret: str | None = None,
    config: "ClassificationConfig | None" = None,
    runner: "Runner | None" = None,
    progress: Progress = silent,
) -> MadeRelease:
    """Make a release without the direct identifiers, or raise `CannotMeet` with what would work.

    A quasi-identifier without a hierarchy gets an automatic one. `secret` makes a random method repeatable;
    without one it draws afresh. `config` and `runner` serve the search for the target.
    """
    guarantee = method.guarantee
    problem = Problem(
        original, guarantee or Guarantee(), _generator(secret, method), progress, config, runner
    )
    _check_roles(original)
    if guarantee:
        _check_request(problem)
    output = method.run(problem)
    progress(1.0, "Checking the finished table")
    release = Release(derived_table(original, output.columns, method.name, method), original)
    risk = measure_risk(release)
    if guarantee:
        _check_guarantee(problem, risk)
    return MadeRelease(release, method, risk, output)


def given_up_sentence(quality: Mapping[str, Any]) -> str:
    names = quality.get("given_up")
    return f"It gives up {quoted(names, 12)} altogether." if names else ""


def shuffled(table: Table, secret: str | None = None) -> Table:
    """The rows in an order that cannot be undone without the secret; with none, by nobody."""
    return table.take(_generator(secret, "order").permutation(table.rows))


def _generator(secret: str | None, purpose: Method | str) -> np.random.Generator:
    if not secret:
        return np.random.default_rng()
    # The same draws at two strengths of noise would let anyone with both releases solve for the original.
    salt = purpose if isinstance(purpose, str) else f"{purpose.name} {getattr(purpose, 'distribution', '')}"
    return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{salt}\n{secret}".encode()).digest()))


def _check_roles(original: Original) -> None:
    roles = original.roles
    needed = (*roles.quasi_identifiers, *roles.sensitive, roles.target)
    if clash := [name for name in roles.identifiers if name in needed]:
        raise InputError(
            f"{quoted(clash)} cannot be both removed as a direct identifier and used as a quasi-identifier, "
            "target or sensitive column. Give each column one role.",
            "identifiers",
        )


def _check_request(problem: Problem) -> None:
    guarantee, original, roles = problem.guarantee, problem.original, problem.original.roles
    if guarantee.k > (rows := int(problem.shown.sum())):
        raise CannotMeet(
            f"k = {guarantee.k:,} needs at least that many rows, and '{original.table.name}' has {rows:,} "
            f"with a quasi-identifier. Choose a k of at most {rows:,}."
        )
    if guarantee.l is None and guarantee.t is None:
        return
    if roles.first_sensitive is None:
        others = [name for name in original.table.columns if name not in roles.quasi_identifiers]
        raise InputError(f"l and t need a sensitive column. Choose from {quoted(others, 20)}.", "sensitive")
    if roles.first_sensitive in roles.quasi_identifiers:
        raise InputError(
            f"'{roles.first_sensitive}' is both sensitive and a quasi-identifier, so no class can vary in "
            "it. Take it out of the quasi-identifiers."
        )
    spread = SensitiveCounts.of(np.zeros(rows, np.int64), problem.sensitive[0][problem.shown])
    # Suppression can raise the entropy of what is left, but never its number of values.
    by_entropy = guarantee.diversity == "entropy" and not guarantee.suppression
    most = float((spread.entropy_l() if by_entropy else spread.distinct())[0])
    if guarantee.l is not None and guarantee.l > most + TOLERANCE:
        raise CannotMeet(
            f"l = {guarantee.l:g} is more than the whole of '{roles.first_sensitive}' has. "
            f"Choose an l of at most {math.floor(most * 100 + TOLERANCE) / 100:g}."
        )


def _check_guarantee(problem: Problem, risk: Risk) -> None:
    """Verify k, l and t on the output table, read back like any other tool's."""
    guarantee = problem.guarantee
    allowed = int((~problem.shown).sum()) + problem.most_suppressed
    diversity = risk.entropy_l if guarantee.diversity == "entropy" else risk.l
    broken = {
        f"k = {risk.k}": (risk.k or 0) < guarantee.k,
        f"l = {diversity}": guarantee.l is not None and (diversity or 0) < guarantee.l - 2 * TOLERANCE,
        f"t = {risk.t}": guarantee.t is not None and (risk.t or 0) > guarantee.t + 2 * TOLERANCE,
        f"{risk.suppressed_rows:,} suppressed rows": risk.suppressed_rows > allowed,
    }
    if failed := [what for what, fails in broken.items() if fails]:
        raise CannotMeet(
            f"The finished table has {' and '.join(failed)}, which breaks the settings, so it is withheld. "
            "Check for labels that read as missing, such as 'NA', or use another method."
        )
