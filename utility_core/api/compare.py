"""`utility_core.compare`."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from utility_core.api.arguments import (
    Columns,
    OriginalSource,
    ReleaseSources,
    TableArguments,
    read_original,
    read_paired,
    with_makers_roles,
)
from utility_core.api.keywords import with_keywords
from utility_core.assessment import Assessment
from utility_core.display import Block, Result, chart, text
from utility_core.errors import InputError, Message, suggest
from utility_core.fidelity import sentences
from utility_core.fidelity.analysis import Analysis, Definitions
from utility_core.fidelity.changes import column_changes
from utility_core.fidelity.comparison import Comparison, method_note, original_warnings
from utility_core.fidelity.distributions import FEWEST_PEOPLE
from utility_core.progress import Progress, part, silent
from utility_core.serialise import defined
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.suggest import suggest_roles

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_DISTRIBUTIONS = 3


@dataclass(frozen=True, repr=False)
class ComparisonResult(Result):
    """What `compare` returns. Each table has a row for every release."""

    original: str
    rows: int
    analysis: Analysis
    notes: tuple[str, ...]
    releases: tuple[Comparison, ...]
    warnings: tuple[str, ...]

    @property
    def sentences(self) -> dict[str, str]:
        """Each release's headline, by its name."""
        return {release.name: release.sentence for release in self.releases}

    def release(self, name: str | None = None) -> Comparison:
        """By default, the first."""
        releases = {release.name: release for release in self.releases}
        if name is not None and name not in releases:
            raise InputError(f"There is no release '{name}'. {suggest(name, releases)}", "release")
        return self.releases[0] if name is None else releases[name]

    def table(self) -> pd.DataFrame:
        """The estimates: both values with their intervals, their overlap, and whether each holds."""
        figures = [f"{side}{end}" for side in ("original", "release") for end in ("", "_low", "_high")]
        rows = [
            [r.name, e.name, e.status]
            + [end for side in (e.original, e.release) for end in (astuple(side) if side else [None] * 3)]
            + [defined(e.overlap), e.sentence]
            for r in self.releases
            for e in r.estimates
        ]
        frame = pd.DataFrame(rows, columns=["name", "estimate", "status", *figures, "overlap", "sentence"])
        return frame.astype(dict.fromkeys([*figures, "overlap"], float))

    def column_table(self) -> pd.DataFrame:
        """What was done to each column, and the distance between its distributions."""
        rows = [
            [r.name, c.name, c.change, c.distance, c.detail] for r in self.releases for c in r.changes.columns
        ]
        return pd.DataFrame(rows, columns=["name", "column", "change", "distance", "detail"])

    def association_table(self) -> pd.DataFrame:
        """The associations between two columns that changed."""
        rows = [
            [r.name, *a.columns, a.change, a.original, a.release]
            for r in self.releases
            for a in r.associations
        ]
        return pd.DataFrame(rows, columns=["name", "first", "second", "change", "original", "release"])

    def constraint_table(self) -> pd.DataFrame:
        """Each constraint, with the rows that break it in the original and in the release."""
        rows = [
            [r.name, c.text, c.source, c.original_violations, c.violations]
            for r in self.releases
            for c in (r.violations.constraints if r.violations else ())
        ]
        return pd.DataFrame(rows, columns=["name", "text", "source", "original_violations", "violations"])

    def forest_figure(self, release: str | None = None) -> "Figure":
        """The original's estimates beside those of a release; by default, the first."""
        return _figures().forest_figure(self.release(release).estimates)

    def distribution_figure(self, column: str, release: str | None = None) -> "Figure":
        """A column's distribution in the original and in a release."""
        columns = {c.name: c.distribution for c in self.release(release).changes.columns if c.distribution}
        if column not in columns:
            raise InputError(f"There is no distribution of '{column}'. {suggest(column, columns)}", "column")
        return _figures().distribution_figure(columns[column])

    def association_figure(self, release: str | None = None) -> "Figure":
        """The strengths of the associations that changed most."""
        return _figures().association_figure(self.release(release).associations)

    def blocks(self) -> list[Block]:
        blocks = []
        for release in self.releases:
            blocks += text("h2", f"Release: {release.name}") + comparison_blocks(release)
        picked = Message(f"{sentences.PICKED} You can choose your own.", "mean", "share", "by", "regress")
        return blocks + text("note", picked if self.analysis.suggested else None, *self.notes)

    def __repr__(self) -> str:
        return "\n".join(["ComparisonResult", *(f"  {r.name}: {r.sentence}" for r in self.releases)])


def _figures() -> ModuleType:
    """Plotly is loaded only when a figure is asked for."""
    return import_module("utility_core.figures.estimates")


def comparison_blocks(release: Comparison, *, report: bool = False) -> list[Block]:
    """The headline first. A `report` has charts, and no estimate about a few people."""
    return [
        *text(release.tone, release.sentence),
        *text("unsure", sentences.impossible_sentence(release.violations, release.rows)),
        *estimate_blocks(release, charts=report, publishable=report),
        *text("h3", "What changed"),
        *change_blocks(release, charts=report),
        *text("h3", "Associations between columns"),
        *association_blocks(release, charts=report),
        *text("h3", "Impossible rows" if release.violations else None),
        *sentences.violation_blocks(release, publishable=report),
        *text("h3", "Resemblance to the original" if release.resemblance else None),
        *sentences.resemblance_blocks(release),
    ]


def estimate_blocks(release: Comparison, *, charts: bool, publishable: bool = False) -> list[Block]:
    estimates = release.publishable_estimates if publishable else release.estimates
    blocks = text("p", *sentences.estimate_sentences(estimates))
    if charts and any(estimate.original for estimate in estimates):
        blocks += chart(_figures().forest_figure(estimates)) + text("note", _figures().FOREST_CAPTION)
    blocks += sentences.estimate_table(estimates) + text("note", *release.notes)
    if hidden := len(release.estimates) - len(estimates):
        blocks += text(
            "note", f"{hidden:,} estimate(s) about fewer than {FEWEST_PEOPLE} people are not shown."
        )
    return blocks


def change_blocks(release: Comparison, *, charts: bool) -> list[Block]:
    blocks = text("p", sentences.changes_sentence(release.changes)) + sentences.change_table(release.changes)
    moved = [c for c in release.changes.columns if charts and c.distribution and c.distance]
    for column in moved[:_MOST_DISTRIBUTIONS]:
        spread = " A range or group is drawn spread over its values." * (column.change == "coarsened")
        blocks += text("p", f"'{column.name}' is {column.change}.{spread}")
        blocks += chart(_figures().distribution_figure(column.distribution), 260)
    return blocks


def association_blocks(release: Comparison, *, charts: bool) -> list[Block]:
    drawn = (
        chart(_figures().association_figure(release.associations)) if charts and release.associations else []
    )
    return sentences.association_blocks(release) + drawn


@with_keywords()
def compare(
    original: OriginalSource,
    releases: ReleaseSources,
    *,
    mean: Columns = None,
    share: Columns = None,
    by: str | None = None,
    regress: str | None = None,
    on: Columns = None,
    strata: str | None = None,
    cluster: str | None = None,
    derive: Definitions = None,
    details: bool = True,
    progress: Progress = silent,
    **columns: Unpack[TableArguments],
) -> ComparisonResult:
    """Say what each release changed, and whether means, shares and a regression still give the same answers.

    With no estimate chosen, some are picked, on the columns that changed most.

    Args:
        original: A data frame, or the path of a file that holds a table.
        releases: One such table, a list of them, or a mapping from names to them.
        mean: The columns of numbers to average.
        share: The columns for whose values to give shares.
        by: A column for whose groups to give the means and shares too.
        regress: The outcome of a regression: linear for a number, logistic for a column of two values.
        on: Its predictors.
        strata: A survey's strata, for the standard errors.
        cluster: Its clusters within them.
        derive: New columns for the estimates, as {"stay": "discharged - admitted"} or as "NAME=EXPRESSION".
        details: False leaves out the constraints and the measures of resemblance, which take the longest.
        progress: Called with the share done and what is being done.
        **columns: `sample_weight`, `person` and the other roles. `quasi_identifiers` only help to pair the
            rows, and are guessed if they are not given.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    chosen = Analysis.of(
        mean=mean, share=share, by=by, regress=regress, on=on, strata=strata, cluster=cluster, derive=derive
    )
    columns = with_makers_roles(releases, columns)
    source = read_original(original, columns, suggest_from=())
    if source is original or columns.get("quasi_identifiers"):
        paired = read_paired(releases, source, columns)
    else:
        source, paired = guess_pairing_columns(source, lambda basis: read_paired(releases, basis, columns))
    if not paired:
        raise InputError("There is no release to compare. Give at least one.", "releases")
    if not chosen:
        for place, release in enumerate(paired):
            progress(0, f"{release.name}: Looking for changes ({place + 1} of {len(paired)})")
            column_changes(release)
    analysis, compared = chosen.completed(source, paired), []
    for place, release in enumerate(paired):
        assessment, report = Assessment(release), part(progress, place, len(paired), f"{release.name}: ")
        comparison = assessment.comparison(analysis, part(report, 0, 1 + details))
        compared.append(assessment.detailed(comparison, part(report, 1, 2)) if details else comparison)
    warnings = dict.fromkeys(chain(original_warnings(source, analysis), *(r.warnings for r in compared)))
    return ComparisonResult(
        source.table.name,
        source.table.rows,
        analysis,
        (method_note(source, analysis),),
        tuple(compared),
        tuple(warnings),
    )


def guess_pairing_columns(
    original: Original, read: Callable[[Original], list[Release]]
) -> tuple[Original, list[Release]]:
    """Where nobody named the quasi-identifiers: add those that the releases, which `read` gives, suggest."""
    table, target = original.table, original.roles.target
    releases = read(original.with_roles(quasi_identifiers=tuple(table.columns), target=None))
    names = [
        *original.quasi_identifiers,
        *suggest_roles(table, [r.source for r in releases]).quasi_identifiers,
    ]
    for release in releases:
        if not any(map(release.has, names)):
            names += [name for name in table.columns if release.has(name)][:2]
    original = original.with_roles(quasi_identifiers=tuple(name for name in names if name != target))
    return original, [Release(release.source, original) for release in releases]
