"""Columns that are computed from others, for the estimates alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.fidelity.spread import release_spread, step
from utility_core.tables.columns.cells import hidden_labels
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.dates import DateStyle
from utility_core.tables.columns.labels import cells
from utility_core.tables.columns.values import matches
from utility_core.tables.constraints.constraint import with_codes
from utility_core.tables.constraints.evaluate import Evaluator, Interval
from utility_core.tables.constraints.syntax import Node, parse
from utility_core.tables.original import Original
from utility_core.tables.reading import Kind
from utility_core.tables.release import Release
from utility_core.tables.table import unique_names

_FEW_POOLED = 0.05


def derived_name(definition: str) -> str:
    return unique_names([definition.partition("=")[0].strip().strip("`")])[0]


def with_derived(original: Original, definitions: Sequence[str]) -> Original:
    """Each definition is NAME=EXPRESSION, and may use those before it. Raises InputError for a bad one."""
    for definition in definitions:
        if (key := ("derived", definition)) not in original.known:
            try:
                name, tree = _parsed(definition, original)
                value = Evaluator(original.column, original.column).value(tree)
                if not np.isfinite(_ends(value)).any():
                    raise InputError("It has a value in no row of the original. Check its columns.")
            except InputError as error:
                raise InputError(f"Cannot derive '{definition[:120]}'. {error.message}", "derive") from None
            kind: Kind = "date" if value.type == "date" else "numeric"
            original.known[key] = original.with_column(name, _cells(value), kind)
        original = original.known[key]
    return original


def release_with_derived(release: Release, definitions: Sequence[str]) -> Release:
    """Where its cells are ranges, so are those that come from them."""
    for definition in definitions:
        if (key := ("derived", definition)) not in release.known:
            original = with_derived(release.original, [definition])
            name, tree = _parsed(definition, release.original)
            value = Evaluator(_closed_ranges(release), release.original.column).value(tree)
            if value.type == "condition":
                value = _settled(value, tree, release)
            release.known[key] = release.with_column(original, name, _cells(value))
        release = release.known[key]
    return release


def _parsed(definition: str, original: Original) -> tuple[str, Node]:
    written, equals, expression = definition.partition("=")
    if not equals or not written.strip() or expression.startswith("=") or written[-1] in "<>!":
        raise InputError("Write it as NAME=EXPRESSION, such as 'stay=discharged - admitted'.")
    if (name := derived_name(definition)) in original.table.columns:
        raise InputError(f"There is already a column '{name}'. Choose another name.")
    tree = parse(expression, original.table.columns, original.table.resolve)
    if not tree.columns:
        raise InputError("It names no column.")
    return name, tree


def _closed_ranges(release: Release) -> Callable[[str], Column]:
    """[20, 30) of whole ages ends at 29, as it does for any other estimate."""

    def column(name: str) -> Column:
        released = release.column(name)
        if not released.ordered or not (released.low < released.high).any():
            return released
        low, high = release_spread(release, name).stated
        half, ranges = step(release.original.column(name)) / 2, np.isfinite(high - low) & (low < high)
        return replace(
            released,
            low=np.where(ranges, low + half, released.low),
            high=np.where(ranges, high - half, released.high),
        )

    return column


def _settled(condition: Interval, tree: Node, release: Release) -> Interval:
    """Where a range or set lies across a condition, its rows are spread evenly over it.

    Leaving them out would shift every estimate, as the rows near the threshold are no random ones. So would
    keeping a row with a hidden cell only where the rest of the condition settles it: all such rows go.
    """
    original, random = release.original, np.random.default_rng(0)
    doubtful, hidden = condition.low < condition.high, np.zeros(release.table.rows, bool)
    codes, redealt, pooled = {}, {}, np.zeros(len(hidden), bool)
    for name in tree.columns:
        column, released = original.column(name), release.column(name)
        if len(column.distinct):
            spread, label = release_spread(release, name), np.zeros(len(column.distinct) + 1, np.int64)
            label[column.rank] = np.arange(len(column.labels))
            rank = spread.dealt(random)
            pooled |= spread.named[spread.codes]
            again = np.where(spread.named[spread.codes], spread.dealt(random), rank)
            codes[name], redealt[name], doubtful = label[rank], label[again], doubtful & (rank >= 0)
        else:
            codes[name] = redealt[name] = np.zeros(len(hidden), np.int64)
        # An empty cell that may be the original's own is read as it is there.
        unlike_original = matches(released.labels, r"\*+") | (not column.blank.any())
        hidden |= (hidden_labels(released) & unlike_original)[released.codes] | release.blanked(name)
    dealt, other = (
        Evaluator(with_codes(original, own), original.column).value(tree) for own in (codes, redealt)
    )
    # A recipient cannot tell what a name such as `Other` stands for, so few of an outcome may rest on one.
    certain = min(np.count_nonzero(~pooled & (dealt.low == outcome)) for outcome in (0, 1))
    hidden |= np.count_nonzero(doubtful & (dealt.low != other.low)) > _FEW_POOLED * certain
    ends = np.where(doubtful, [dealt.low, dealt.high], [condition.low, condition.high])
    low, high = np.where(hidden, np.nan, ends)
    return replace(condition, low=low, high=high)


def _ends(value: Interval) -> np.ndarray:
    """Shape (2, n_rows). A condition that may or may not hold is unknown."""
    ends = np.array([value.low, value.high])
    return np.where(value.low < value.high, np.nan, ends) if value.type == "condition" else ends


def _cells(value: Interval) -> pd.Categorical:
    ends = _ends(value)
    if error := np.median(value.error):
        ends = np.round(ends, min(300, -int(np.ceil(np.log10(error)))))
    distinct, codes = np.unique(
        np.where(np.isnan(ends), [[-np.inf], [np.inf]], ends), axis=1, return_inverse=True
    )

    def shown(end: float) -> str:
        if value.type != "date":
            return f"{end + 0.0:.14g}"
        return DateStyle().text(min(max(end, -719_162), 2_932_896))  # the years 1 to 9999

    def label(low: float, high: float) -> str:
        if np.isinf(low) or np.isinf(high):
            return (
                ""
                if np.isinf(low) and np.isinf(high)
                else f"<={shown(high)}"
                if np.isinf(low)
                else f">={shown(low)}"
            )
        return shown(low) if shown(low) == shown(high) else f"[{shown(low)}, {shown(high)}]"

    return cells(codes.ravel(), map(label, *distinct.tolist()))
