"""Which groups of people bear a release's loss."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import bdtrc, rel_entr, stdtr

from utility_core.errors import InputError
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.summary import CHANGE, interval_text
from utility_core.measures.measure import Interval, Measure
from utility_core.prediction.dataset import Rows
from utility_core.prediction.uncertainty import Z, nadeau_bengio_factor
from utility_core.tables.columns.column import Column
from utility_core.tables.table import group_rows

SMALL_GROUP = 100
_FEWEST_NAMED = 10
_BANDS = 8
_MOST_PLAIN_NUMBERS = 12
_FALSE_ALARMS = 0.025
"""For each of the two kinds of gap, over all groups of all quasi-identifiers."""


@dataclass(frozen=True, eq=False)
class GroupLosses:
    column: str
    table: pd.DataFrame
    """Worst first: group, people, small; suppressed, suppressed_low, suppressed_others; where this column
    lost single cells, blanked; error_input, error_output, error_change, error_low, error_high,
    error_change_others; for classes, accuracy_change; and more_suppressed and more_error, which are true for
    a gap to the others that is beyond chance."""
    error: Measure
    suppressed: float
    error_change: float
    sure: bool
    """Whether the pairing is good enough to say who is in which group."""
    by_cell: bool
    """Whether single cells were blanked. A row that lost one counts as suppressed."""

    def showable(self, fewest: int) -> "GroupLosses":
        """Without the groups that are too small to show."""
        return replace(self, table=self.table[showable(self.table["people"].to_numpy(), fewest)])

    def sheet(self) -> pd.DataFrame:
        """The table to download. Its error columns bear the measure's name: `brier_change`, `mae_change`."""
        return self.table.rename(columns=lambda name: re.sub("^error", self.error.key, name))

    @property
    def sentence(self) -> str:
        """It names the table's first group, or none."""
        if self.table.empty:
            return f"No group of '{self.column}' is large enough to show."
        top, show = self.table.iloc[0], self.error.show
        how = "suppressed" + " wholly or in part" * self.by_cell
        overall = (
            f"{self.suppressed:.1%} of all rows are {how}" if self.suppressed else "No row is suppressed"
        )
        if not (top.more_suppressed or top.more_error):
            return f"No group of '{self.column}' fares worse than the rest, beyond chance. {overall}."
        parts = [f"By {self.column}, '{top.group}' pays most."]
        if top.more_suppressed:
            parts.append(
                f"{top.suppressed:.1%} of it is {how}, against {top.suppressed_others:.1%} of the rest."
            )
        if top.more_error:
            parts.append(
                f"Its prediction error ({self.error.title}) goes from {show(top.error_input)} to "
                f"{show(top.error_output)}, where that of the rest changes by "
                f"{show(top.error_change_others, signed=True)}."
            )
        if more := int((self.table["more_suppressed"] | self.table["more_error"]).sum()) - 1:
            parts.append(
                f"{more:,} more {'group fares' if more == 1 else 'groups fare'} worse than the rest."
            )
        return " ".join(parts)


def unpaired_reason(result: ReleaseResult) -> str:
    return (
        f"'{result.name}' is unpaired, so nothing says whose row is whose. If its rows are real people's, "
        "give it with an id, or in the original's order."
    )


def group_losses(evaluation: Evaluation, result: ReleaseResult, model: str, column: str) -> GroupLosses:
    if not result.paired:
        raise InputError(unpaired_reason(result))
    protocol, scores, pairing = result.setup, result.classifiers[model], result.release.pairing
    group, names = _groups(evaluation.original.column(column))
    used, group = np.unique(group[protocol.kept], return_inverse=True)
    rows, metric = scores.scored_input.rows, protocol.scoring.error
    means = _GroupMeans(group, rows)
    people, before, after = (
        means.people,
        scores.scored_input.by_row(metric),
        scores.scored_output.by_row(metric),
    )
    change, others = means.of(after - before), means.of_others(after - before)
    variance, gap_variance = (
        nadeau_bengio_factor(protocol.folds) * v for v in means.variances(after - before)
    )

    blanked = _blanked_cells(result)
    suppressed = np.logical_or.reduce([result.suppressed, *blanked.values()])
    sizes, hidden = np.bincount(group), np.bincount(group, suppressed)
    share, square = hidden / sizes, Z**2 / people
    wilson = (share + square / 2 - np.sqrt(square * share * (1 - share) + square**2 / 4)) / (1 + square)
    overall = float(suppressed.mean())
    level = _FALSE_ALARMS / (len(used) * len(evaluation.quasi_identifiers))
    named = (people >= _FEWEST_NAMED) & (len(used) > 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        worse = stdtr(means.clusters - 1, (others - change) / np.sqrt(gap_variance)) < level
    table = pd.DataFrame(
        {
            "group": [names[place] for place in used],
            "people": people,
            "small": people < SMALL_GROUP,
            "suppressed": share,
            "suppressed_low": np.maximum(wilson, 0) * (share > 0),
            "suppressed_others": (hidden.sum() - hidden) / np.maximum(len(group) - sizes, 1),
            "error_input": means.of(before),
            "error_output": means.of(after),
            "error_change": change,
            "error_low": change - Z * np.sqrt(variance),
            "error_high": change + Z * np.sqrt(variance),
            "error_change_others": others,
            "more_suppressed": named & (bdtrc(np.rint(share * people) - 1, people, overall) < level),
            "more_error": named & worse & (change > 1e-12),
        }
    )
    if column in blanked:
        table.insert(6, "blanked", np.bincount(group, blanked[column] | result.suppressed) / sizes)
    if protocol.classes:
        table["accuracy_change"] = means.of(
            scores.scored_output.by_row("accuracy") - scores.scored_input.by_row("accuracy")
        )
    sure = pairing.exact or column in pairing.sure_columns
    mean_change = float(np.average(after - before, weights=rows.weight))
    return GroupLosses(
        column, _worst_first(table), protocol.measure(metric), overall, mean_change, sure, bool(blanked)
    )


def _blanked_cells(result: ReleaseResult) -> dict[str, np.ndarray]:
    """For the rows with a target. A column that is blank for everybody is generalised, not suppressed."""
    release, found = result.release, {}
    for name in release.original.quasi_identifiers:
        if not release.column(name).missing.all() and (blanked := release.blanked(name)).any():
            rows = np.zeros(release.original.table.rows, bool)
            rows[release.pairing.original_rows] = blanked
            found[name] = rows[result.setup.kept]
    return found


def _worst_first(table: pd.DataFrame) -> pd.DataFrame:
    """Gaps beyond chance lead, each kind by the cautious end of its interval."""
    keys = table.assign(gap=table["suppressed_low"].where(table["more_suppressed"], -1))
    keys["error_gap"] = table["error_low"].where(table["more_error"], -np.inf)
    order = keys.sort_values(["gap", "error_gap", "suppressed_low", "error_low"], ascending=False).index
    return table.loc[order].reset_index(drop=True)


class _GroupMeans:
    """Weighted means of shape (n_groups,), from values of shape (n_rows,)."""

    def __init__(self, group: np.ndarray, rows: Rows) -> None:
        self.group, self.cluster = group, rows.clusters
        self.weight = np.ones(len(group)) if rows.weight is None else rows.weight
        self.people = rows.people(group, int(group.max()) + 1)
        self.clusters = replace(rows, person=self.cluster).people(group, len(self.people))
        mass = np.bincount(group, self.weight)
        self.mass, self.other_mass = (np.where(m > 0, m, np.nan) for m in (mass, mass.sum() - mass))

    def of(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, self.weight * values) / self.mass

    def of_others(self, values: np.ndarray) -> np.ndarray:
        sums = np.bincount(self.group, self.weight * values)
        return (sums.sum() - sums) / self.other_mass

    def variances(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each group's mean, and of its gap to the others' mean. One cluster's rows count as one term."""
        terms, group = self.weight * (values - np.nan_to_num(self.of(values))[self.group]), self.group
        if self.cluster is not None:
            cell, member = group_rows([group, self.cluster])
            terms, group = np.bincount(cell, terms), group[member]
        squares = np.bincount(group, terms**2)
        mean = squares / self.mass**2 * self.clusters / np.where(self.clusters > 1, self.clusters - 1, np.nan)
        return mean, mean + (squares.sum() - squares) / self.other_mass**2


def group_text(losses: GroupLosses, most: int | None = None) -> pd.DataFrame:
    """The first `most` groups as text."""
    error, table = losses.error, losses.table.iloc[:most]
    rows = list(table.itertuples())
    columns = {
        "Group": [row.group + " (small)" * row.small for row in rows],
        "Worse than the rest in": [
            " and ".join(["suppression"] * r.more_suppressed + ["error"] * r.more_error) for r in rows
        ],
        "People": [f"{row.people:,}" for row in rows],
        "Suppressed" + " wholly or in part" * losses.by_cell: [f"{row.suppressed:.1%}" for row in rows],
        f"'{losses.column}' is blank": [f"{share:.1%}" for share in table.get("blanked", ())],
        f"{error.title}, input → output": [
            f"{error.show(r.error_input)} → {error.show(r.error_output)}" for r in rows
        ],
        CHANGE: [interval_text(Interval(r.error_change, r.error_low, r.error_high), error) for r in rows],
        "Change in accuracy": [f"{change:+z.4f}" for change in table.get("accuracy_change", ())],
    }
    return pd.DataFrame({title: cells for title, cells in columns.items() if cells})


def most_unequal(
    evaluation: Evaluation, result: ReleaseResult, model: str, fewest: int = 0
) -> list[GroupLosses]:
    """The quasi-identifiers, first the one whose worst group fares worst. Unsure ones come last.

    Groups of fewer than `fewest` people are left out.
    """

    def gap(losses: GroupLosses) -> tuple[bool, float, float]:
        if losses.table.empty:
            return False, 0, 0
        top = losses.table.iloc[0]
        # How surprising its suppression is, which weighs both how many it loses and how sure that is.
        share, overall = top.suppressed, losses.suppressed
        surprise = top.people * (rel_entr(share, overall) + rel_entr(1 - share, 1 - overall))
        return (
            losses.sure,
            surprise if top.more_suppressed else 0,
            top.error_low if top.more_error else -np.inf,
        )

    found = [
        group_losses(evaluation, result, model, name).showable(fewest)
        for name in evaluation.quasi_identifiers
    ]
    return sorted(found, key=gap, reverse=True)


def showable(people: np.ndarray, fewest: int) -> np.ndarray:
    """Which groups are large enough to show. Those left out must total as many, against subtraction."""
    shown = people >= fewest
    if shown.any() and 0 < people[~shown].sum() < fewest:
        shown[np.where(shown, people, np.inf).argmin()] = False
    return shown


def _groups(column: Column) -> tuple[np.ndarray, list[str]]:
    """Each row's group. Numbers and dates with many values are cut into bands of about equal size."""
    values, rank = column.distinct, column.state_rank
    missing = ["(missing)", *map(column.declared.shown, column.state_labels())]
    if not column.ordered or len(values) <= _MOST_PLAIN_NUMBERS:
        names = [column.show(value) for value in values]
        return rank[column.codes], [*names, *missing]
    counts = np.bincount(rank, column.counts)[: len(values)]
    band = np.unique((np.cumsum(counts) - counts) * _BANDS // counts.sum(), return_inverse=True)[1]
    bands = np.split(values, np.flatnonzero(np.diff(band)) + 1)
    names = [" to ".join(dict.fromkeys(column.show(end) for end in (part[0], part[-1]))) for part in bands]
    if len(bands) > 1:  # the extremes are single people's values
        names[0], names[-1] = f"up to {column.show(bands[0][-1])}", f"over {column.show(bands[-2][-1])}"
    else:
        names = ["all"]
    return np.append(band, len(names) + np.arange(len(missing)))[rank][column.codes], [*names, *missing]
