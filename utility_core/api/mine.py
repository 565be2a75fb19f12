"""`utility_core.mine`."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from utility_core.api.baskets import BasketArguments, BasketInput, Consequents, basket_file, read_thresholds
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain
from utility_core.progress import Progress, silent
from utility_core.rules import mining
from utility_core.rules.read import BasketFile
from utility_core.rules.thresholds import Number, Thresholds
from utility_core.rules.wording import counted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class MiningResult:
    _summary: Mapping[str, Any]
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
        return tuple(self._summary["warnings"])

    @property
    def conclusion(self) -> str:
        found = self._summary
        unsure = found["possible_rules"] - found["rules"]
        return f"{counted(found['itemsets'], 'frequent itemset')} and {counted(found['rules'], 'rule')}." + (
            f" The unknown cells leave {counted(unsure, 'more rule')} uncertain."
            * bool(found["unknown_cells"])
        )

    def figure(self, sensitive: Collection[str] = ()) -> "Figure":
        """The rules by support and confidence, with those in `sensitive` marked."""
        from utility_core.figures.rules import mined_rules

        return mined_rules(self.rules, sensitive)

    def to_dict(self, *, rules: bool = False, itemsets: bool = False) -> dict[str, Any]:
        """The document that `utility-lens mine --json` prints; with `rules` or `itemsets`, that list too."""
        document = {"format_version": JSON_FORMAT_VERSION, **plain(self._summary)}
        if rules:
            document["rule_list"] = self.rules.to_dict("records")
        if itemsets:
            document["itemset_list"] = self.itemsets.to_dict("records")
        return document

    def to_json(self, *, rules: bool = False, itemsets: bool = False) -> str:
        return json_text(self.to_dict(rules=rules, itemsets=itemsets))

    def __repr__(self) -> str:
        return f"<MiningResult of {counted(self._summary['transactions'], 'basket')}: {self.conclusion}>"


def file_summary(file: BasketFile, thresholds: Thresholds) -> dict[str, Any]:
    """The keys of a mining result's document that take no mining."""
    limits = thresholds.to_json()
    return {
        "transactions": len(file.baskets),
        "items": len(file.baskets.items),
        "unknown_cells": file.baskets.unknown_cells,
        "layout": file.layout,
        "consequents": limits["consequents"],
        "thresholds": limits,
        "warnings": file.warnings,
    }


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
    thresholds = read_thresholds(min_support, min_confidence, 0, consequents, max_items)
    file = basket_file(baskets, reading)
    mined = mining.mine(file.baskets, thresholds, progress)
    counts = {
        "itemsets": int(mined.frequent.sum()),
        "rules": int(mined.visible.sum()),
        "possible_itemsets": len(mined.tree),
        "possible_rules": len(mined.rules),
    }
    summary = file_summary(file, thresholds) | counts
    return MiningResult(summary, cache(mined.rule_table), cache(mined.itemset_table))
