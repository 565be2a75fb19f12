"""The field's measures of how like its original a release is. All are unweighted."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import gammaln
from threadpoolctl import threadpool_limits

from utility_core.fidelity.associations import MOST_COLUMNS
from utility_core.fidelity.changes import is_identifier
from utility_core.fidelity.spread import Spread, original_spread, release_spread, step, value_counts
from utility_core.progress import Progress, silent
from utility_core.serialise import Undefined
from utility_core.tables.columns.column import Column
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

BANDS = 20
_MOST_PAIRS = 10
_MOST_CATEGORIES = 250
"""That the classifier tells apart, within scikit-learn's limit."""
_FOLDS, _FEWEST_ROWS, _ENOUGH_TESTED, _MOST_ROWS = 3, 30, 10_000, 60_000


@dataclass(frozen=True)
class CostlyPair:
    columns: tuple[str, str]
    distance: float
    """The total variation distance between the pair's two tables."""
    points: float
    """What it takes off the marginal score."""


@dataclass(frozen=True)
class Resemblance:
    marginal_score: float | Undefined
    """1,000 x (1 - the mean total variation distance over all pairs of columns)."""
    equivalent_sample_share: float | Undefined
    """The share of the original's rows whose random sample has that score, on average."""
    propensity_auc: float | Undefined
    """With which a classifier tells the release's rows from the original's. 0.5 is not at all."""
    costly_pairs: tuple[CostlyPair, ...]
    scored_columns: tuple[str, ...]


def measure_resemblance(release: Release, progress: Progress = silent) -> Resemblance:
    """On the columns that the release has, but for identifiers."""
    original = release.original
    names = [
        name for name in original.table.columns if release.has(name) and not is_identifier(original, name)
    ]
    if len(names) > MOST_COLUMNS:
        names = [names[place] for place in np.linspace(0, len(names) - 1, MOST_COLUMNS).astype(int)]
    progress(0, "Comparing every pair of columns")
    before = [original_spread(original.column(name)) for name in names]
    after = [release_spread(release, name) for name in names]
    score: float | Undefined = Undefined("it needs two columns in both tables")
    share, costly = score, []
    if len(names) > 1:
        (old, column), (new, _) = _pair_tables(before), _pair_tables(after)
        gaps, pairs = (
            abs(old / original.table.rows - new / release.table.rows).tocoo(),
            len(names) * (len(names) - 1) // 2,
        )
        distances = np.bincount(
            column[gaps.row] * len(names) + column[gaps.col], gaps.data / 2, len(names) ** 2
        ).round(12)
        score = float(1000 * (1 - distances.sum() / pairs))
        share = _equivalent_share(old.data, original.table.rows, distances.sum())
        for place in np.argsort(-distances, kind="stable")[: min(_MOST_PAIRS, np.count_nonzero(distances))]:
            (a, b), distance = divmod(int(place), len(names)), float(distances[place])
            costly.append(CostlyPair((names[a], names[b]), distance, 1000 * distance / pairs))
    progress(0.3, "Telling its rows from the original's")
    return Resemblance(score, share, _propensity_auc(release, before, after), tuple(costly), tuple(names))


def _band_cuts(column: Column) -> np.ndarray:
    """Each band ends with one of the original's quantiles."""
    below = np.cumsum(value_counts(column))
    return np.unique(column.distinct[np.searchsorted(below, below[-1] * np.arange(1, BANDS) / BANDS)])


def _levels(spread: Spread) -> sparse.csr_array:
    """Shape (n_labels, n_levels). Its values or bands, then foreign labels, blanks, and each missing code."""
    column, states = spread.original, len(spread.original.missing_codes)
    if column.ordered and (len(column.distinct) > BANDS or (column.distinct % 1).any()):
        # A range reaches half a step past its last value.
        ends, wide = _band_cuts(column), sparse.diags_array(1.0 * spread.wide)
        values = spread.over_cuts(np.nextafter(ends, np.inf))
        values = values - wide @ values + wide @ spread.over_cuts(ends + step(column) / 2)
    else:
        values = spread.over_values()
    labels = np.flatnonzero(spread.blank | spread.foreign)
    other = np.where(spread.foreign, 0, np.where(spread.state < states, spread.state + 2, 1))[labels]
    rest = sparse.csr_array((np.ones(len(labels)), (labels, other)), shape=(len(spread.blank), states + 2))
    return sparse.hstack([sparse.diags_array(1.0 * ~spread.blank) @ values, rest], format="csr")


def _pair_tables(spreads: Sequence[Spread]) -> tuple[sparse.csr_array, np.ndarray]:
    """The counts of every two levels of different columns, in one matrix; and each level's column."""
    rows = [_levels(spread)[spread.codes] for spread in spreads]
    column = np.repeat(np.arange(len(rows)), [part.shape[1] for part in rows])
    later, strips = sparse.hstack(rows, format="csr"), []
    for place, part in enumerate(rows):
        later.data[column[later.indices] == place] = 0
        later.eliminate_zeros()
        strips.append(part.T.tocsr() @ later)
    return sparse.vstack(strips, format="csr"), column


def _equivalent_share(counts: np.ndarray, rows: int, distance: float) -> float:
    """The smallest sample without replacement whose tables are expected to lie no further off, in sum.

    A cell's count in it is hypergeometric, whose mean absolute deviation has a closed form (De Moivre's).
    """
    sizes, cells = np.unique(counts.round(), return_counts=True)

    def log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    def expected(n: int) -> float:
        k = n * sizes // rows + 1
        chance = np.exp(log_choose(sizes, k) + log_choose(rows - sizes, n - k) - log_choose(rows, n))
        return float(cells @ (k * (rows - sizes - n + k) * chance)) / rows / n

    return (1 + bisect_left(range(1, rows), True, key=lambda n: expected(n) <= distance)) / rows


def _features(spread: Spread) -> np.ndarray:
    """Shape (n_rows,). A number's mean, or a category's place among the commonest; states lie below both."""
    column = spread.original
    if column.ordered:
        # Ranks, which no scale can overflow.
        value = np.interp(spread.moments()[0], column.distinct, np.arange(len(column.distinct)))
        return np.where(spread.blank | spread.foreign, -2 - spread.state, value)[spread.codes]
    common = np.minimum(np.argsort(np.argsort(-value_counts(column), kind="stable")), _MOST_CATEGORIES - 10)
    value = np.where(spread.sizes == 1, spread.members @ common, _MOST_CATEGORIES - 9)
    return np.where(spread.blank, _MOST_CATEGORIES - np.minimum(spread.state + 1, 8), value)[spread.codes]


def _propensity_auc(release: Release, before: Sequence[Spread], after: Sequence[Spread]) -> float | Undefined:
    """Gradient boosting, on rows that it was not trained on.

    Equal rows share a fold, and so do a row and its partner: a model that had met one would take the other
    for the same table's, and score under 0.5.
    """
    old, new = release.original.table.rows, release.table.rows
    if not before or min(old, new) < _FEWEST_ROWS:
        return Undefined(f"it needs a column and {_FEWEST_ROWS} rows in both tables")
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.metrics import roc_auc_score

    x = np.column_stack(
        [np.r_[_features(one), _features(other)] for one, other in zip(before, after, strict=True)]
    )
    y, random = np.arange(old + new) >= old, np.random.default_rng(0)
    group = group_rows([np.unique(column, return_inverse=True)[1] for column in x.T])[0]
    if np.bincount(group).max() > (old + new) / (10 * _FOLDS):
        group = np.arange(old + new)  # rows so common that a fold could not do without them
    if (partners := release.pairing.original_rows) is not None:
        group[old:] = group[partners]
    draw = random.random(old + new)[group] * max(1, (old + new) / _MOST_ROWS)
    fold, scores = (draw * _FOLDS).astype(int), []
    for tested in range(_FOLDS):
        train, test = (fold != tested) & (fold < _FOLDS), fold == tested
        if len(set(y[train])) == len(set(y[test])) == 2:
            model = HistGradientBoostingClassifier(
                learning_rate=0.2,
                max_iter=50,
                categorical_features=[not spread.original.ordered for spread in before],
                early_stopping=False,
                random_state=0,
            )
            with threadpool_limits(1, "openmp"):
                guesses = model.fit(x[train], y[train]).decision_function(x[test])
            scores.append(roc_auc_score(y[test], guesses))
        if scores and test.sum() >= _ENOUGH_TESTED:
            break
    return float(np.mean(scores)) if scores else Undefined("the rows are too few")
