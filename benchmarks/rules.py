"""Mining against mlxtend, and how hiding time grows. Exits 1 if a target is missed."""

import json
import sys
from functools import partial

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth

from benchmarks.timing import SHARED, machine, timed
from utility_core.cli.terminal import print_table
from utility_core.rules.baskets import ONE, Baskets
from utility_core.rules.choices import ALGORITHMS
from utility_core.rules.hiding import hide
from utility_core.rules.mining import mine
from utility_core.rules.read import read_baskets
from utility_core.rules.rule import Rule, measure
from utility_core.rules.thresholds import Thresholds

FASTER = 3
STEEPEST = 1.2
"""The largest slope of log time on log size that counts as linear."""
HIDING = Thresholds.of("0.02", "0.5", "0.005")
RULES = [Rule.of([f"{number}a", f"{number}b"], [f"{number}c"]) for number in range(32)]


def ours(baskets: Baskets, thresholds: Thresholds) -> tuple[int, int]:
    mined = mine(baskets, thresholds)
    return len(mined.itemset_table()), len(mined.rule_table())


def theirs(frame: pd.DataFrame, support: float, confidence: float) -> tuple[int, int]:
    itemsets = fpgrowth(frame, support, use_colnames=True)
    # The tolerance keeps rules exactly on the threshold. We ask only for measures that we give.
    rules = association_rules(
        itemsets, min_threshold=confidence - 1e-12, return_metrics=["support", "confidence"]
    )
    return len(itemsets), len(rules)


def mining() -> bool:
    rows, ratios = [], []
    for name, facts in json.loads((SHARED / "baskets" / "reference.json").read_text())["files"].items():
        baskets = read_baskets(SHARED / "baskets" / name).baskets
        for setting in facts["settings"]:
            support, confidence = setting["min_support"], setting["min_confidence"]
            # mlxtend starts from a ready dense frame of the frequent items, which is its best case.
            frequent = np.flatnonzero(np.diff(baskets.cells.indptr) >= setting["min_count"])
            frame = pd.DataFrame(baskets.cells[:, frequent].toarray() == ONE).rename(columns=str)
            mine_ours = partial(ours, baskets, Thresholds.of(support, confidence, consequents="any"))
            mine_theirs = partial(theirs, frame, support, confidence)
            counts = mine_ours()
            if counts != mine_theirs():
                sys.exit(f"The miners disagree on {name} at {support}.")
            own, other = timed(mine_ours, 3).cpu, timed(mine_theirs, 3).cpu
            ratios.append(other / own)
            numbers = (f"{counts[1]:,}", f"{own:.3f}", f"{other:.3f}", f"{ratios[-1]:.1f}")
            rows.append((name, f"{support:g}", f"{confidence:g}", *numbers))
    print_table(("file", "support", "confidence", "rules", "CPU s", "mlxtend CPU s", "times faster"), rows)
    return min(ratios) >= FASTER


def planted(count: int) -> Baskets:
    """Baskets in which each of RULES holds, on items of its own, so that each needs marks of its own."""
    random, holders = np.random.default_rng(0), []
    for _ in RULES:
        together = random.random(count) < 0.05
        holders += [
            np.flatnonzero((together & (random.random(count) < share)) | (random.random(count) < 0.05))
            for share in (1, 1, 0.85)
        ]
    codes = np.repeat(np.arange(len(holders)), [len(rows) for rows in holders])
    meanings = [(name, ONE) for rule in RULES for name in rule.items]
    return Baskets.from_cells(count, np.concatenate(holders), codes, meanings)


def growth(title: str, cases: dict[int, tuple[Baskets, list[Rule]]]) -> bool:
    rows, slopes = [], []
    for algorithm in ALGORITHMS:
        seconds = []
        for baskets, rules in cases.values():
            work = partial(hide, baskets, rules, algorithm, HIDING)
            release = work().release
            for rule in rules:
                if measure(baskets, rule).hidden(HIDING) or not measure(release, rule).hidden(HIDING):
                    sys.exit(f"{algorithm} did not do the work of hiding {rule}.")
            seconds.append(timed(work, 3).cpu)
        slopes.append(np.polyfit(np.log(list(cases)), np.log(seconds), 1)[0])
        rows.append((algorithm.upper(), *(f"{each:.3f}" for each in seconds), f"{slopes[-1]:.2f}"))
    print(f"\nHiding, CPU seconds by {title}")
    print_table(("", *(f"{size:,}" for size in cases), "slope"), rows)
    return max(slopes) <= STEEPEST


def main() -> int:
    print(machine())
    met = [mining()]
    million = planted(1_000_000)
    sizes = (62_500, 125_000, 250_000, 500_000, 1_000_000)
    met.append(growth("baskets (8 rules)", {n: (million.take(np.arange(n)), RULES[:8]) for n in sizes}))
    met.append(growth("rules (1,000,000 baskets)", {n: (million, RULES[:n]) for n in (4, 8, 16, 32)}))
    print("\nEvery target is met." if all(met) else "\nA target is missed.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
