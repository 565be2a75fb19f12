"""GIH, CR and CR2: choose the cells that become unknown.

Each mark moves one count by exactly one, so the first step at which a stop condition holds is known
beforehand, and a rule's marks are made in one go.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from utility_core.errors import InputError, Message, ShowShare, suggest
from utility_core.progress import Progress, silent
from utility_core.rules.baskets import ONE, UNKNOWN, ZERO, Baskets, Marks
from utility_core.rules.choices import ALGORITHMS
from utility_core.rules.rule import Rule
from utility_core.rules.thresholds import Thresholds
from utility_core.secret import check_secret, generator


@dataclass(frozen=True, eq=False)
class Hiding:
    algorithm: str
    rules: tuple[Rule, ...]
    marks: Marks
    """In order; the decoys come last."""
    decoys: int
    release: Baskets
    out_of_reach: dict[Rule, Fraction]
    """The rules for which CR2 had too few rows, with the lowest minconf that it could have reached."""
    warnings: tuple[str, ...]


def _smallest_first(keys: np.ndarray, count: int) -> np.ndarray:
    # In the narrowest type, numpy's stable sort is a radix sort, which keeps hiding linear.
    return np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")[:count]


def _steps_below(count: int, bound: Fraction) -> int:
    """How often 1 must be taken from `count` to bring it strictly below `bound`."""
    return max(0, math.floor(count - bound) + 1)


class _Draft:
    """The working copy. Only the columns that a rule names are unpacked."""

    def __init__(self, baskets: Baskets, thresholds: Thresholds) -> None:
        self.baskets, self.thresholds = baskets, thresholds
        self.sizes = baskets.sizes()
        self.columns: dict[int, np.ndarray] = {}
        self.marks: list[Marks] = []
        self.out_of_reach: dict[Rule, Fraction] = {}

    def cells(self, items: Sequence[int]) -> np.ndarray:
        for item in items:
            if item not in self.columns:
                self.columns[item] = self.baskets.column(item)
        return np.array([self.columns[item] for item in items])

    def supporters(self, items: Sequence[int]) -> np.ndarray:
        return np.flatnonzero((self.cells(items) == ONE).all(axis=0))

    def mark(self, rows: np.ndarray, items: np.ndarray) -> None:
        for item in np.unique(items).tolist():
            chosen = rows[items == item]
            self.sizes[chosen] -= self.columns[item][chosen] == ONE
            self.columns[item][chosen] = UNKNOWN
        self.marks.append(Marks(rows, items))

    def mark_ones(self, supporters: np.ndarray, items: Sequence[int], count: int) -> None:
        """In each of the `count` smallest supporters, mark the item that is then the most frequent."""
        if count == 0:
            return
        # An item's count falls by one each time it is chosen, so the choices are the merge of those runs.
        runs = np.count_nonzero(self.cells(items) == ONE, axis=1)[:, None] - np.arange(count)
        chosen = np.argsort(-runs.ravel(), kind="stable")[:count] // count
        self.mark(supporters[_smallest_first(self.sizes[supporters], count)], np.array(items)[chosen])

    def gih(self, rule: Rule) -> None:
        items = [self.baskets.place[name] for name in rule.items]
        rows = self.supporters(items)
        self.mark_ones(rows, items, _steps_below(len(rows), self.thresholds.safe_support * len(self.baskets)))

    def cr(self, rule: Rule) -> None:
        left, right = rule.columns(self.baskets)
        rows = self.supporters(left + right)
        left_high = int(np.count_nonzero((self.cells(left) != ZERO).all(axis=0)))
        bound = max(
            self.thresholds.safe_support * len(self.baskets), self.thresholds.safe_confidence * left_high
        )
        self.mark_ones(rows, right, _steps_below(len(rows), bound) if len(rows) else 0)

    def cr2(self, rule: Rule) -> None:
        left, right = rule.columns(self.baskets)
        low = len(self.supporters(left + right))
        if low == 0 or low < self.thresholds.safe_support * len(self.baskets):
            return
        cells = self.cells(left)
        lacking = (cells == ZERO).any(axis=0)
        left_high = len(self.baskets) - int(np.count_nonzero(lacking))
        needed = max(0, math.floor(low / self.thresholds.safe_confidence - left_high) + 1)
        rows = np.flatnonzero(lacking & (self.cells(right) != ONE).any(axis=0))
        if needed > len(rows):
            self.out_of_reach[rule] = Fraction(low, left_high + len(rows))
            return
        rows = rows[_smallest_first((cells != ONE).sum(axis=0, dtype=np.int32)[rows], needed)]
        row_places, item_places = np.nonzero(cells[:, rows].T == ZERO)
        self.mark(rows[row_places], np.array(left)[item_places])

    def add_decoys(self, per_mark: float, secret: str | None) -> int:
        """Mark cells of the other value in each marked column. Gives how many were wanted but not there."""
        random, short = generator(secret, "decoys", self.baskets.digest if secret else ""), 0
        for item, column in sorted(self.columns.items()):
            were = self.baskets.column(item)[column == UNKNOWN]
            ones, zeros = int((were == ONE).sum()), int((were == ZERO).sum())
            wanted = max(0, math.ceil(per_mark * max(ones, zeros)) - min(ones, zeros))
            pool = np.flatnonzero(column == (ZERO if ones >= zeros else ONE))
            rows = np.sort(random.choice(pool, min(wanted, len(pool)), replace=False))
            self.mark(rows, np.full(len(rows), item))
            short += wanted - len(rows)
        return short


def check_algorithm(name: str) -> None:
    if name not in ALGORITHMS:
        raise InputError(f"There is no algorithm '{name}'. {suggest(name, ALGORITHMS)}", "algorithm")


def _check(algorithm: str, thresholds: Thresholds) -> list[str]:
    """Refuse a margin that leaves the algorithm no test to pass; warn if it leaves CR only one."""
    check_algorithm(algorithm)
    tests = {"support": thresholds.support, "confidence": thresholds.confidence}
    used = {"gih": ["support"], "cr": ["support", "confidence"], "cr2": ["confidence"]}[algorithm]
    dead = [test for test in used if tests[test] <= thresholds.margin]
    if not dead:
        return []

    def text(share: ShowShare) -> str:
        limits = " or ".join(f"the minimum {test} ({share(float(tests[test]))})" for test in dead)
        problem = f"The safety margin ({share(float(thresholds.margin))}) is not below {limits}"
        if dead == used:
            return f"{problem}, so {algorithm.upper()} could never finish. Choose a smaller margin."
        return f"{problem}, so CR stops on {next(test for test in used if test not in dead)} alone."

    if dead == used:
        raise InputError(text, "safety_margin")
    return [Message(text)]


def hide(
    baskets: Baskets,
    rules: Iterable[Rule],
    algorithm: str,
    thresholds: Thresholds,
    *,
    finish_with_cr: bool = False,
    decoys: float = 0,
    secret: str | None = None,
    progress: Progress = silent,
) -> Hiding:
    """Mark cells to hide `rules`. Whether that worked is for `assess` to measure.

    `finish_with_cr` hands CR the rules that CR2 cannot hide. `decoys` is the number of decoy marks for each
    real one; they fall at random, and in the same places again only with the same `secret` and baskets.
    """
    check_secret(secret)
    warnings = _check(algorithm, thresholds)
    rules = tuple(dict.fromkeys(rules))
    if not 0 <= decoys <= 1:
        raise InputError(f"{decoys:g} decoys a mark cannot be made. Give a number from 0 to 1.", "decoys")
    draft, order = _Draft(baskets, thresholds), list(rules)
    columns = {rule: rule.columns(baskets) for rule in rules}
    if algorithm == "gih":
        support = {rule: len(draft.supporters(left + right)) for rule, (left, right) in columns.items()}
        order.sort(key=lambda rule: (-len(rule.items), -support[rule], rule.items))
    step: Callable[[Rule], None] = {"gih": draft.gih, "cr": draft.cr, "cr2": draft.cr2}[algorithm]
    for done, rule in enumerate(order):
        progress(done / len(order), f"Hiding {rule}")
        step(rule)
    if finish_with_cr:
        for rule in draft.out_of_reach:
            draft.cr(rule)
            warnings.append(f"CR2 has too few baskets to hide '{rule}', so CR took it over.")
    real = sum(map(len, draft.marks))
    if decoys and (short := draft.add_decoys(decoys, secret)):
        warnings.append(f"The marked columns have room for {short:,} fewer decoys than you asked for.")
    marks = Marks.joined(draft.marks)
    return Hiding(
        algorithm, rules, marks, len(marks) - real, baskets.marked(marks), draft.out_of_reach, tuple(warnings)
    )
