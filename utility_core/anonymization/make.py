"""The one entry point: check the request, run the method, and check the guarantee on the finished table."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from utility_core.anonymization.guarantee import Guarantee
from utility_core.anonymization.maker import Making, MethodMaker
from utility_core.anonymization.method import Diverse, Method
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.anonymization.requirements import check_roles, check_within_reach
from utility_core.assessment import Assessment
from utility_core.disclosure.result import Risk
from utility_core.errors import Message, quoted
from utility_core.fidelity.quality import Quality
from utility_core.progress import Progress, silent
from utility_core.secret import generator
from utility_core.tables.derived import derived_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner

DEFAULT_L = 2


class Stage(Protocol):
    """What a recipe's steps have made of the original."""

    @property
    def treated(self) -> Original:
        """What the method works on."""

    def table(self, method: Method, output: MethodOutput, name: str) -> Table:
        """The finished release."""


@dataclass(frozen=True, eq=False)
class MadeRelease:
    release: Release
    """In the original's order."""
    method: Method
    output: MethodOutput

    @property
    def table(self) -> Table:
        return self.release.source

    @property
    def risk(self) -> Risk:
        return Assessment(self.release).risk()

    @property
    def quality(self) -> Quality:
        return Assessment(self.release).quality(self.hierarchies)

    @property
    def hierarchies(self) -> Mapping[str, Hierarchy]:
        return {**self.release.original.hierarchies, **self.output.hierarchies}

    @property
    def making(self) -> Making:
        method, output = self.method, self.output
        notes = tuple(dict.fromkeys(filter(None, [method.promise, *output.notes])))
        return Making(
            method=method.key,
            settings=method.settings,
            promise=method.promise,
            levels=output.levels,
            search=output.search,
            untouched_columns=tuple(name for name in self.table.columns if name not in output.columns),
            notes=notes,
            warnings=output.warnings,
            details=output.details,
        )


def make_release(
    original: Original,
    method: Method,
    *,
    name: str | None = None,
    stage: Stage | None = None,
    secret: str | None = None,
    config: "ClassificationConfig | None" = None,
    runner: "Runner | None" = None,
    progress: Progress = silent,
) -> MadeRelease:
    """Make a release without the direct identifiers, or raise `CannotMeet` with what would work.

    A quasi-identifier without a hierarchy gets an automatic one. `secret` makes a random method repeatable;
    without one it draws afresh. `config` and `runner` serve the search for the target.
    """
    guarantee, treated = method.guarantee, stage.treated if stage else original
    # The same draws in two releases, of one table or two, would let anyone with both take them off.
    random = generator(
        secret,
        treated.table.salt if secret and method.uses_secret else "",
        repr(method.settings),
        *treated.quasi_identifiers,
    )
    problem = Problem(treated, guarantee or Guarantee(), random, progress, config, runner)
    check_roles(treated, problem.guarantee)
    if guarantee:
        check_within_reach(problem, method)
    output = method.run(problem)
    if output.refusal:
        raise CannotMeet(output.refusal)
    progress(1.0, "Checking the finished table")
    if stage:
        table = stage.table(method, output, name or method.name)
    else:
        maker = MethodMaker(method, original.roles, original.hierarchies)
        table = derived_table(
            original, output.columns, name or method.name, maker, variables=output.variables
        )
    release = Release(table, original)
    if guarantee:
        _check_guarantee(problem, Assessment(release).checks())
    return MadeRelease(release, method, replace(output, warnings=(*method.review(release), *output.warnings)))


def make_protected(original: Original, method: Method, **options: Any) -> MadeRelease:
    """`make_release`, with an l of 2 for the sensitive columns unless l is set or cannot be had."""
    sensitive = (options["stage"].treated if options.get("stage") else original).roles.sensitive
    if (
        isinstance(method, Diverse)
        and method.l is None
        and sensitive
        and not {*sensitive} & {*original.quasi_identifiers}
    ):
        with suppress(CannotMeet):
            named: dict[str, Any] = {"name": method.name} | options
            made = make_release(original, replace(method, l=DEFAULT_L), **named)
            note = Message(
                f"l is {DEFAULT_L} by default, so that no class gives {quoted(sensitive)} away.",
                "l",
            )
            return replace(made, output=replace(made.output, notes=(*made.output.notes, note)))
    return make_release(original, method, **options)


def _check_guarantee(problem: Problem, risk: Risk) -> None:
    """Verify k, l and t on the output table, read back like any other tool's."""
    allowed = int((~problem.shown).sum()) + problem.most_suppressed
    failed = problem.guarantee.broken_by(risk)
    failed += [f"{risk.suppressed_rows:,} suppressed rows"] * (risk.suppressed_rows > allowed)
    if failed:
        raise CannotMeet(
            f"The finished table has {' and '.join(failed)}, which breaks the settings, so it is withheld. "
            "Check for labels that read as missing, such as 'NA', or use another method."
        )
