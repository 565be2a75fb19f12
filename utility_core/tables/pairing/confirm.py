"""Does a proposed pairing of rows hold? Agreement counts only so far as it beats chance."""

from dataclasses import dataclass

import numpy as np

from utility_core.errors import quoted
from utility_core.tables.pairing.compare import Comparison
from utility_core.tables.table import rows_decided

_SAMPLE = 20_000
_ENOUGH_MISFITS = 5
_STANDARD_ERRORS = 4.0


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
    followed: bool
    """Most of the columns that do not fit still follow the original's, as after swapping."""


def confirm(
    columns: list[Comparison], target: Comparison | None, quasi_identifiers: tuple[str, ...], rows: np.ndarray
) -> Confirmation:
    """Judge the pairing that gives the release's row i the original's row `rows[i]`."""
    release_rows = np.arange(len(rows))
    agreement = {c.name: float(c.fits(rows, release_rows).mean()) for c in columns if c.checkable}
    intact = [
        c for c in columns if c.checkable and agreement[c.name] >= (1 if c.treatment == "untouched" else 0.98)
    ]
    others = [c for c in intact if c is not target]
    all_intact = len(intact) == len(agreement)
    target_intact = target is None or target in intact or target.treatment == "hidden"

    # Two kinds of chance. Shuffling shows what a lopsided column gives; moving every row down by one shows
    # what sorting both tables alike gives.
    random = np.random.default_rng(0)
    sample = (
        release_rows
        if len(release_rows) <= _SAMPLE
        else np.sort(random.choice(len(release_rows), _SAMPLE, replace=False))
    )
    shifted, shuffled = np.roll(rows, 1)[sample], random.permutation(rows)[sample]

    def misfits(chosen: list[Comparison], *controls: np.ndarray) -> int:
        controls = controls or (shifted, shuffled)
        wrong = (~np.logical_and.reduce([c.fits(r, sample) for c in chosen]) for r in controls)
        return min(int(misfit.sum()) for misfit in wrong) if chosen else 0

    ordered = misfits(intact) >= _ENOUGH_MISFITS
    # Columns by which both tables are sorted fit in place, and vouch for no row.
    vouching = ordered and 4 * misfits(intact, shifted) >= misfits(intact, shuffled)
    identifying = misfits(others) >= max(10, len(sample) / 4)

    # The rest are compared within the target's classes, which invented data would also reproduce.
    classes = target.ranks[rows[sample]] if target else np.zeros(len(sample), np.int32)
    numeric = [c for c in columns if c.name in quasi_identifiers and c.original.ordered][:30]
    loose = [c for c in columns if c not in intact and c is not target and c.treatment != "hidden"]
    scores = {c.name: _relation(c, numeric, rows[sample], shifted, sample, classes) for c in loose}
    beating = {name: score[0 if vouching else 1] for name, score in scores.items() if score is not None}
    unrelated = tuple(name for name, beats in beating.items() if not beats)
    related = any(beating.values()) or any(
        _beats(c, rows[sample], _within(classes, rows[sample]), sample, shifted) for c in others
    )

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
    followed = 2 * sum(beating.values()) > len(beating)
    if (firm or likely or followed) and not vouching and _has_strangers(loose, rows[sample], shifted, sample):
        firm = likely = followed = False
    if intact:
        chance = np.logical_and.reduce([c.fits(shuffled, sample) for c in intact]).mean()
        fit = np.logical_and.reduce([c.fits(rows[sample], sample) for c in intact]).mean()
        evidence = (
            f"{quoted(c.name for c in intact)} fit in {fit:.1%} of rows, where chance gives {chance:.1%}"
        )
    else:
        evidence = "the columns follow the original's far more closely than chance would"
    return Confirmation(firm, likely, all_intact, ordered or related or likely, evidence, unrelated, followed)


def _has_strangers(
    columns: list[Comparison], rows: np.ndarray, shifted: np.ndarray, release_rows: np.ndarray
) -> bool:
    """Whether some rows are nobody's: a few copies in place make a whole table agree beyond chance."""

    def distances(partners: np.ndarray) -> np.ndarray:
        total = np.zeros(len(partners))
        for c in columns:
            if _is_moved_number(c) and np.ptp(c.original.distinct):
                true = c.original.row_values()
                gaps = (true[partners] - c.release.row_values()[release_rows]) / np.nanstd(true)
                total += np.nan_to_num(gaps**2)
            else:
                total += 2 * ~c.fits(partners, release_rows)
        return total

    own = distances(rows)
    # Rotated numbers are all far from their own.
    if len(rows) < 50 or (own.all() and all(c.release.ordered for c in columns)):
        return False
    # Distances of random pairs are spread evenly over their quantiles; those of true pairs thin out.
    middling, far = np.quantile(distances(shifted), [0.2, 0.6])
    far_rows = int((own > far).sum())
    return far_rows >= _ENOUGH_MISFITS and far_rows > 0.7 * ((own > middling).sum() - far_rows)


def _is_moved_number(column: Comparison) -> bool:
    """Of a column that does not fit: swapped numbers are the original's, as noised ones are not."""
    return column.release.ordered and column.treatment in ("changed", "untouched")


def _within(classes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows` shuffled within each class."""
    mixed = np.empty_like(rows)
    keys = np.random.default_rng(0).random(len(rows))
    mixed[np.argsort(classes, kind="stable")] = rows[np.lexsort((keys, classes))]
    return mixed


def _agreement(column: Comparison, rows: np.ndarray, release_rows: np.ndarray) -> float:
    if column.treatment != "relabelled":
        return float(column.fits(rows, release_rows).mean())
    # With no hierarchy to say that Peru is in South America, see how often one value has one label.
    return rows_decided(column.ranks[rows], column.release.codes[release_rows]) / len(rows)


def _beats(
    column: Comparison,
    rows: np.ndarray,
    mixed: np.ndarray,
    release_rows: np.ndarray,
    shifted: np.ndarray | None = None,
) -> bool:
    observed = _agreement(column, rows, release_rows)
    chance = max(
        _agreement(column, other, release_rows) for other in (mixed, mixed if shifted is None else shifted)
    )
    error = np.sqrt(max(chance * (1 - chance), 1 / len(release_rows)) / len(release_rows))
    return bool(observed - chance > max(_STANDARD_ERRORS * error, 0.3 * (1 - chance)))


def _relation(
    column: Comparison,
    numeric: list[Comparison],
    rows: np.ndarray,
    shifted: np.ndarray,
    release_rows: np.ndarray,
    classes: np.ndarray,
) -> tuple[bool, bool] | None:
    """Whether a column beats shuffling, and shifting too; None if it could not show either."""
    # A missing code has no size to follow the original's.
    shown = ~column.release.missing[column.release.codes[release_rows]]
    rows, shifted, release_rows, classes = rows[shown], shifted[shown], release_rows[shown], classes[shown]
    if len(np.unique(column.release.rank[column.release.codes[release_rows]])) < 2:
        return None
    if not _is_moved_number(column):
        mixed = _within(classes, rows)
        if (1 - _agreement(column, mixed, release_rows)) * len(release_rows) < _ENOUGH_MISFITS * 4:
            return None
        return _beats(column, rows, mixed, release_rows), _beats(column, rows, mixed, release_rows, shifted)

    def centred(values: np.ndarray) -> np.ndarray:
        values = values - (np.bincount(classes, values) / np.maximum(np.bincount(classes), 1))[classes]
        return values / (np.linalg.norm(values) or 1)

    released = centred(column.release.rank[column.release.codes[release_rows]].astype(float))
    # A rotation moves a column's content into the others.
    sources = [column, *numeric] if column in numeric else [column]
    aligned, moved = (
        max(abs(released @ centred(source.ranks[chosen].astype(float))) for source in sources)
        for chosen in (rows, shifted)
    )
    needed = min(0.8, _STANDARD_ERRORS / np.sqrt(len(release_rows)))
    return bool(aligned > needed), bool(aligned - moved > min(0.4, 1.5 * needed) and aligned > needed)
