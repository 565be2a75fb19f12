"""`utility_core.compare`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from utility_core.api.arguments import (
    Columns,
    OriginalSource,
    ReleaseSources,
    TableArguments,
    read_original,
    read_paired,
)
from utility_core.errors import InputError, suggest
from utility_core.fidelity.analysis import Analysis, suggested
from utility_core.fidelity.changes import column_changes
from utility_core.fidelity.document import method_notes, reading_warnings, release_document
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain
from utility_core.progress import Progress, part, silent
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.suggest import suggest_roles

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult:
    """What `compare` returns. Each table has a row for every release."""

    _document: Mapping[str, Any]

    @property
    def sentences(self) -> dict[str, str]:
        """Each release's headline, by its name."""
        return {release["name"]: release["sentence"] for release in self._document["releases"]}

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._document["warnings"])

    def table(self) -> pd.DataFrame:
        """The estimates: both values with their intervals, their overlap, and whether each holds."""
        sides = {f"{s}{suffix}": (s, end) for s in ("original", "release") for suffix, end in _ENDS.items()}
        rows = [
            [name, own["name"], own["status"]]
            + [own[side] and own[side][end] for side, end in sides.values()]
            + [own["overlap"], own["sentence"]]
            for name, own in self._each("estimates")
        ]
        frame = pd.DataFrame(rows, columns=["name", "estimate", "status", *sides, "overlap", "sentence"])
        return frame.astype(dict.fromkeys([*sides, "overlap"], float))

    def column_table(self) -> pd.DataFrame:
        """What was done to each column, and the distance between its distributions."""
        keys = ("change", "distance", "detail")
        rows = [[name, own["name"], *map(own.get, keys)] for name, own in self._each("columns")]
        return pd.DataFrame(rows, columns=["name", "column", *keys])

    def association_table(self) -> pd.DataFrame:
        """The associations between two columns that changed."""
        keys = ("change", "original", "release")
        rows = [[name, *own["columns"], *map(own.get, keys)] for name, own in self._each("associations")]
        return pd.DataFrame(rows, columns=["name", "first", "second", *keys])

    def forest_figure(self, release: str | None = None) -> "Figure":
        """The original's estimates beside those of a release; by default, the first."""
        from utility_core.figures.estimates import forest_figure

        return forest_figure(self._release(release))

    def distribution_figure(self, column: str, release: str | None = None) -> "Figure":
        """A column's distribution in the original and in a release."""
        from utility_core.figures.estimates import distribution_figure

        columns = {own["name"]: own for own in self._release(release)["columns"] if own["distribution"]}
        if column not in columns:
            raise InputError(f"There is no distribution of '{column}'. {suggest(column, columns)}", "column")
        return distribution_figure(columns[column])

    def association_figure(self, release: str | None = None) -> "Figure":
        """The strengths of the associations that changed most."""
        from utility_core.figures.estimates import association_figure

        return association_figure(self._release(release))

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens compare --json` prints."""
        return plain({"format_version": JSON_FORMAT_VERSION, **self._document})

    def to_json(self) -> str:
        return json_text(self._document)

    def __repr__(self) -> str:
        return "\n".join(["ComparisonResult", *(f"  {name}: {own}" for name, own in self.sentences.items())])

    def _each(self, key: str) -> list[tuple[str, Mapping[str, Any]]]:
        return [(release["name"], own) for release in self._document["releases"] for own in release[key]]

    def _release(self, name: str | None) -> Mapping[str, Any]:
        releases = {release["name"]: release for release in self._document["releases"]}
        if name is not None and name not in releases:
            raise InputError(f"There is no release '{name}'. {suggest(name, releases)}", "release")
        return releases[next(iter(releases)) if name is None else name]


_ENDS = {"": "estimate", "_low": "low", "_high": "high"}


def compare(
    original: OriginalSource,
    releases: ReleaseSources,
    *,
    mean: Columns = None,
    share: Columns = None,
    by: str | None = None,
    regress: str | None = None,
    on: Columns = None,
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
        progress: Called with the share done and what is being done.
        **columns: `sample_weight`, `person` and the other roles. `quasi_identifiers` only help to pair the
            rows, and are guessed if they are not given.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    chosen = Analysis.of(mean=mean, share=share, by=by, regress=regress, on=on)
    own = read_original(original, columns, suggest_from=())
    if own is original or columns.get("quasi_identifiers"):
        paired = read_paired(releases, own, columns)
    else:
        own, paired = guess_pairing_columns(own, lambda basis: read_paired(releases, basis, columns))
    if not paired:
        raise InputError("There is no release to compare. Give at least one.", "releases")
    if not chosen:
        for place, release in enumerate(paired):
            progress(0, f"{release.name}: Looking for changes ({place + 1} of {len(paired)})")
            column_changes(release)
    analysis = chosen.resolved(own) if chosen else suggested(own, paired)
    document = {
        "original": own.table.name,
        "rows": own.table.rows,
        "analysis": analysis.arguments() | {"suggested": not chosen},
        "notes": method_notes(own),
        "releases": [
            release_document(release, analysis, part(progress, place, len(paired), f"{release.name}: "))
            for place, release in enumerate(paired)
        ],
    }
    # The warnings stay messages, which each front end words in its own way.
    return ComparisonResult(plain(document) | {"warnings": reading_warnings(own, paired, analysis)})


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
