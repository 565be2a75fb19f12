"""The one entry point: check the request, run the method, and check the guarantee on the finished table."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import CannotMeet, Guarantee, MethodOutput, Problem
from utility_core.anonymization.requirements import check_roles, check_within_reach
from utility_core.disclosure.risk import Risk, measure_risk
from utility_core.errors import quoted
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

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.method.promise, *self.output.notes])))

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
            "notes": self.notes,
            "warnings": [*self.risk.warnings, *self.output.warnings],
        }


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
    check_roles(original, problem.guarantee)
    if guarantee:
        check_within_reach(problem, method)
    output = method.run(problem)
    progress(1.0, "Checking the finished table")
    release = Release(derived_table(original, output.columns, method.name, method), original)
    risk = measure_risk(release)
    if guarantee:
        _check_guarantee(problem, risk)
    return MadeRelease(release, method, risk, output)


def is_clear(risk: Mapping[str, Any]) -> bool:
    """Whether nothing known speaks against a release, from its risk's JSON."""
    exposed = risk["kind"] == "generalised" and (risk["k"] == 1 or risk["disclosed_rows"])
    return risk["status"] == "no_finding" and not risk["not_checked"] and not exposed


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


def _check_guarantee(problem: Problem, risk: Risk) -> None:
    """Verify k, l and t on the output table, read back like any other tool's."""
    guarantee = problem.guarantee
    allowed = int((~problem.shown).sum()) + problem.most_suppressed
    failed = guarantee.broken_by(risk.to_json())
    failed += [f"{risk.suppressed_rows:,} suppressed rows"] * (risk.suppressed_rows > allowed)
    if failed:
        raise CannotMeet(
            f"The finished table has {' and '.join(failed)}, which breaks the settings, so it is withheld. "
            "Check for labels that read as missing, such as 'NA', or use another method."
        )
