"""Which values each cell of a release could stand for, and whether a pairing beats chance."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from utility_core.errors import quoted
from utility_core.studies.version1.frozen.columns import Column
from utility_core.studies.version1.frozen.table import rows_decided

_SAMPLE = 20_000
_ENOUGH_MISFITS = 5
_STANDARD_ERRORS = 4.0


Treatment = Literal["hidden", "untouched", "generalised", "relabelled", "changed"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One column of both tables. `low`, `high` and `free` are by release label, in the original's ranks."""

    name: str
    original: Column
    release: Column
    treatment: Treatment
    ranks: np.ndarray
    """The rank of each original row's value."""
    low: np.ndarray
    high: np.ndarray
    free: np.ndarray
    """The label says nothing that can be checked: it is missing, or a name unknown to the original."""
    slack: np.ndarray
    """1 for a range, as some hierarchies put a value just outside its label (20 in `10-19`)."""
    is_set: np.ndarray
    set_keys: np.ndarray
    """`label * width + rank`, sorted, for each member of each set of categories."""
    width: int

    @property
    def checkable(self) -> bool:
        return self.treatment in ("untouched", "generalised")

    def fits(self, original_rows: np.ndarray, release_rows: np.ndarray) -> np.ndarray:
        rank, label = self.ranks[original_rows], self.release.codes[release_rows].astype(np.intp)
        inside = (rank >= (self.low - self.slack)[label]) & (rank <= (self.high + self.slack)[label])
        if len(self.set_keys):
            inside &= ~self.is_set[label] | np.isin(label * self.width + rank, self.set_keys)
        return inside | self.free[label]


def compare(name: str, original: Column, release: Column) -> Comparison:
    values, labels = original.distinct, len(release.labels)
    width = len(values) + 1
    slack, is_set, set_keys = np.zeros(labels, np.int32), np.zeros(labels, bool), []
    if release.ordered:
        free = release.missing
        low = np.searchsorted(values, release.low, side="left")
        high = np.searchsorted(values, release.high, side="right") - 1
        slack[release.low < release.high] = 1
        slack[original.labels.get_indexer(release.labels) >= 0] = 0
        # A range that the original has too (a top-coded 80+) is one of its values.
        own = (release.low < release.high) & (slack == 0)
        low[own] = high[own] = np.searchsorted(values, release.value[own])
    else:
        low, high, free = np.zeros(labels, np.int64), np.zeros(labels, np.int64), np.ones(labels, bool)
        for place, members in release.members.items():
            ranks = values.searchsorted(members) if original.ordered else [int(m) for m in members]
            low[place], high[place], free[place] = ranks[0], ranks[-1], False
            if len(ranks) > 1:
                is_set[place] = True
                set_keys += [place * width + rank for rank in ranks]
    low, high = np.where(free, 0, low), np.where(free, width - 1, high)

    single = ~free & (slack == 0) & ~is_set
    available = np.bincount(original.rank, original.counts, width)
    found = single & (low == high)
    asked = np.bincount(low[found], release.counts[found], width)
    treatment: Treatment
    if release.missing.all():
        treatment = "hidden"
    elif (single & ~found).any() or (asked > available).any():
        treatment = "changed"
    elif (free & ~release.missing).any():
        treatment = "relabelled"
    else:
        treatment = "untouched" if (single | free).all() else "generalised"
    return Comparison(
        name,
        original,
        release,
        treatment,
        original.rank[original.codes],
        low.astype(np.int32),
        high.astype(np.int32),
        free,
        slack,
        is_set,
        np.sort(np.array(set_keys, np.int64)),
        width,
    )


def as_recoding(column: Comparison) -> Comparison | None:
    """Changed numbers taken as a recoding that keeps their order: rounding, top-coding, band codes, z-scores.

    The release's i-th smallest cell is then the original's i-th smallest, or a later one by as many rows as
    the release hides or lacks.
    """
    own, release = column.original, column.release
    if column.treatment != "changed" or not release.ordered:
        return None
    theirs = np.cumsum(np.bincount(own.rank, own.counts)[: len(own.distinct)])
    sizes = np.bincount(release.rank, release.counts)[: len(release.distinct)]
    ends, hidden = np.cumsum(sizes), theirs[-1] - sizes.sum()
    if hidden < 0 or (hidden == 0 and not np.isin(ends, theirs).all()):
        return None
    low = np.append(np.searchsorted(theirs, ends - sizes, side="right"), 0)[release.rank]
    high = np.append(np.searchsorted(theirs, ends + hidden), column.width - 1)[release.rank]
    return replace(column, treatment="generalised", low=low, high=high, slack=np.zeros_like(column.slack))


@dataclass(frozen=True)
class Confirmation:
    firm: bool
    """The columns that can be checked fit in every row, and that is no accident."""
    likely: bool
    """No column is intact, but they follow the original's far more than chance would."""
    clean: bool
    """No column that can be checked contradicts it."""
    exact: bool
    evidence: str
    unrelated: tuple[str, ...]
    """The columns that agree no better than chance."""


def confirm(
    columns: list[Comparison], target: Comparison | None, quasi_identifiers: tuple[str, ...], rows: np.ndarray
) -> Confirmation:
    """Judge the pairing that gives the release's row i the original's row `rows[i]`."""
    own = np.arange(len(rows))
    agreement = {c.name: float(c.fits(rows, own).mean()) for c in columns if c.checkable}
    intact = [
        c for c in columns if c.checkable and agreement[c.name] >= (1 if c.treatment == "untouched" else 0.98)
    ]
    others = [c for c in intact if c is not target]
    all_intact = len(intact) == len(agreement)
    target_intact = target is None or target in intact or target.treatment == "hidden"

    # Two kinds of chance. Shuffling shows what a lopsided column gives; moving every row down by one shows
    # what sorting both tables alike gives.
    random = np.random.default_rng(0)
    sample = own if len(own) <= _SAMPLE else np.sort(random.choice(len(own), _SAMPLE, replace=False))
    shifted, shuffled = np.roll(rows, 1)[sample], random.permutation(rows)[sample]

    def misfits(chosen: list[Comparison]) -> int:
        wrong = (~np.logical_and.reduce([c.fits(r, sample) for c in chosen]) for r in (shifted, shuffled))
        return min(int(misfit.sum()) for misfit in wrong) if chosen else 0

    ordered = misfits(intact) >= _ENOUGH_MISFITS
    identifying = misfits(others) >= max(10, len(sample) / 4)

    # The rest are compared within the target's classes, which invented data would also reproduce.
    classes = target.ranks[rows[sample]] if target else np.zeros(len(sample), np.int32)
    numeric = [c for c in columns if c.name in quasi_identifiers and c.original.ordered][:30]
    loose = [c for c in columns if c not in intact and c is not target and c.treatment != "hidden"]
    scores = {c.name: _relation(c, numeric, rows[sample], shifted, sample, classes) for c in loose}
    related = any(s is not None and (s[0] if ordered else s[1]) for s in scores.values())
    unrelated = tuple(name for name, score in scores.items() if score is not None and not score[0])
    related |= any(_beats(c, rows[sample], _within(classes, rows[sample]), sample) for c in others)

    # One column alone may have been written afresh in the original's order, after the rows were moved.
    if identifying and (target_intact or len(others) > 1 or any(s and s[0] for s in scores.values())):
        firm = True
    elif all_intact:
        firm = target_intact and (related or not set(unrelated) & set(quasi_identifiers))
    else:
        firm = target_intact and ordered and related
    likely = False
    if not firm and target is not None and _beats(target, rows[sample], shuffled, sample, shifted):
        # Perturbed labels leave a row's other cells related to it. Rows out of place do not.
        wrong = sample[~target.fits(rows[sample], sample)]
        likely = len(wrong) > 0 and any(
            (_relation(c, numeric, rows[wrong], rows[wrong], wrong, target.ranks[rows[wrong]]) or (False,))[0]
            for c in columns
            if c is not target
        )
    if intact:
        chance = np.logical_and.reduce([c.fits(shuffled, sample) for c in intact]).mean()
        fit = np.logical_and.reduce([c.fits(rows[sample], sample) for c in intact]).mean()
        evidence = (
            f"{quoted(c.name for c in intact)} fit in {fit:.1%} of rows, where chance gives {chance:.1%}"
        )
    else:
        evidence = "the columns follow the original's far more closely than chance would"
    return Confirmation(firm, likely, all_intact, ordered or related or likely, evidence, unrelated)


def _within(classes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows` shuffled within each class."""
    mixed = np.empty_like(rows)
    keys = np.random.default_rng(0).random(len(rows))
    mixed[np.argsort(classes, kind="stable")] = rows[np.lexsort((keys, classes))]
    return mixed


def _agreement(column: Comparison, rows: np.ndarray, own: np.ndarray) -> float:
    if column.treatment != "relabelled":
        return float(column.fits(rows, own).mean())
    # With no hierarchy to say that Peru is in South America, see how often one value has one label.
    return rows_decided(column.ranks[rows], column.release.codes[own]) / len(rows)


def _beats(
    column: Comparison,
    rows: np.ndarray,
    mixed: np.ndarray,
    own: np.ndarray,
    shifted: np.ndarray | None = None,
) -> bool:
    observed = _agreement(column, rows, own)
    chance = max(_agreement(column, other, own) for other in (mixed, mixed if shifted is None else shifted))
    error = np.sqrt(max(chance * (1 - chance), 1 / len(own)) / len(own))
    return bool(observed - chance > max(_STANDARD_ERRORS * error, 0.3 * (1 - chance)))


def _relation(
    column: Comparison,
    numeric: list[Comparison],
    rows: np.ndarray,
    shifted: np.ndarray,
    own: np.ndarray,
    classes: np.ndarray,
) -> tuple[bool, bool] | None:
    """Whether a column beats shuffling, and shifting too; None if it could not show either."""
    shown = ~column.release.missing[column.release.codes[own]]
    rows, shifted, own, classes = rows[shown], shifted[shown], own[shown], classes[shown]
    if len(np.unique(column.release.rank[column.release.codes[own]])) < 2:
        return None
    if not (column.release.ordered and column.treatment == "changed"):
        mixed = _within(classes, rows)
        if (1 - _agreement(column, mixed, own)) * len(own) < _ENOUGH_MISFITS * 4:
            return None
        return _beats(column, rows, mixed, own), _beats(column, rows, mixed, own, shifted)

    def centred(values: np.ndarray) -> np.ndarray:
        values = values - (np.bincount(classes, values) / np.maximum(np.bincount(classes), 1))[classes]
        return values / (np.linalg.norm(values) or 1)

    released = centred(column.release.rank[column.release.codes[own]].astype(float))
    # A rotation moves a column's content into the others.
    sources = [column, *numeric] if column in numeric else [column]
    aligned, moved = (
        max(abs(released @ centred(source.ranks[chosen].astype(float))) for source in sources)
        for chosen in (rows, shifted)
    )
    needed = min(0.8, _STANDARD_ERRORS / np.sqrt(len(own)))
    return bool(aligned > needed), bool(aligned - moved > needed / 2 and aligned > needed)
