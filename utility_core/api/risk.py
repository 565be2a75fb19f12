"""`utility_core.risk`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from utility_core.api.arguments import (
    OriginalSource,
    ReleaseSource,
    TableArguments,
    read_original,
    read_paired,
)
from utility_core.disclosure import summary, wording
from utility_core.disclosure.attacks import with_attacks
from utility_core.disclosure.risk import RISK_THRESHOLD, check_threshold, measure_owned
from utility_core.disclosure.tracing import trace
from utility_core.errors import InputError, Message, quoted
from utility_core.fidelity.quality import measure_quality
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain
from utility_core.progress import Progress, part, silent
from utility_core.tables.cells import hidden_labels, unrecorded_labels
from utility_core.tables.original import Original
from utility_core.tables.release import Release

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class RiskResult:
    """What `risk` returns. `to_dict` has every figure."""

    _document: Mapping[str, Any]

    @property
    def status(self) -> str:
        """`stop`, `caution` or `no_finding`."""
        return self._document["status"]

    @property
    def sentence(self) -> str:
        return wording.risk_sentence(self._document)

    @property
    def findings(self) -> pd.DataFrame:
        """What speaks against the table, the gravest first."""
        keys = ["code", "severity", "columns", "people", "sentence"]
        rows = [[*map(own.get, keys), own["remedy"]["label"]] for own in self._document["findings"]]
        return pd.DataFrame(rows, columns=[*keys, "remedy"])

    @property
    def not_checked(self) -> pd.DataFrame:
        """The checks that could not run, and why."""
        return pd.DataFrame(self._document["not_checked"], columns=["code", "reason"])

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._document["warnings"])

    def table(self) -> pd.DataFrame:
        """Singling out, linking and inference: each figure beside the original's, with any interval."""
        frame = pd.DataFrame(summary.answers(self._document), columns=summary.Answer._fields)
        return frame.drop(columns="of_people").astype(
            dict.fromkeys(("original", "release", "low", "high"), float)
        )

    def column_table(self) -> pd.DataFrame:
        """The share of people whom each column, added to the other quasi-identifiers, gives away."""
        return pd.DataFrame(self._document["exposing_columns"], columns=["name", "quasi_identifier", "adds"])

    def row_table(self) -> pd.DataFrame:
        """The most exposed rows, numbered from 1, with the chance that each is picked for its person."""
        return pd.DataFrame(self._document["exposed_rows"], columns=["row", "chance", "chance_all_columns"])

    def figure(self) -> "Figure":
        """The shares of people in `table`."""
        from utility_core.figures.risk import answers_figure

        return answers_figure(self._document)

    def column_figure(self) -> "Figure":
        from utility_core.figures.risk import exposing_columns

        return exposing_columns(self._document)

    def class_size_figure(self) -> "Figure":
        from utility_core.figures.risk import class_sizes

        return class_sizes(self._document, self._document["original_risk"])

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens risk --json` prints."""
        return plain({"format_version": JSON_FORMAT_VERSION, **self._document})

    def to_json(self) -> str:
        return json_text(self._document)

    def __repr__(self) -> str:
        document = self._document
        lines = [self.sentence, *wording.finding_lines(document), wording.not_checked_sentence(document)]
        return "\n  ".join([f"RiskResult of '{document['name']}': {self.status}", *filter(None, lines)])


def risk(
    table: ReleaseSource | Original,
    *,
    original: OriginalSource | None = None,
    missing_matches_any: bool = False,
    threshold: float = RISK_THRESHOLD,
    progress: Progress = silent,
    **columns: Unpack[TableArguments],
) -> RiskResult:
    """Check whom someone could find in a table, and what they would learn. The result is a floor on the risk.

    Args:
        table: A release from any tool, or any table: a data frame or the path of a file.
        original: The table that it was made from. Copies, derivable values and attacks need it.
        missing_matches_any: Let a missing cell match any value, as sdcMicro does.
        threshold: A row with a higher risk counts as at risk.
        progress: Called with the share done and what is being done.
        **columns: `quasi_identifiers`, `sensitive`, `person`, `holdout` and the other roles.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    check_threshold(threshold)
    subject = _read(table, original, columns)
    progress(0, "Finding whose the rows are")
    own = trace(subject, part(progress, 0, 4), missing_matches_any=missing_matches_any)
    progress(0.25, "Checking the whole file")
    measured = measure_owned(own, threshold)
    document = with_attacks(
        measured, own, lambda share, doing: progress(0.35 + 0.55 * share, doing)
    ).to_json()
    document |= {"name": subject.table.name, "original_risk": None, "quality": None}
    warnings = [*measured.warnings, *own.original.warnings]
    if isinstance(subject, Release):
        progress(0.9, "Measuring the original")
        document["original_risk"] = measure_owned(own.as_original, threshold).to_json()
        document["quality"] = measure_quality(subject, own.original.hierarchies).to_json()
        warnings += subject.warnings
    else:
        document["quality_reason"] = "it needs the original"
        warnings += _doubts(subject, missing_matches_any)
    # The warnings stay messages, which each front end words in its own way.
    return RiskResult(plain(document) | {"warnings": list(dict.fromkeys(warnings))})


def _read(
    table: ReleaseSource | Original, original: OriginalSource | None, columns: TableArguments
) -> Release | Original:
    if isinstance(table, Release | Original):
        return table
    if original is None:
        return read_original(table, columns)
    releases = read_paired(table, read_original(original, columns), columns)
    if len(releases) != 1:
        raise InputError("The risk is that of one table. Give the releases one at a time.", "table")
    return releases[0]


def _doubts(table: Original, missing_matches_any: bool) -> list[str]:
    """What only the original could settle."""
    doubts = []
    columns = map(table.column, table.quasi_identifiers)
    tokens = [
        own.name
        for own in columns
        if not own.ordered and (unrecorded_labels(own) & ~hidden_labels(own)).any()
    ]
    if tokens and not missing_matches_any:
        text = f"Cells such as 'NA' or '?' in {quoted(tokens)} are read as categories."
        doubts.append(Message(f"{text} If they stand for suppressed cells, give the original.", "original"))
    if table.table.options.count_column or table.table.find("count"):
        text = "Each row is read as one person. If a count says otherwise, give the original."
        doubts.append(Message(text, "original"))
    return list(doubts)
