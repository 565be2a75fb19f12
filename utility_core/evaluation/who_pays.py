"""Which groups of people, and which columns, bear a release's loss."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from utility_core.errors import InputError
from utility_core.evaluation.results import Evaluation, ReleaseResult
from utility_core.evaluation.summary import interval_text
from utility_core.measures.measure import Interval
from utility_core.prediction.engines import Fit, make_recipe
from utility_core.prediction.real_rows import Unmappable
from utility_core.prediction.runner import Runner
from utility_core.prediction.uncertainty import Z, nadeau_bengio_factor, paired_estimates
from utility_core.progress import Progress, silent
from utility_core.tables.columns import Column
from utility_core.tables.pairing.compare import compare
from utility_core.tables.release import Release

SMALL_GROUP = 100
SUPPRESSION = "(suppressing rows)"
_FEWEST_NAMED = 10
_BANDS = 8
_MOST_PLAIN_NUMBERS = 12


@dataclass(frozen=True, eq=False)
class GroupLosses:
    column: str
    table: pd.DataFrame
    """Worst first: group, people, small, suppressed (a share) with suppressed_low, brier_input,
    brier_output, brier_change with brier_low and brier_high, accuracy_change."""
    suppressed: float
    brier_change: float
    sure: bool
    """Whether the pairing is good enough to say who is in which group."""

    @property
    def _named(self) -> pd.DataFrame:
        """The groups that a sentence may name."""
        enough = self.table[self.table["people"] >= _FEWEST_NAMED]
        return enough if len(enough) else self.table

    @property
    def sentence(self) -> str:
        """Groups are compared by the cautious end of their interval, so that chance does not pick one."""
        groups = self._named
        if groups.empty:
            return f"No group of '{self.column}' is large enough to show."
        parts = []
        if self.suppressed:
            most = groups.loc[groups["suppressed_low"].idxmax()]
            least = groups.sort_values(["small", "suppressed"]).iloc[0]
            overall = f"{self.suppressed:.1%} of all rows are suppressed"
            if most.suppressed > max(least.suppressed, self.suppressed):
                overall += (
                    f", but {most.suppressed:.1%} of {self.column} '{most.group}' against "
                    f"{least.suppressed:.1%} of '{least.group}'"
                )
            parts.append(f"{overall}.")
        else:
            parts.append("No row is suppressed.")
        clear = groups[groups["brier_low"] > 0]
        if len(clear):
            worst = clear.loc[clear["brier_low"].idxmax()]
            parts.append(
                f"Predictions worsen most for '{worst.group}': their error (Brier score) goes from "
                f"{worst.brier_input:.3f} to {worst.brier_output:.3f}."
            )
        else:
            parts.append("Predictions are not clearly worse for any group.")
        return " ".join(parts)


def _need_pairs(result: ReleaseResult) -> None:
    if not result.paired:
        raise InputError(
            f"'{result.name}' is unpaired, so nothing says whose row is whose. Give it with an id, or in the "
            "original's order."
        )


def group_losses(evaluation: Evaluation, result: ReleaseResult, model: str, column: str) -> GroupLosses:
    _need_pairs(result)
    conditions, own, pairing = evaluation._conditions, result.classifiers[model], result._release.pairing
    group, names = _groups(conditions.original.column(column))
    group = group[conditions.kept]
    people = np.bincount(group, minlength=len(names))

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(group, values, len(names)) / np.maximum(people, 1)

    before, after = own._input.by_row("brier"), own._output.by_row("brier")
    change = mean(after - before)
    variance = mean((after - before - change[group]) ** 2) / np.where(people > 1, people - 1, np.nan)
    margin = Z * np.sqrt(nadeau_bengio_factor(conditions.count) * variance)
    share, square = mean(result._output.suppressed), Z**2 / np.maximum(people, 1)
    wilson = (share + square / 2 - np.sqrt(square * share * (1 - share) + square**2 / 4)) / (1 + square)
    table = pd.DataFrame(
        {
            "group": names,
            "people": people,
            "small": people < SMALL_GROUP,
            "suppressed": share,
            "suppressed_low": np.maximum(wilson, 0),
            "brier_input": mean(before),
            "brier_output": mean(after),
            "brier_change": change,
            "brier_low": change - margin,
            "brier_high": change + margin,
            "accuracy_change": mean(own._output.by_row("accuracy") - own._input.by_row("accuracy")),
        }
    )
    table = table[people > 0].sort_values(["suppressed", "brier_change"], ascending=False, ignore_index=True)
    overall = float(result._output.suppressed.mean()), float((after - before).mean())
    return GroupLosses(column, table, *overall, pairing.exact or column in pairing.sure_columns)


def group_text(table: pd.DataFrame) -> pd.DataFrame:
    """`GroupLosses.table` as text."""
    return pd.DataFrame(
        {
            "Group": row.group + " (small)" * row.small,
            "People": f"{row.people:,}",
            "Suppressed": f"{row.suppressed:.1%}",
            "Brier score, input → output": f"{row.brier_input:.3f} → {row.brier_output:.3f}",
            "Change (95% interval)": interval_text(
                Interval(row.brier_change, row.brier_low, row.brier_high), "brier"
            ),
            "Change in accuracy": f"{row.accuracy_change:+z.4f}",
        }
        for row in table.itertuples()
    )


def most_unequal(
    evaluation: Evaluation, result: ReleaseResult, model: str, fewest: int = 0
) -> list[GroupLosses]:
    """The quasi-identifiers, first the one whose worst group fares worst. Unsure ones come last.

    Groups of fewer than `fewest` people are left out.
    """

    def gap(losses: GroupLosses) -> tuple[bool, float, float]:
        groups = losses._named
        if groups.empty:
            return False, 0, 0
        # How surprising the worst group is, which weighs both how many it loses and how sure that is.
        above = groups[groups["suppressed"] > losses.suppressed]
        share, overall = above["suppressed"].to_numpy(), losses.suppressed
        surprise = above["people"].to_numpy() * (rel_entr(share, overall) + rel_entr(1 - share, 1 - overall))
        return losses.sure, surprise.max(initial=0), groups["brier_low"].fillna(0).max()

    found = [group_losses(evaluation, result, model, name) for name in evaluation.quasi_identifiers]
    found = [replace(own, table=own.table[showable(own.table["people"].to_numpy(), fewest)]) for own in found]
    return sorted(found, key=gap, reverse=True)


def showable(people: np.ndarray, fewest: int) -> np.ndarray:
    """Which groups are large enough to show. Those left out must total as many, against subtraction."""
    shown = people >= fewest
    if shown.any() and 0 < people[~shown].sum() < fewest:
        shown[np.where(shown, people, np.inf).argmin()] = False
    return shown


def _groups(column: Column) -> tuple[np.ndarray, list[str]]:
    """Each row's group. Numbers and dates with many values are cut into bands of about equal size."""
    values, rank = column.distinct, column.rank
    if not column.ordered or len(values) <= _MOST_PLAIN_NUMBERS:
        names = column.categories.tolist() if not column.ordered else [column.show(value) for value in values]
        return rank[column.codes], [*names, "(missing)"]
    counts = np.bincount(rank, column.counts)[: len(values)]
    band = np.unique((np.cumsum(counts) - counts) * _BANDS // counts.sum(), return_inverse=True)[1]
    bands = np.split(values, np.flatnonzero(np.diff(band)) + 1)
    names = [" to ".join(dict.fromkeys(column.show(end) for end in (own[0], own[-1]))) for own in bands]
    if len(bands) > 1:  # the extremes are single people's values
        names[0], names[-1] = f"up to {column.show(bands[0][-1])}", f"over {column.show(bands[-2][-1])}"
    else:
        names = ["all"]
    return np.append(band, len(names))[rank][column.codes], [*names, "(missing)"]


def column_losses(
    evaluation: Evaluation, result: ReleaseResult, model: str, runner: Runner, progress: Progress = silent
) -> pd.DataFrame:
    """For each quasi-identifier, and for suppression, in AUC and with intervals:

    - `causes`: what is lost if that change alone is made to the original;
    - `returns`: what comes back if that change alone is undone in the release.
    """
    _need_pairs(result)
    conditions, release, own = evaluation._conditions, result._release, result.classifiers[model]
    if not release.pairing.exact and not set(evaluation.quasi_identifiers) <= set(
        release.pairing.sure_columns
    ):
        raise InputError(
            f"The rows of '{result.name}' were matched, not paired exactly, so a column's true values cannot "
            "be put back. Give the release with an id, or in the original's order."
        )
    changed = [name for name in evaluation.quasi_identifiers if _changed(release, name)]
    try:
        data = {
            name: (conditions.blend(release, [name]), conditions.restored(release, [name]))
            for name in changed
        }
        if result.suppressed_rows:
            data[SUPPRESSION] = conditions.restored(release, changed), conditions.blend(release, changed)
    except Unmappable as why:
        raise InputError(str(why)) from why
    recipe = make_recipe(evaluation.config, model, evaluation.classes)
    tasks = [Fit(dataset, recipe, f"'{name}'") for name, both in data.items() for dataset in both]
    scored = runner.scored(tasks, progress)
    rows = []
    for name in data:
        row: dict[str, object] = {"column": name}
        for key, pair in {
            "causes": (next(scored), own._input),
            "returns": (own._output, next(scored)),
        }.items():
            change = paired_estimates(*pair, "auc", paired=True, folds=conditions.count).contrast()
            row |= {key: change.estimate, f"{key}_low": change.low, f"{key}_high": change.high}
        rows.append(row)
    nothing = {f"{key}{end}": 0.0 for key in ("causes", "returns") for end in ("", "_low", "_high")}
    rows += [{"column": name, **nothing} for name in evaluation.quasi_identifiers if name not in changed]
    return pd.DataFrame(rows).sort_values("causes", ascending=False, ignore_index=True)


def column_sentence(table: pd.DataFrame, loss: float) -> str:
    top = table.iloc[0]
    if loss <= 0 or top["causes"] <= 0:
        return "No single column causes a loss."
    what = "Suppressing rows" if top["column"] == SUPPRESSION else f"Changing '{top['column']}'"
    return (
        f"{what} costs the most: alone it loses {top['causes']:.4f} of AUC, where the whole release loses "
        f"{loss:.4f}. Undoing it alone would bring back {top['returns']:z.4f}."
    )


def _changed(release: Release, name: str) -> bool:
    """Whether any row that is not suppressed differs from its original in this column."""
    own, column, rows = release.original.column(name), release.column(name), release.pairing.original_rows
    assert rows is not None
    comparison, shown = compare(name, own, column), np.flatnonzero(~release.suppressed)
    if comparison.treatment != "untouched" or not comparison.fits(rows[shown], shown).all():
        return True
    return bool((column.missing[column.codes[shown]] != own.missing[own.codes[rows[shown]]]).any())
