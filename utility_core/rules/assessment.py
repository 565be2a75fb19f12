"""What hiding achieved and cost, measured on the finished release and never taken from the algorithm."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.progress import Progress, silent
from utility_core.rules.baskets import ONE, ZERO, Baskets
from utility_core.rules.hiding import Hiding
from utility_core.rules.mining import MinedRules, mine
from utility_core.rules.rule import Intervals, measure
from utility_core.rules.thresholds import StatedThresholds, Thresholds
from utility_core.serialise import FLAT, OPTIONAL, Undefined, exported


@dataclass(frozen=True)
class Bounds:
    """A rule's `Intervals` as floats, once their exact values have decided its state."""

    state: str
    minsup: float
    maxsup: float
    minconf: float
    maxconf: float
    tight_minconf: float
    tight_maxconf: float

    @classmethod
    def of(cls, intervals: Intervals, thresholds: Thresholds) -> "Bounds":
        return cls(intervals.state(thresholds), **{name: float(end) for name, end in vars(intervals).items()})


@dataclass(frozen=True)
class RuleChange:
    rule: str
    hidden: bool
    after: Bounds = field(metadata=FLAT)
    holds_in_every_filling: bool
    before: Bounds
    lowest_reachable_minconf: float | None = field(default=None, metadata=OPTIONAL)
    """Where CR2 has too few baskets to hide it."""

    @property
    def status(self) -> str:
        if self.hidden:
            return "hidden, yet sure to hold" if self.holds_in_every_filling else "hidden"
        return "NOT hidden" if self.after.state == "visible" else "NOT hidden: inside the margin"


@dataclass(frozen=True)
class Filling:
    """What an observer gets by setting every unknown cell to one value."""

    value: int
    wrong_cells: int
    """Among the marked ones."""
    rules_found: int
    """Sensitive rules that are visible afterwards."""


@dataclass(frozen=True)
class HidingSummary:
    """docs/results.md defines each figure."""

    algorithm: str
    transactions: int
    consequents: str
    thresholds: StatedThresholds
    marked_cells: int
    decoy_cells: int
    changed_cells: float
    dissimilarity: float | Undefined
    lost_rule_count: int
    innocent_rule_count: int
    ghost_rule_count: int
    possible_rule_count: int
    rules: tuple[RuleChange, ...]
    fillings: tuple[Filling, ...]
    reconstruction: str
    warnings: tuple[str, ...]

    @property
    @exported
    def hiding_failure(self) -> float | Undefined:
        after = [change.after.state for change in self.rules if change.before.state == "visible"]
        return _share(after.count("visible"), len(after), "No sensitive rule was visible before.")

    @property
    @exported
    def not_hidden(self) -> float:
        return (len(self.rules) - self.rules_hidden) / len(self.rules)

    @property
    @exported
    def lost_rules(self) -> float | Undefined:
        return _share(self.lost_rule_count, self.innocent_rule_count, "The original has no other rule.")

    @property
    @exported
    def ghost_rules(self) -> float | Undefined:
        return _share(self.ghost_rule_count, self.possible_rule_count, "No rule is possible afterwards.")

    @property
    def rules_hidden(self) -> int:
        return sum(change.hidden for change in self.rules)

    @property
    def rules_recovered(self) -> int:
        """The most sensitive rules that are visible once every ? is filled with one value."""
        return max(filling.rules_found for filling in self.fillings)

    @property
    def undone_by_one_value(self) -> bool:
        return self.marked_cells > 0 and any(filling.wrong_cells == 0 for filling in self.fillings)


def _share(part: int, whole: int, reason: str) -> float | Undefined:
    return part / whole if whole else Undefined(reason)


def _changes(original: Baskets, hiding: Hiding, thresholds: Thresholds) -> Iterator[RuleChange]:
    for rule in hiding.rules:
        before, after = measure(original, rule), measure(hiding.release, rule)
        hidden = after.hidden(thresholds)
        yield RuleChange(
            str(rule),
            hidden,
            Bounds.of(after, thresholds),
            after.holds_in_every_filling(thresholds),
            Bounds.of(before, thresholds),
            None if hidden else float(min(hiding.out_of_reach.get(rule, 1), after.minconf)),
        )


def _warnings(changes: tuple[RuleChange, ...], thresholds: Thresholds) -> Iterator[str]:
    for change in changes:
        if change.before.state != "visible":
            yield f"'{change.rule}' was not visible at these thresholds to begin with."
        if not change.hidden:
            yield (
                f"'{change.rule}' is not hidden: with every basket that it may mark, CR2 could bring its "
                f"lowest confidence down to {change.lowest_reachable_minconf:.2%}, but it must fall below "
                f"{float(thresholds.safe_confidence):.2%}. Finish with CR, or use GIH or CR."
            )
        elif change.holds_in_every_filling:
            yield (
                f"'{change.rule}' passes the hidden test, yet holds however the ? are filled: its confidence "
                f"is at least {change.after.tight_minconf:.2%}. Use GIH, or a larger safety margin."
            )


def _reconstruction(original: Baskets, hiding: Hiding, fillings: list[Filling]) -> str:
    """How easily the hiding is undone, in plain words."""
    if not (marks := len(hiding.marks)):
        return "No cell was marked, so the release is the original."
    best = min(fillings, key=lambda filling: filling.wrong_cells)
    if best.wrong_cells == 0:
        restored = "every marked cell" if original.unknown_cells else "the original exactly"
        return (
            f"Anyone who fills every ? with {best.value} restores {restored}, and the marked columns "
            "point at the secret. Decoy marks spoil that trick, though they prove nothing."
        )
    found = max(filling.rules_found for filling in fillings)
    return (
        f"Filling every ? with one value gets at least {best.wrong_cells:,} of {marks:,} marked cells "
        f"wrong, {'yet' if found else 'and'} brings back {found} of {len(hiding.rules)} sensitive "
        "rules. Hiding is no formal guarantee of privacy."
    )


def assess(
    original: Baskets, mined: MinedRules, hiding: Hiding, progress: Progress = silent
) -> tuple[HidingSummary, pd.DataFrame, pd.DataFrame]:
    """Compare the release with the original, whose rules are `mined`. Also gives the lost and ghost rules."""
    release, thresholds, marks = hiding.release, mined.thresholds, len(hiding.marks)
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
    lost, ghosts = after.rule_table(held & ~sensitive & ~after.visible), after.rule_table(~held)
    ones, ones_left = (baskets.cells.nnz - baskets.unknown_cells for baskets in (original, release))
    fillings = []
    for value, wrong in ((ONE, marks - (ones - ones_left)), (ZERO, ones - ones_left)):
        guess = release.filled(value)
        found = sum(measure(guess, rule).state(thresholds) == "visible" for rule in hiding.rules)
        fillings.append(Filling(value, wrong, found))
    changes = tuple(_changes(original, hiding, thresholds))
    summary = HidingSummary(
        algorithm=hiding.algorithm,
        transactions=len(original),
        consequents=thresholds.stated.consequents,
        thresholds=thresholds.stated,
        marked_cells=marks,
        decoy_cells=hiding.decoys,
        changed_cells=marks / (len(original) * len(original.items)),
        dissimilarity=_share(ones - ones_left, ones, "The original has no cell that is 1."),
        lost_rule_count=len(lost),
        innocent_rule_count=int((held & ~sensitive).sum()),
        ghost_rule_count=len(ghosts),
        possible_rule_count=len(after.rules),
        rules=changes,
        fillings=tuple(fillings),
        reconstruction=_reconstruction(original, hiding, fillings),
        warnings=(*hiding.warnings, *_warnings(changes, thresholds)),
    )
    return summary, lost, ghosts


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
