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
