"""Can the columns that were left alone give back what was hidden?

Quick attacks are tried on each column that was changed, none of which sees the row that it guesses: a
linear formula (admission is discharge minus nights), and the rows with the same or the next value in one
other column (a postcode has one town). Each is compared with the best guess from the published label.
A third finds cells that settle a value, though it was the best guess anyway (only women count pregnancies).
"""

from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes, Remedy, count_people
from utility_core.disclosure.identifiers import removal
from utility_core.disclosure.linked import FEW_VALUES
from utility_core.disclosure.nearest import comparable
from utility_core.errors import quoted
from utility_core.provenance.provenance import NO_ORIGINAL, Provenance, sample_people
from utility_core.tables.columns.cells import cell_codes
from utility_core.tables.columns.column import Column, original_column
from utility_core.tables.table import count_distinct, group_rows

_MOST_ROWS = 10_000
_MOST_COLUMNS = 60
_MOST_TREATED = 10
"""Of the changed columns that are no quasi-identifiers."""
_FEWEST = 20
_NOTABLE, _MOST = 0.2, 0.5
"""The shares of the label's error that other columns must remove for a caution, and for a stop."""
_SURE, _FEWEST_SURE, _BY_CHANCE = 0.98, 5, 1e-6
"""A cell settles a value if this share of its rows have it, for that many people, and chance is ruled out."""
_USUAL = 0.9
"""A value that this share of all rows have is guessed well without any other column."""
_STANDARD_ERRORS = 3.5


def derivable_findings(provenance: Provenance) -> Outcomes:
    if provenance.kind == "synthetic":
        return []
    if not provenance.has_original:
        return [NotChecked("derivable", NO_ORIGINAL.reason)]
    if provenance.partners is None:
        return [NotChecked("derivable", "the rows could not be paired with the original's")]
    original, release = provenance.original, provenance.release
    rows = sample_people(provenance.original_people[provenance.partners], _MOST_ROWS)
    partners, named = provenance.partners[rows], original.quasi_identifiers

    def unshown(name: str) -> np.ndarray:
        column, true = release.column(name), original.column(name)
        y_true = true.value[true.codes[partners]]
        exact = np.where(column.low < column.high, np.nan, comparable(column, true))[column.codes[rows]]
        return (exact != y_true) & ~np.isnan(y_true)

    hidden = {name: unshown(name) for name in named}
    published = [name for name in provenance.columns if name not in hidden or hidden[name].mean() < 0.1]
    # A partner that merely fits may differ in a column that nobody changed.
    treated = (
        (name, mask)
        for name in provenance.columns
        if name not in named
        and (provenance.exact or not release.table.labels(name).equals(original.table.labels(name)))
        and (mask := unshown(name)).any()
    )
    hidden |= islice(treated, _MOST_TREATED)
    others = {name: release.column(name) for name in published}
    for name in release.new_columns:
        if name not in (*provenance.key, release.pairing.id_column):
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
        labels = group_rows([provenance.codes(name)[rows]])[0]
        # An observer cannot tell which of a label's rows were changed, and must guess them all.
        mask = (np.bincount(labels, changed) > 0)[labels]
        if mask.sum() < _FEWEST:
            continue
        column, true = release.column(name), original.column(name)
        y_true = true.value[true.codes[partners]]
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
        if clear and gain.sum() >= (_NOTABLE if name in named else _MOST) * before.sum():
            people = round(changed.mean() * count_distinct(provenance.original_people[provenance.partners]))
            removed = float(gain.sum() / before.sum())
            telling = len(true.distinct) > FEW_VALUES or provenance.shown[rows][changed].any()
            grave = name in named and removed > _MOST and telling
            outcomes.append(_finding(provenance, name, used, removed, people, grave))
    found = {outcome.columns[0] for outcome in outcomes if isinstance(outcome, Finding)}
    for name in [name for name in named if name not in found]:
        outcomes += _settled_findings(provenance, name, [other for other in values if other != name], others)
    return outcomes


def _settled_findings(
    provenance: Provenance, name: str, names: list[str], columns: Mapping[str, Column]
) -> Outcomes:
    """Blanked cells beside a cell that, wherever the column shows, goes with one value: a skip rule."""
    assert provenance.partners is not None
    true = cell_codes(provenance.original.column(name))[provenance.partners]
    shown = provenance.codes(name)
    blanked, visible = (shown == 0) & (true > 0), (shown > 0) & (true > 0)
    if blanked.sum() < _FEWEST_SURE or not visible.any():
        return []
    # Where the column is generalised, it is the label that an observer learns, and not the value.
    label = np.zeros(true.max() + 1, np.int64)
    label[true[visible]] = shown[visible]
    learnt = np.random.default_rng(0).permutation(np.flatnonzero(visible))[: 2 * _MOST_ROWS]
    tried, settled = np.append(learnt, np.flatnonzero(blanked)), {}
    y_true = label[true[tried]]
    for other in names:
        codes, settled[other] = columns[other].codes[tried], np.zeros(len(true), bool)
        for cells in (codes, columns[other].missing[codes]):
            settled[other][tried] |= _settled(cells.astype(np.int64), y_true, visible[tried], blanked[tried])
    used = tuple(other for other, rows in settled.items() if provenance.count(rows) >= _FEWEST_SURE)
    if not used:
        return []
    rows = np.logical_or.reduce([settled[other] for other in used])
    people, of = provenance.count(rows), provenance.count(blanked)
    sentence = (
        f"'{name}' was blanked for {count_people(of)}, but {quoted(used)} gives it away for {people:,} of "
        "them: their answer goes with only one value."
    )
    grave = people > _MOST * of and provenance.shown[rows].any()
    remedy = _remedy(provenance, name, used)
    return [Finding("derivable", "stop" if grave else "caution", (name, *used), sentence, people, remedy)]


def _settled(cells: np.ndarray, y_true: np.ndarray, visible: np.ndarray, blanked: np.ndarray) -> np.ndarray:
    """The `blanked` rows that are guessed rightly by a rule which the `visible` rows all but prove."""
    rows = np.flatnonzero(visible & (np.bincount(cells, blanked) > 0)[cells])
    pair, example = group_rows([cells[rows], y_true[rows]])
    cell, value, count = cells[rows[example]], y_true[rows[example]], np.bincount(pair)
    total = np.bincount(cells[rows])[cell]
    usual = np.bincount(y_true[visible])[value] / visible.sum()
    # Chernoff's bound on the binomial tail, which spares every evaluation the import of scipy.special.
    misses = total - count
    log_chance = count * np.log(usual * total / count) + misses * np.log(total / np.maximum(misses, 1))
    sure = (count >= _SURE * total) & (usual < _USUAL) & (log_chance < np.log(_BY_CHANCE))
    guess = np.full(cells.max() + 1, -1)
    guess[cell[sure]] = value[sure]
    guessed = blanked & (guess[cells] >= 0)
    right = guessed & (guess[cells] == y_true)
    # Rows are blanked for being unusual, so the rule may fail in just those.
    return right & (right.sum() >= _USUAL * guessed.sum())


def _remedy(provenance: Provenance, name: str, used: tuple[str, ...]) -> Remedy:
    remedy = removal(provenance.original, used)
    return remedy if remedy.role else Remedy(f"Hide {quoted(used, 3)} as much as '{name}'")


def _finding(
    provenance: Provenance, name: str, used: tuple[str, ...], removed: float, people: int, grave: bool
) -> Finding:
    verb = "worked out" if removed > _MOST else "guessed better"
    sentence = (
        f"'{name}' was hidden for {count_people(people)}, but can be {verb} from {quoted(used)}: that "
        f"removes {removed:.0%} of the error that its published label leaves."
    )
    remedy = _remedy(provenance, name, used)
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
        for ranked in (order, order[np.argsort(small[order], kind="stable")]):
            value, y = values[name][ranked], filled[ranked]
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
                guess[ranked] = np.clip(
                    baseline[ranked], np.minimum(before, after), np.maximum(before, after)
                )
            else:
                guess[ranked] = np.where(before == after, before, baseline[ranked])
            yield guess, (name,)


def _by_formula(
    y_true: np.ndarray, baseline: np.ndarray, values: Mapping[str, np.ndarray]
) -> list[tuple[np.ndarray, tuple[str, ...]]]:
    """Least squares on the label's guess and the other numbers, fitted on each half for the other."""
    varied = {
        name: cells for name, cells in values.items() if np.isnan(cells).mean() < 0.5 and np.nanstd(cells) > 0
    }
    if not varied:
        return []
    scaled = [np.nan_to_num((cells - np.nanmean(cells)) / np.nanstd(cells)) for cells in varied.values()]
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
            kept = train[misses <= max(np.quantile(misses, 0.8), 1e-9 * np.ptp(y_true[train]))]
        guess[~half] = design[~half] @ weights
    sizes = np.abs(weights[: len(varied)])
    needed = min(0.1 * np.nanmean(np.abs(baseline - y_true)), sizes.max())
    return [(guess, tuple(name for name, size in zip(varied, sizes, strict=True) if size >= needed))]
