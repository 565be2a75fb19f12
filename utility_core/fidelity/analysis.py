"""The means, shares and regression that a recipient would compute."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from utility_core.errors import InputError
from utility_core.fidelity.associations import MOST_COLUMNS, original_strengths
from utility_core.fidelity.changes import column_changes, is_identifier
from utility_core.fidelity.derived import derived_name, with_derived
from utility_core.fidelity.design import Design
from utility_core.fidelity.levels import levels_of
from utility_core.fidelity.spread import value_counts
from utility_core.options import ESTIMATES
from utility_core.tables.columns.column import Column
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import column_names

MOST_LEVELS = 50
MOST_ESTIMATES = 500
Names = str | Sequence[str] | None
Definitions = Names | Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Analysis:
    mean: tuple[str, ...] = ()
    share: tuple[str, ...] = ()
    by: str | None = None
    regress: str | None = None
    on: tuple[str, ...] = ()
    strata: str | None = None
    cluster: str | None = None
    derive: tuple[str, ...] = ()
    """Each as NAME=EXPRESSION."""
    suggested: bool = False
    """Whether they were picked for the user."""

    @classmethod
    def of(
        cls,
        *,
        mean: Names = None,
        share: Names = None,
        by: str | None = None,
        regress: str | None = None,
        on: Names = None,
        strata: str | None = None,
        cluster: str | None = None,
        derive: Definitions = None,
    ) -> "Analysis":
        """From the public functions' keywords."""
        for parameter, name in (("by", by), ("regress", regress), ("strata", strata), ("cluster", cluster)):
            if not isinstance(name, str | int | None):
                raise InputError(f"Give one column's name, not {name!r}.", parameter)
        if isinstance(derive, Mapping):
            derive = [f"{name}={expression}" for name, expression in derive.items()]
        return cls(
            mean=column_names(mean),
            share=column_names(share),
            by=by,
            regress=regress,
            on=column_names(on),
            strata=strata,
            cluster=cluster,
            derive=tuple(dict.fromkeys(column_names(derive))),
        )

    def __bool__(self) -> bool:
        return bool(self.columns)

    def arguments(self) -> dict[str, Any]:
        """The public functions' keywords."""
        return {name: getattr(self, name) for name in ESTIMATES}

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (*self.mean, *self.share, self.by, self.regress, *self.on))))

    def within(self, original: Original) -> "Analysis":
        """Without the columns that this table lacks or cannot use, as after another was loaded."""
        derive: list[str] = []
        for definition in self.derive:
            with suppress(InputError):
                original = with_derived(original, [definition])
                derive.append(definition)

        def kept(parameter: str) -> list[str]:
            names = (
                name for name in column_names(getattr(self, parameter)) if name in original.table.columns
            )
            return [name for name in names if not unfit(original.column(name), parameter)]

        single = {name: next(iter(kept(name)), None) for name in ("by", "regress", "strata", "cluster")}
        return Analysis.of(mean=kept("mean"), share=kept("share"), on=kept("on"), derive=derive, **single)

    def completed(self, original: Original, releases: Sequence[Release]) -> "Analysis":
        """Resolved. If no estimate is chosen some are picked, among them the mean of each derived number."""
        if self:
            return self.resolved(original)
        design, wider = self.resolved(original), with_derived(original, self.derive)
        picked = suggested(original, releases, without=(design.strata, design.cluster))
        numbers = (name for name in map(derived_name, self.derive) if not unfit(wider.column(name), "mean"))
        return replace(
            picked,
            mean=(*numbers, *picked.mean),
            strata=design.strata,
            cluster=design.cluster,
            derive=self.derive,
        )

    def resolved(self, original: Original) -> "Analysis":
        """The same under the table's own spelling. Raises if the original cannot give an estimate."""
        if self.by is not None and not (self.mean or self.share):
            raise InputError("Groups need a mean or a share to compare. Choose one.", "mean", "share")
        if self.on and self.regress is None:
            raise InputError("The regression has predictors but no outcome. Choose one.", "regress")
        if self.regress is not None and not self.on:
            raise InputError(f"The regression of '{self.regress}' has no predictor. Choose some.", "on")
        found: dict[str, Any] = {}
        original = with_derived(original, self.derive)
        for parameter, given in self.arguments().items():
            if parameter == "derive":
                continue
            names = tuple(dict.fromkeys(_resolve(original, name, parameter) for name in column_names(given)))
            found[parameter] = names if isinstance(given, tuple) else names[0] if names else None
        analysis = replace(self, **found)
        Design.of(original, analysis.strata, analysis.cluster)
        if analysis.regress in analysis.on:
            raise InputError(f"'{analysis.regress}' cannot predict itself. Take it out.", "on")
        if analysis.by in (*analysis.mean, *analysis.share) and len({*analysis.mean, *analysis.share}) == 1:
            raise InputError(f"'{analysis.by}' cannot be grouped by itself. Choose another column.", "by")
        if (count := analysis.count(original)) > MOST_ESTIMATES:
            raise InputError(
                f"That makes about {count:,} estimates, and {MOST_ESTIMATES} is the most. Choose columns "
                "with fewer values.",
                *(parameter for parameter in ("share", "by", "on") if found[parameter]),
            )
        return analysis

    def count(self, original: Original) -> int:
        def levels(name: str) -> int:
            return len(levels_of(original.column(name)).names)

        figures = (len(self.mean) + sum(map(levels, self.share))) * (2 * levels(self.by) if self.by else 1)
        return figures + sum(1 if original.column(name).ordered else levels(name) for name in self.on)


def unfit(column: Column, parameter: str) -> str | None:
    """Why a column cannot be given for that keyword, with the remedy."""
    values = len(column.distinct)
    if not values:
        return "is empty. Choose another column"
    if parameter in ("strata", "cluster"):
        return None
    if parameter == "mean":
        return None if column.kind == "numeric" else "holds no numbers, so it has no mean. Ask for its shares"
    if values == 1 and parameter != "share":
        return "has one value only. Choose another column"
    if parameter == "regress" and column.kind != "numeric" and values != 2:
        return "is neither a number nor one of two values, so it cannot be the outcome. Choose another column"
    if not column.ordered and values > MOST_LEVELS:
        return f"has {values:,} categories, and {MOST_LEVELS} is the most. Choose another column"
    return None


def _resolve(original: Original, name: str, parameter: str) -> str:
    try:
        name = original.table.resolve(name)
    except InputError as error:
        raise InputError(str(error.message), parameter) from None
    if reason := unfit(original.column(name), parameter):
        raise InputError(f"'{name}' in '{original.table.name}' {reason}.", parameter)
    return name


def suggested(
    original: Original, releases: Sequence[Release] = (), without: Sequence[str | None] = ()
) -> Analysis:
    """Up to four means, two columns' shares and a regression, on the columns that changed most.

    Estimates on untouched columns would hold whatever was done to the rest, and those on a column that was
    left out would say only that.
    """
    roles = original.roles
    changes = [c for release in releases for c in column_changes(release).columns if c.change != "absent"]
    worst = dict.fromkeys([change.name for change in changes] or original.table.columns, 0.0)
    for change in changes:
        worst[change.name] = max(worst[change.name], (change.change != "unchanged") + change.distance)
    ranked = sorted(worst, key=lambda n: (-worst[n], n != roles.target, n not in roles.quasi_identifiers))
    columns = {
        name: original.column(name)
        for name in ranked[:MOST_COLUMNS] + [roles.target] * (roles.target is not None)
        if name and name not in (roles.sample_weight, *without) and not is_identifier(original, name)
    }
    numbers = [
        name for name, column in columns.items() if column.kind == "numeric" and len(column.distinct) > 2
    ]
    few = [name for name, column in columns.items() if name not in numbers and 2 <= len(column.distinct) <= 8]
    # A category of a handful of people gives an estimate that chance alone overturns.
    few = [name for name in few if value_counts(columns[name]).min() >= 10] or few
    analysis = Analysis(mean=tuple(numbers[:4]), share=tuple(few[:2]), suggested=True)

    names = [name for name in columns if name in (*numbers, *few)]
    outcomes = [name for name in names if not unfit(columns[name], "regress")]
    if not outcomes or len(names) < 2 or original.table.rows < 30:
        return analysis
    strengths = original_strengths(original, names)
    np.fill_diagonal(strengths, 0)
    changed = np.array([worst[name] > 0 or name in roles.quasi_identifiers for name in names])

    def interest(name: str) -> tuple[bool, bool, float]:
        tied = strengths[names.index(name)] @ (changed + 0.01)
        return name == roles.target, name not in roles.quasi_identifiers, tied

    outcome = max(outcomes, key=interest)
    strength = dict(zip(names, strengths[names.index(outcome)] + changed, strict=True))
    on = sorted((name for name in names if name != outcome), key=lambda name: -strength[name])
    return replace(analysis, regress=outcome, on=tuple(on[: min(3, original.table.rows // 30)]))
