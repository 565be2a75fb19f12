"""What hiding achieved and cost, measured on the finished release and never taken from the algorithm."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.progress import Progress, silent
from utility_core.rules.baskets import ONE, ZERO, Baskets
from utility_core.rules.hiding import Hiding
from utility_core.rules.mining import MinedRules, mine
from utility_core.rules.rule import Intervals, Rule, measure
from utility_core.rules.thresholds import Thresholds


@dataclass(frozen=True)
class RuleChange:
    rule: Rule
    before: Intervals
    after: Intervals


@dataclass(frozen=True)
class Filling:
    """What an observer gets by setting every unknown cell to one value."""

    value: int
    wrong_cells: int
    """Among the marked ones."""
    rules_found: int
    """Sensitive rules that are visible afterwards."""


@dataclass(frozen=True, eq=False)
class Assessment:
    original: Baskets
    hiding: Hiding
    thresholds: Thresholds
    changes: tuple[RuleChange, ...]
    innocent_rules: int
    """Visible in the original and not sensitive."""
    possible_rules: int
    """Visible or uncertain in the release."""
    lost: pd.DataFrame
    """Innocent rules that are no longer visible, with their intervals in the release."""
    ghosts: pd.DataFrame
    """Rules that are possible in the release but were not visible in the original."""
    marked_ones: int
    fillings: tuple[Filling, ...]

    def reconstruction(self) -> str:
        """How easily the hiding is undone, in plain words."""
        marks = len(self.hiding.marks)
        if marks == 0:
            return "No cell was marked, so the release is the original."
        best = min(self.fillings, key=lambda filling: filling.wrong_cells)
        if best.wrong_cells == 0:
            restored = "every marked cell" if self.original.unknown_cells else "the original exactly"
            return (
                f"Anyone who fills every ? with {best.value} restores {restored}, and the marked columns "
                "point at the secret. Decoy marks spoil that trick, though they prove nothing."
            )
        found = max(filling.rules_found for filling in self.fillings)
        return (
            f"Filling every ? with one value gets at least {best.wrong_cells:,} of {marks:,} marked cells "
            f"wrong, {'yet' if found else 'and'} brings back {found} of {len(self.changes)} sensitive "
            "rules. Hiding is no formal guarantee of privacy."
        )

    def warnings(self) -> list[str]:
        found, limits = list(self.hiding.warnings), self.thresholds
        for change in self.changes:
            rule, after = change.rule, change.after
            if change.before.state(limits) != "visible":
                found.append(f"'{rule}' was not visible at these thresholds to begin with.")
            if not after.hidden(limits):
                lowest = min(self.hiding.out_of_reach.get(rule, after.minconf), after.minconf)
                found.append(
                    f"'{rule}' is not hidden: with every basket that it may mark, CR2 could bring its "
                    f"lowest confidence down to {float(lowest):.2%}, but it must fall below "
                    f"{float(limits.safe_confidence):.2%}. Finish with CR, or use GIH or CR."
                )
            elif after.holds_in_every_filling(limits):
                found.append(
                    f"'{rule}' passes the hidden test, yet holds however the ? are filled: its confidence "
                    f"is at least {float(after.tight_minconf):.2%}. Use GIH, or a larger safety margin."
                )
        return found

    def _rule_summary(self, change: RuleChange) -> dict[str, Any]:
        def described(intervals: Intervals) -> dict[str, Any]:
            numbers = {name: float(value) for name, value in asdict(intervals).items()}
            return {"state": intervals.state(self.thresholds), **numbers}

        summary = {
            "rule": str(change.rule),
            "hidden": change.after.hidden(self.thresholds),
            **described(change.after),
            "holds_in_every_filling": change.after.holds_in_every_filling(self.thresholds),
            "before": described(change.before),
        }
        if not summary["hidden"] and change.rule in self.hiding.out_of_reach:
            lowest = min(self.hiding.out_of_reach[change.rule], change.after.minconf)
            summary["lowest_reachable_minconf"] = float(lowest)
        return summary

    def summary(self) -> dict[str, Any]:
        """The figures of `hide --json`."""
        limits, marks = self.thresholds, len(self.hiding.marks)
        sensitive = [change.after for change in self.changes if change.before.state(limits) == "visible"]
        found = sum(after.state(limits) == "visible" for after in sensitive)
        not_hidden = sum(not change.after.hidden(limits) for change in self.changes)
        ones = self.original.cells.nnz - self.original.unknown_cells
        return {
            "algorithm": self.hiding.algorithm,
            "transactions": len(self.original),
            "consequents": "any" if limits.any_consequent else "one",
            "thresholds": limits.to_json(),
            "marked_cells": marks,
            "decoy_cells": self.hiding.decoys,
            "changed_cells": marks / (len(self.original) * len(self.original.items)),
            **_share("dissimilarity", self.marked_ones, ones, "The original has no cell that is 1."),
            **_share("hiding_failure", found, len(sensitive), "No sensitive rule was visible before."),
            "not_hidden": not_hidden / len(self.changes),
            **_share("lost_rules", len(self.lost), self.innocent_rules, "The original has no other rule."),
            "lost_rule_count": len(self.lost),
            "innocent_rule_count": self.innocent_rules,
            **_share("ghost_rules", len(self.ghosts), self.possible_rules, "No rule is possible afterwards."),
            "ghost_rule_count": len(self.ghosts),
            "possible_rule_count": self.possible_rules,
            "rules": [self._rule_summary(change) for change in self.changes],
            "fillings": [asdict(filling) for filling in self.fillings],
            "reconstruction": self.reconstruction(),
            "warnings": self.warnings(),
        }


def _share(key: str, part: int, whole: int, reason: str) -> dict[str, Any]:
    return {key: part / whole} if whole else {key: None, f"{key}_reason": reason}


def assess(original: Baskets, mined: MinedRules, hiding: Hiding, progress: Progress = silent) -> Assessment:
    """Compare `hiding`'s release with the original, whose rules are `mined`."""
    release, thresholds = hiding.release, mined.thresholds
    try:
        after = mine(release, thresholds, progress)
    except InputError as error:
        raise InputError(
            "The marks make too many rules possible to count them. Raise the minimum support, or limit the "
            "items in a rule.",
            "min_support",
            "max_items",
        ) from error
    # Marks only widen intervals, so every rule of the original is still possible, and has a place.
    held, sensitive = np.zeros((2, len(after.rules)), bool)
    held[after.locate_mined(mined)[mined.visible]] = True
    places = after.locate(list(hiding.rules))
    sensitive[places[places >= 0]] = True
    ones = (original.cells.nnz - original.unknown_cells) - (release.cells.nnz - release.unknown_cells)
    fillings = []
    for value, wrong in ((ONE, len(hiding.marks) - ones), (ZERO, ones)):
        guess = release.filled(value)
        found = sum(measure(guess, rule).state(thresholds) == "visible" for rule in hiding.rules)
        fillings.append(Filling(value, wrong, found))
    return Assessment(
        original=original,
        hiding=hiding,
        thresholds=thresholds,
        changes=tuple(RuleChange(r, measure(original, r), measure(release, r)) for r in hiding.rules),
        innocent_rules=int((held & ~sensitive).sum()),
        possible_rules=len(after.rules),
        lost=after.rule_table(held & ~sensitive & ~after.visible),
        ghosts=after.rule_table(~held),
        marked_ones=ones,
        fillings=tuple(fillings),
    )


def mark_table(original: Baskets, hiding: Hiding) -> pd.DataFrame:
    """The marks in order, by name, with baskets counted from 1. It gives the secret away."""
    rows, items = hiding.marks.rows, hiding.marks.items
    return pd.DataFrame(
        {
            "basket": rows + 1,
            "item": np.array(original.items, object)[items],
            "was": np.asarray(original.cells[rows, items]) if len(rows) else np.empty(0, np.int8),
            "decoy": np.arange(len(rows)) >= len(rows) - hiding.decoys,
        }
    )
