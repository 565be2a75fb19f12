"""`utility_core.risk`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from utility_core.api.arguments import (
    Made,
    OriginalSource,
    ReleaseSource,
    TableArguments,
    read_original,
    read_paired,
    with_makers_roles,
)
from utility_core.api.keywords import with_keywords
from utility_core.assessment import Assessment
from utility_core.disclosure import summary, wording
from utility_core.disclosure.exposure import ExposedRow, ExposingColumn, Exposure
from utility_core.disclosure.findings import NotChecked
from utility_core.disclosure.holdout import check_holdout
from utility_core.disclosure.result import Risk
from utility_core.disclosure.risk import check_threshold
from utility_core.disclosure.verdict import safety
from utility_core.display import Block, Result, table, text
from utility_core.errors import InputError, Message, quoted
from utility_core.fidelity.quality import Quality
from utility_core.fidelity.wording import quality_blocks
from utility_core.measures.risk import RISK_THRESHOLD
from utility_core.progress import Progress, part, silent
from utility_core.serialise import FLAT, Undefined, plain
from utility_core.tables.columns.cells import hidden_labels, unrecorded_labels
from utility_core.tables.original import Original
from utility_core.tables.reading import DECLARED_KINDS
from utility_core.tables.release import Release

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_LISTED = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RiskResult(Result):
    """What `risk` returns. `to_dict` has every figure."""

    name: str
    exposure: Exposure = field(metadata=FLAT)
    risk: Risk = field(metadata=FLAT)
    original_risk: Risk | None
    quality: Quality | Undefined
    warnings: tuple[str, ...]

    @property
    def status(self) -> str:
        """`stop`, `caution` or `no_finding`."""
        return self.risk.status

    @property
    def sentence(self) -> str:
        return wording.risk_sentence(self.risk)

    @property
    def findings(self) -> pd.DataFrame:
        """What speaks against the table, the gravest first."""
        return summary.finding_table(self.risk)

    @property
    def not_checked(self) -> pd.DataFrame:
        """The checks that could not run, and why."""
        return _frame(self.risk.not_checked, NotChecked)

    def table(self) -> pd.DataFrame:
        """Singling out, linking and inference: each figure beside the original's, with any interval."""
        frame = pd.DataFrame(summary.answers(self.risk, self.original_risk), columns=summary.Answer._fields)
        return frame.drop(columns="of_people").astype(
            dict.fromkeys(("original", "release", "low", "high"), float)
        )

    def column_table(self) -> pd.DataFrame:
        """The share of people whom each column, added to the other quasi-identifiers, gives away."""
        return _frame(self.exposure.exposing_columns, ExposingColumn)

    def row_table(self) -> pd.DataFrame:
        """The most exposed rows, numbered from 1, with the chance that each is picked for its person."""
        return _frame(self.exposure.exposed_rows, ExposedRow)

    def figure(self) -> "Figure":
        """The shares of people in `table`."""
        from utility_core.figures.risk import answers_figure

        return answers_figure(self.risk, self.original_risk)

    def column_figure(self) -> "Figure":
        from utility_core.figures.risk import exposing_columns

        return exposing_columns(self.exposure.exposing_columns)

    def class_size_figure(self) -> "Figure":
        from utility_core.figures.risk import class_sizes

        return class_sizes(self.risk, self.original_risk)

    def blocks(self) -> list[Block]:
        risk, columns = self.risk, self.exposure.exposing_columns[:_MOST_LISTED]
        sizes = risk.class_sizes[:_MOST_LISTED] if risk.kind == "generalised" else ()
        return [
            *text(safety(risk).tone, self.sentence, None if risk.stops else safety(risk).sentence),
            *summary.finding_blocks(risk),
            *summary.answer_blocks(risk, self.original_risk, self.exposure.guessing),
            *summary.figure_blocks(risk),
            *table(
                ["Column", "People found by knowing it too"], ([c.name, f"{c.adds:.1%}"] for c in columns)
            ),
            *table(["Smallest class sizes", "Rows"], ([f"{size:,}", f"{rows:,}"] for size, rows in sizes), 0),
            *(quality_blocks(self.quality, risk.kind) if self.quality else ()),
            *text("note", wording.FLOOR),
        ]

    def __repr__(self) -> str:
        lines = [self.sentence, *wording.finding_lines(self.risk), wording.not_checked_sentence(self.risk)]
        return "\n  ".join([f"RiskResult of '{self.name}': {self.status}", *filter(None, lines)])


def _frame(records: Sequence[Any], kind: type) -> pd.DataFrame:
    return pd.DataFrame(plain(records), columns=[column.name for column in fields(kind)])


@with_keywords()
def risk(
    table: ReleaseSource | Original,
    *,
    original: OriginalSource | None = None,
    kind: str | None = None,
    missing_matches_any: bool = False,
    threshold: float = RISK_THRESHOLD,
    progress: Progress = silent,
    **columns: Unpack[TableArguments],
) -> RiskResult:
    """Check whom someone could find in a table, and what they would learn. The result is a floor on the risk.

    Args:
        table: A release from any tool, or any table: a data frame or the path of a file.
        original: The table that it was made from. Copies, derivable values and attacks need it.
        kind: What its maker says that it is: generalised, perturbed or synthetic. It switches no attack off.
        missing_matches_any: Let a missing cell match any value, as sdcMicro does.
        threshold: A row with a higher risk counts as at risk.
        progress: Called with the share done and what is being done.
        **columns: `quasi_identifiers`, `sensitive`, `person`, `holdout` and the other roles.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    check_threshold(threshold)
    subject = _declared(_read(table, original, columns), kind)
    assessment = Assessment(subject, missing_matches_any=missing_matches_any, threshold=threshold)
    check_holdout(assessment.provenance(lambda _, doing: progress(0, doing)))
    measured, exposure = assessment.risk(part(progress, 0, 2)), assessment.exposure(part(progress, 1, 2))
    if isinstance(table, Made) and table.order is not None:
        place = np.argsort(table.order) + 1
        rows = tuple(replace(one, row=int(place[one.row - 1])) for one in exposure.exposed_rows)
        exposure = replace(exposure, exposed_rows=rows)
    if isinstance(subject, Release):
        doubts = [*subject.original.warnings, *subject.warnings]
    else:
        doubts = [*subject.warnings, *_doubts(subject, missing_matches_any)]
    return RiskResult(
        name=subject.table.name,
        risk=measured,
        exposure=exposure,
        original_risk=assessment.original_risk() if isinstance(subject, Release) else None,
        quality=assessment.quality() if isinstance(subject, Release) else Undefined("it needs the original"),
        warnings=tuple(dict.fromkeys([*measured.warnings, *doubts])),
    )


def _read(
    table: ReleaseSource | Original, original: OriginalSource | None, columns: TableArguments
) -> Release | Original:
    if isinstance(table, Release | Original):
        return table
    if original is None:
        if not isinstance(table, Made):
            return read_original(table, columns)
        original = table.release.original.table
    releases = read_paired(table, read_original(original, with_makers_roles(table, columns)), columns)
    if len(releases) != 1:
        raise InputError("The risk is that of one table. Give the releases one at a time.", "table")
    return releases[0]


def _declared(subject: Release | Original, kind: Any) -> Release | Original:
    if kind is None:
        return subject
    if kind not in DECLARED_KINDS:
        raise InputError(
            f"A release cannot be of the kind '{kind}'. Choose from {quoted(DECLARED_KINDS)}.", "kind"
        )
    if isinstance(subject, Original):
        raise InputError("A release's kind is held against its original. Give that too.", "original")
    source = subject.source
    if source.made_by and source.made_by.kind != kind:
        raise InputError(f"'{source.name}' is {source.made_by.kind}, by its method. Give no kind.", "kind")
    return Release(replace(source, options=replace(source.options, kind=kind)), subject.original)


def _doubts(table: Original, missing_matches_any: bool) -> list[str]:
    """What only the original could settle."""
    doubts = []
    columns = map(table.column, table.quasi_identifiers)
    tokens = [
        column.name
        for column in columns
        if not column.ordered and (unrecorded_labels(column) & ~hidden_labels(column)).any()
    ]
    if tokens and not missing_matches_any:
        text = f"Cells such as 'NA' or '?' in {quoted(tokens)} are read as categories."
        doubts.append(Message(f"{text} If they stand for suppressed cells, give the original.", "original"))
    if table.table.options.count_column or table.table.find("count"):
        text = "Each row is read as one person. If a count says otherwise, give the original."
        doubts.append(Message(text, "original"))
    return list(doubts)
