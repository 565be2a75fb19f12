"""Frequent itemsets and association rules, with intervals where cells are unknown."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
import pandas as pd

from utility_core.errors import InputError, ShowShare
from utility_core.progress import Progress, silent
from utility_core.rules import eclat
from utility_core.rules.baskets import ONE, Baskets
from utility_core.rules.eclat import HIGH, ITEM, LOW, OVERFLOW, PARENT
from utility_core.rules.rule import Rule, item_text
from utility_core.rules.thresholds import Thresholds

MOST = 1_000_000
"""The most itemsets, and the most rules, that mining gives."""
_COMFORTABLE = 20_000
_SAMPLE = 8_192
_ROUND_SUPPORTS = [Fraction(step, 20) for step in range(20, 2, -1)] + [
    Fraction(step, 10**power) for power in range(2, 8) for step in (10, 7, 5, 3, 2)
]


def _times(counts: np.ndarray, share: Fraction) -> np.ndarray:
    """ceil(count × share), in Python's integers: a long decimal would overflow 64 bits."""
    distinct, where = np.unique(counts, return_inverse=True)
    top, bottom = share.as_integer_ratio()
    return np.array([-(-count * top // bottom) for count in distinct.tolist()], np.int64)[where]


@dataclass(frozen=True, eq=False)
class MinedRules:
    """Every itemset that may be frequent and every rule that may hold, whatever the unknown cells are."""

    transactions: int
    thresholds: Thresholds
    names: tuple[str, ...]
    """The items, as the tree numbers them."""
    tree: np.ndarray
    rules: np.ndarray
    """One row a rule: the places in the tree of its whole itemset, its left side and its right side."""

    @cached_property
    def frequent(self) -> np.ndarray:
        """Which itemsets are surely frequent."""
        return self.tree[:, LOW] >= self.thresholds.least_count(self.transactions)

    @cached_property
    def visible(self) -> np.ndarray:
        """Which rules surely hold."""
        whole, left, _ = self.rules.T
        needed = _times(self.tree[:, HIGH], self.thresholds.confidence)
        return self.frequent[whole] & (self.tree[whole, LOW] >= needed[left])

    @cached_property
    def itemsets(self) -> list[tuple[str, ...]]:
        """Each itemset's items, sorted."""
        found: list[tuple[str, ...]] = []
        for parent, item in zip(self.tree[:, PARENT].tolist(), self.tree[:, ITEM].tolist(), strict=True):
            found.append(tuple(sorted((*(found[parent] if parent >= 0 else ()), self.names[item]))))
        return found

    @cached_property
    def _place(self) -> dict[tuple[str, ...], int]:
        return {itemset: place for place, itemset in enumerate(self.itemsets)}

    @cached_property
    def _labels(self) -> pd.Series:
        shown = {name: item_text(name) for name in self.names}
        return pd.Series([", ".join([shown[name] for name in items]) for items in self.itemsets], dtype="str")

    def _locate(self, itemsets: list[tuple[str, ...]], left: np.ndarray, right: np.ndarray) -> np.ndarray:
        here = np.array([self._place.get(itemset, -1) for itemset in itemsets], np.int64)
        pairs = pd.Index(self.rules[:, 1].astype(np.int64) << 32 | self.rules[:, 2])
        return pairs.get_indexer(here[left] << 32 | here[right])

    def locate_mined(self, other: "MinedRules") -> np.ndarray:
        """The place of each of `other`'s rules among these, or -1."""
        return self._locate(other.itemsets, other.rules[:, 1], other.rules[:, 2])

    def locate(self, rules: list[Rule]) -> np.ndarray:
        """The place of each rule among these, or -1."""
        places = np.arange(len(rules))
        return self._locate([r.left for r in rules] + [r.right for r in rules], places, places + len(rules))

    def rule_table(self, chosen: np.ndarray | slice = slice(None)) -> pd.DataFrame:
        """The rules by name: the visible ones first, then by falling confidence and support."""
        whole, left, right = self.rules[chosen].T
        visible = self.visible[chosen]
        low, high = self.tree[:, LOW], self.tree[:, HIGH]
        minconf = low[whole] / high[left]
        order = np.lexsort((-low[whole], -minconf, ~visible))
        whole, left, right = whole[order], left[order], right[order]
        labels = self._labels.array
        return pd.DataFrame(
            {
                "rule": (labels + " => ").take(left) + labels.take(right),
                "state": pd.array(["uncertain", "visible"], dtype="str").take(visible[order].astype(int)),
                "minsup": low[whole] / self.transactions,
                "maxsup": high[whole] / self.transactions,
                "minconf": minconf[order],
                "maxconf": np.minimum(1, high[whole] / np.maximum(low[left], 1)),
            }
        )

    def itemset_table(self) -> pd.DataFrame:
        """The itemsets by name, by falling support."""
        table = pd.DataFrame(
            {
                "itemset": self._labels,
                "minsup": self.tree[:, LOW] / self.transactions,
                "maxsup": self.tree[:, HIGH] / self.transactions,
            }
        )
        return table.sort_values("minsup", ascending=False, kind="stable", ignore_index=True)


def _mine(
    baskets: Baskets, thresholds: Thresholds, most: int, progress: Progress = silent
) -> MinedRules | None:
    """None as soon as there are more than `most` itemsets or rules."""
    least = thresholds.least_count(len(baskets))
    counts = np.diff(baskets.cells.indptr)
    order = np.argsort(counts, kind="stable")
    order = order[counts[order] >= least]
    if len(order) > most:
        return None
    columns = baskets.cells[:, order]
    rows = columns.tocsr()
    rows.sort_indices()
    by_row = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False), rows.data == ONE
    planes, longest = 2 if baskets.unknown_cells else 1, min(thresholds.max_items or len(order), len(order))
    tree, size = np.zeros((most, 6), np.int32), len(order)
    for item in range(len(order)):
        if item % (len(order) // 50 + 1) == 0:
            progress(item / len(order), "Finding frequent itemsets")
        cells = slice(columns.indptr[item], columns.indptr[item + 1])
        holders, sure = columns.indices[cells].astype(np.int32, copy=False), columns.data[cells] == ONE
        tree[item, :4] = -1, item, np.count_nonzero(sure), len(holders)
        size = eclat.grow(tree, size, item, holders, sure, by_row, len(order), planes, least, longest)
        if size == OVERFLOW:
            return None
    tree, found = tree[:size].copy(), np.empty((most, 3), np.int32)
    count = eclat.rules(tree, _times(tree[:, LOW], thresholds.confidence), thresholds.any_consequent, found)
    if count == OVERFLOW:
        return None
    return MinedRules(
        len(baskets), thresholds, tuple(baskets.items[i] for i in order), tree, found[:count].copy()
    )


def _stand_in(baskets: Baskets, thresholds: Thresholds) -> Baskets:
    """A sample that shows quickly whether mining would explode; all of the baskets where none would do."""
    size = max(_SAMPLE, int(200 / thresholds.support))
    if len(baskets) < 16 * size:
        return baskets
    return baskets.take(np.sort(np.random.default_rng(0).choice(len(baskets), size, replace=False)))


def _refusal(baskets: Baskets, thresholds: Thresholds) -> InputError:
    fitting = None
    # From the top down, so that every trial but the last is small.
    for support in (step for step in _ROUND_SUPPORTS if step > thresholds.support):
        trial = _mine(baskets, replace(thresholds, support=support), _COMFORTABLE)
        if trial is None:
            break
        fitting = float(support), len(trial.rules)

    def text(share: ShowShare) -> str:
        advice = "Set the most items in a rule to 2 or 3."
        if fitting:
            advice = (
                f"Try a minimum support of {share(fitting[0])}, which gives about {fitting[1]:,} rules, or "
                "limit the items in a rule."
            )
        return (
            f"A minimum support of {share(float(thresholds.support))} with a minimum confidence of "
            f"{share(float(thresholds.confidence))} would give more than {MOST:,} itemsets or rules. {advice}"
        )

    return InputError(text, *(["min_support"] if fitting else []), "max_items")


def mine(baskets: Baskets, thresholds: Thresholds, progress: Progress = silent) -> MinedRules:
    """Mine the baskets, or refuse thresholds that give more than MOST itemsets or rules."""
    sample = _stand_in(baskets, thresholds)
    # Thrice the limit, so that the sample's own error does not refuse what would have fitted.
    hopeless = sample is not baskets and _mine(sample, thresholds, 3 * MOST) is None
    mined = None if hopeless else _mine(baskets, thresholds, MOST, progress)
    if mined is None:
        progress(1.0, "Looking for thresholds that fit")
        raise _refusal(sample, thresholds)
    return mined
