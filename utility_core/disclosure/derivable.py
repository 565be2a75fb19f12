"""Can the columns that were left alone give back what was hidden?

Two quick attacks are tried on each quasi-identifier, neither of which sees the row that it guesses: a
linear formula (admission is discharge minus nights), and the rows with the same or the next value in one
other column (a postcode has one town). Each is compared with the best guess from the published label.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from utility_core.disclosure.copies import sample_people
from utility_core.disclosure.findings import Finding, NotChecked, Outcomes, Remedy, count_people
from utility_core.disclosure.identifiers import removal
from utility_core.disclosure.nearest import comparable
from utility_core.disclosure.ownership import NO_ORIGINAL, Ownership
from utility_core.errors import quoted
from utility_core.tables.columns import Column, original_column
from utility_core.tables.table import group_rows

_MOST_ROWS = 10_000
_MOST_COLUMNS = 60
_FEWEST = 20
_NOTABLE, _MOST = 0.2, 0.5
"""The shares of the label's error that other columns must remove for a caution, and for a stop."""
_FEW_VALUES = 10
"""Such a column is no stop where only suppressed rows hide it: to know their sex finds nobody."""
_STANDARD_ERRORS = 3.5


def derivable_findings(own: Ownership) -> Outcomes:
    if own.kind == "synthetic":
        return []
    if not own.has_original:
        return [NotChecked("derivable", NO_ORIGINAL)]
    if own.partners is None:
        return [NotChecked("derivable", "the rows could not be paired with the original's")]
    original, release = own.original, own.release
    rows = sample_people(own.original_people[own.partners], _MOST_ROWS)
    hidden = {}
    for name in original.quasi_identifiers:
        column, true = release.column(name), original.column(name)
        y_true = true.value[true.codes[own.partners[rows]]]
        exact = np.where(column.low < column.high, np.nan, comparable(column, true))[column.codes[rows]]
        hidden[name] = (exact != y_true) & ~np.isnan(y_true)
    published = [name for name in own.columns if name not in hidden or hidden[name].mean() < 0.1]
    others = {name: release.column(name) for name in published}
    for name in release.table.columns:
        if name not in original.table.frame.columns and name not in (own.key, release.pairing.id_column):
            others[name] = original_column(release.table, name)
    if not others or not any(mask.any() for mask in hidden.values()):
        return []
    if len(rows) < 2 * _FEWEST:
        return [NotChecked("derivable", f"{count_people(len(rows))} are too few to tell")]
    outcomes: Outcomes = []
    if len(others) > _MOST_COLUMNS:
        outcomes.append(NotChecked("derivable", f"only the first {_MOST_COLUMNS} other columns were tried"))
    values = {name: column.value[column.codes[rows]] for name, column in list(others.items())[:_MOST_COLUMNS]}
    orders = {name: np.argsort(column, kind="stable") for name, column in values.items()}
    for name, changed in hidden.items():
        labels = group_rows([own.codes(name)[rows]])[0]
        # An observer cannot tell which of a label's rows were changed, and must guess them all.
        mask = (np.bincount(labels, changed) > 0)[labels]
        if mask.sum() < _FEWEST:
            continue
        column, true = release.column(name), original.column(name)
        y_true = true.value[true.codes[own.partners[rows]]]
        baseline = _from_label(y_true, labels, comparable(column, true)[column.codes[rows]], true.ordered)
        usable = {other: values[other] for other in values if other != name}
        attempts = list(_by_neighbours(y_true, baseline, labels, usable, orders, others, true.ordered))
        if true.ordered:
            attempts += _by_formula(y_true, baseline, {n: v for n, v in usable.items() if others[n].ordered})
        mask &= ~np.isnan(y_true)
        before = _errors(baseline, y_true, true.ordered)[mask]
        gains = [(before - _errors(guess, y_true, true.ordered)[mask], used) for guess, used in attempts]
        if not gains:
            continue
        gain, used = max(gains, key=lambda attempt: attempt[0].sum())
        clear = gain.mean() > _STANDARD_ERRORS * gain.std() / np.sqrt(len(gain))
        if clear and gain.sum() >= _NOTABLE * before.sum():
            people = round(changed.mean() * len(np.unique(own.original_people[own.partners])))
            removed = float(gain.sum() / before.sum())
            grave = removed > _MOST and (len(true.distinct) > _FEW_VALUES or own.shown[rows][changed].any())
            outcomes.append(_finding(own, name, used, removed, people, grave))
    return outcomes


def _finding(
    own: Ownership, name: str, used: tuple[str, ...], removed: float, people: int, grave: bool
) -> Finding:
    verb = "worked out" if removed > _MOST else "guessed better"
    sentence = (
        f"'{name}' was hidden for {count_people(people)}, but can be {verb} from {quoted(used)}: that "
        f"removes {removed:.0%} of the error that its published label leaves."
    )
    remedy = removal(own.original, used)
    if remedy.role is None:
        remedy = Remedy(f"Hide {quoted(used, 3)} as much as '{name}'")
    return Finding("derivable", "stop" if grave else "caution", (name, *used), sentence, people, remedy)


def _errors(guess: np.ndarray, y_true: np.ndarray, ordered: bool) -> np.ndarray:
    return np.abs(guess - y_true) if ordered else (guess != y_true).astype(float)


def _from_label(y_true: np.ndarray, labels: np.ndarray, shown: np.ndarray, ordered: bool) -> np.ndarray:
    """The best guess from the published label: its rows' commonest value, or their median.

    Fitted on the very rows that it guesses, which can only flatter it; so not for a label with few rows,
    where a number is taken as it is shown.
    """
    known = np.flatnonzero(~np.isnan(y_true))
    sizes = np.bincount(labels[known], minlength=labels.max() + 1)
    if ordered:
        order = known[np.lexsort((y_true[known], labels[known]))]
        middle = y_true[order[np.minimum(np.cumsum(sizes) - sizes + sizes // 2, len(order) - 1)]][labels]
        plain = np.where(np.isnan(shown), np.median(y_true[known]), shown)
        if np.ptp(plain[known]) > 0:
            # Noise is best guessed by shrinking it, and band codes by rescaling them.
            fitted = np.polynomial.Polynomial.fit(plain[known], y_true[known], 1)(plain)
            plain = min(plain, fitted, key=lambda guess: np.abs(guess - y_true)[known].sum())
        return np.where(sizes[labels] >= 5, middle, plain)
    pair, example = group_rows([labels[known], y_true[known].astype(np.int64)])
    commonest = np.full(len(sizes), -1.0)
    rising = known[example[np.argsort(np.bincount(pair), kind="stable")]]
    commonest[labels[rising]] = y_true[rising]
    return commonest[labels]


def _by_neighbours(
    y_true: np.ndarray,
    baseline: np.ndarray,
    labels: np.ndarray,
    values: Mapping[str, np.ndarray],
    orders: Mapping[str, np.ndarray],
    columns: Mapping[str, Column],
    ordered: bool,
) -> Iterator[tuple[np.ndarray, tuple[str, ...]]]:
    """The vote of the baseline and of two other rows that are alike in one column, or in it and the label."""
    filled, small = np.where(np.isnan(y_true), baseline, y_true), labels.astype(np.int16)
    for name, order in ((name, orders[name]) for name in values):
        for own in (order, order[np.argsort(small[order], kind="stable")]):
            value, y = values[name][own], filled[own]
            before, after = np.roll(y, 1), np.roll(y, -1)
            if columns[name].kind == "categorical" or not (columns[name].distinct % 1).any():
                # At either end of a run of one value, look inwards only.
                same_before = value == np.roll(value, 1)
                same_after = np.roll(same_before, -1)
                two_before = np.where(np.roll(same_before, 1), np.roll(y, 2), before)
                two_after = np.where(np.roll(same_after, -1), np.roll(y, -2), after)
                before, after = (
                    np.where(same_after & ~same_before, two_after, before),
                    np.where(same_before & ~same_after, two_before, after),
                )
            guess = np.empty(len(y))
            if ordered:
                guess[own] = np.clip(baseline[own], np.minimum(before, after), np.maximum(before, after))
            else:
                guess[own] = np.where(before == after, before, baseline[own])
            yield guess, (name,)


def _by_formula(
    y_true: np.ndarray, baseline: np.ndarray, values: Mapping[str, np.ndarray]
) -> list[tuple[np.ndarray, tuple[str, ...]]]:
    """Least squares on the label's guess and the other numbers, fitted on each half for the other."""
    varied = {name: own for name, own in values.items() if np.isnan(own).mean() < 0.5 and np.nanstd(own) > 0}
    if not varied:
        return []
    scaled = [np.nan_to_num((own - np.nanmean(own)) / np.nanstd(own)) for own in varied.values()]
    design = np.column_stack([*scaled, baseline - baseline.mean(), np.ones(len(baseline))])
    guess, first = baseline.copy(), np.arange(len(baseline)) % 2 == 0
    for half in (first, ~first):
        train = np.flatnonzero(half & ~np.isnan(y_true))[:2000]
        if len(train) < 3 * design.shape[1]:
            return []
        kept = train
        # Refitting on the rows that fit best keeps blanks and typing errors from blurring an exact formula.
        for _ in range(3):
            weights = np.linalg.lstsq(design[kept], y_true[kept])[0]
            misses = np.abs(design[train] @ weights - y_true[train])
            kept = train[misses <= np.quantile(misses, 0.8)]
        guess[~half] = design[~half] @ weights
    sizes = np.abs(weights[: len(varied)])
    needed = min(0.1 * np.nanmean(np.abs(baseline - y_true)), sizes.max())
    return [(guess, tuple(name for name, size in zip(varied, sizes, strict=True) if size >= needed))]
