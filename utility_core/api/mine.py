"""`utility_core.mine`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from utility_core.api.baskets import BasketArguments, BasketInput, basket_file
from utility_core.display import Block, Result, text
from utility_core.progress import Progress, silent
from utility_core.rules import mining
from utility_core.rules.thresholds import Consequents, Number, StatedThresholds, Thresholds
from utility_core.rules.wording import counted, listing
from utility_core.serialise import plain

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class MiningSummary:
    transactions: int
    items: int
    unknown_cells: int
    layout: str
    consequents: str
    thresholds: StatedThresholds
    warnings: tuple[str, ...]
    itemsets: int
    rules: int
    possible_itemsets: int
    possible_rules: int


@dataclass(frozen=True, eq=False, repr=False)
class MiningResult(Result):
    summary: MiningSummary
    # Naming a million rules takes longer than finding them, so the tables wait until they are asked for.
    _rules: Callable[[], pd.DataFrame]
    _itemsets: Callable[[], pd.DataFrame]

    @property
    def rules(self) -> pd.DataFrame:
        """One row for each possible rule: rule, state, minsup, maxsup, minconf and maxconf."""
        return self._rules()

    @property
    def itemsets(self) -> pd.DataFrame:
        """One row for each itemset that may be frequent: itemset, minsup and maxsup."""
        return self._itemsets()

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.summary.warnings

    @property
    def conclusion(self) -> str:
        found = self.summary
        sure = f"{counted(found.itemsets, 'frequent itemset')} and {counted(found.rules, 'rule')}."
        unsure = counted(found.possible_rules - found.rules, "more rule")
        return (
            sure
            + f" The unknown cells leave {unsure} uncertain: true or not, by what those cells hold."
            * bool(found.unknown_cells)
        )

    def figure(self, sensitive: Collection[str] = ()) -> "Figure":
        """The rules by support and confidence, with those in `sensitive` marked."""
        from utility_core.figures.rules import mined_rules

        return mined_rules(self.rules, sensitive)

    def blocks(self, *, rules: bool = False, itemsets: bool = False) -> list[Block]:
        """The first rules; on request, all the rules or itemsets."""
        blocks = text("neutral", self.conclusion) + listing("Rule", self.rules, None if rules else 20)
        return blocks + (listing("Itemset", self.itemsets, None) if itemsets else [])

    def content(self, *, rules: bool = False, itemsets: bool = False) -> Any:
        lists = {"rule_list": self.rules.to_dict("records")} if rules else {}
        lists |= {"itemset_list": self.itemsets.to_dict("records")} if itemsets else {}
        return plain(self.summary) | lists

    def __repr__(self) -> str:
        return f"<MiningResult of {counted(self.summary.transactions, 'basket')}: {self.conclusion}>"


def mine(
    baskets: BasketInput,
    *,
    min_support: Number,
    min_confidence: Number,
    consequents: Consequents = "one",
    max_items: int | None = None,
    progress: Progress = silent,
    **reading: Unpack[BasketArguments],
) -> MiningResult:
    """Find the frequent itemsets and association rules, with intervals where cells are unknown.

    Args:
        baskets: Lists of items, a data frame (pairs, a 0/1 table or categories), or the path of a file.
        min_support: The share of the baskets that must hold all of a rule's items: 0.05 or "5%".
        min_confidence: Of the baskets that hold a rule's left side, the share that must hold its right.
        consequents: Whether a rule has "one" item on its right, or "any" number.
        max_items: The most items in an itemset or rule.
        progress: Called with the share done and what is being done.
        **reading: `layout`, `id_column`, `item_column`, `columns` and `read_options`; by default, detected.

    Raises:
        InputError: For any bad input, and for thresholds that give more than a million rules.
    """
    thresholds = Thresholds.of(min_support, min_confidence, 0, consequents, max_items)
    file = basket_file(baskets, reading)
    mined = mining.mine(file.baskets, thresholds, progress)
    read = len(file.baskets), len(file.baskets.items), file.baskets.unknown_cells, file.layout
    counts = int(mined.frequent.sum()), int(mined.visible.sum()), len(mined.tree), len(mined.rules)
    summary = MiningSummary(*read, consequents, thresholds.stated, file.warnings, *counts)
    return MiningResult(summary, cache(mined.rule_table), cache(mined.itemset_table))
