"""Local suppression: blank single cells until k holds, with a blank counted as a value of its own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from utility_core.anonymization.blanking import Blanking, sets_to_blank
from utility_core.anonymization.lattice import Lattice, Level
from utility_core.anonymization.method import KEEP, LEVELS, SUPPRESSION, KAnonymous
from utility_core.anonymization.parameters import Parameter
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.errors import InputError, suggest
from utility_core.tables.cells import cell_codes
from utility_core.tables.hierarchy import Hierarchy
from utility_core.tables.labels import SUPPRESSED, cells

_IMPORTANCE = Parameter(
    "Columns by importance",
    "The most important quasi-identifier first. One is blanked only where blanking all those after it, and "
    "all that are not listed, is not enough. With none listed, the aim is the fewest blanks.",
    "columns",
)


@dataclass(frozen=True, kw_only=True)
class LocalSuppression(KAnonymous):
    key = "local-suppression"
    title = "Local suppression"
    about = "Blanks single cells in the rows that stand out, and leaves all other cells exact."
    uses_hierarchies = True

    importance: tuple[str, ...] = _IMPORTANCE.default(())
    suppression: float = SUPPRESSION.default(0.05)
    levels: Mapping[str, int] | None = LEVELS.default(None)
    keep: tuple[str, ...] = KEEP.default(())

    @property
    def name(self) -> str:
        parts = [self.key, f"k={self.k}"]
        if self.suppression != LocalSuppression.suppression:
            parts.append(f"limit={100 * self.suppression:g}%")
        if any((self.levels or {}).values()):
            parts.append("generalised")
        if self.importance:
            parts.append("ranked")
        return " ".join(parts)

    def run(self, problem: Problem) -> MethodOutput:
        names = problem.original.quasi_identifiers
        levels, node, hierarchies = self._generalised(problem)
        codes = np.stack([level.code for level in levels])
        shown = self._blanked(problem, codes)

        columns, blanked = {}, {}
        for name, level, before, after in zip(names, levels, codes, shown, strict=True):
            blanked[name] = int((before != after).sum())
            # Cells that were missing get the same sign: two kinds of blank would split the classes.
            sign = SUPPRESSED if blanked[name] and not problem.original.column(name).star_values else ""
            columns[name] = cells(np.where(after > 0, level.label, -1), [*level.labels, sign])
        total = sum(blanked.values())
        each = ", ".join(f"'{name}' {count:,}" for name, count in blanked.items() if count)
        note = (
            f"{total:,} of {codes.size:,} quasi-identifier cells are blanked ({each}). Rare values are "
            "blanked most, so the cells that remain are no fair sample."
            if total
            else "No cell had to be blanked."
        )
        details: dict[str, object] = {"blanked_cells": total, "blanked_by_column": blanked}
        if hierarchies:
            details["levels"] = dict(zip(names, node, strict=True))
        return MethodOutput(columns, details, hierarchies, (note,))

    def _generalised(self, problem: Problem) -> tuple[list[Level], tuple[int, ...], Mapping[str, Hierarchy]]:
        """Each quasi-identifier at its level, with an entry for each row."""
        if not any((self.levels or {}).values()):
            nothing = np.zeros(0)
            return (
                [Level(c.labels.tolist(), c.codes, cell_codes(c), nothing) for c in problem.columns],
                (),
                {},
            )
        lattice = Lattice(problem, keep=self.keep)
        node, row = lattice.node_of(self.levels or {}), lattice.pattern
        levels = [Level(own.labels, own.label[row], own.code[row], own.cost) for own in lattice.at(node)]
        return levels, node, lattice.hierarchies

    def _blanked(self, problem: Problem, codes: np.ndarray) -> np.ndarray:
        """`codes`, shape (n_columns, n_rows), with 0 in the cells to blank."""
        original = problem.original
        names, kept_names = original.quasi_identifiers, problem.kept(self.keep)
        kept = [place for place, name in enumerate(names) if name in kept_names]
        ranked = [place for place in reversed(self._ranking(problem)) if place not in kept]
        # Blanking the column of most values unites most rows.
        unranked = sorted(
            set(range(len(names))) - {*kept, *ranked}, key=lambda own: (-len(np.unique(codes[own])), own)
        )
        blanking = Blanking(codes, original.people, self.k)
        blanking.search(sets_to_blank(unranked, ranked), problem.progress)

        lost = int((problem.shown & ~codes.any(axis=0)).sum())
        for visible in [kept] if kept else [[place] for place in reversed([*unranked, *ranked])]:
            if kept or lost + len(blanking.waiting) > problem.most_suppressed or not blanking.shown.any():
                problem.progress(1.0, "Finding company for the last rows")
                blanking.borrow(visible)
        lost += len(blanking.waiting)
        if not blanking.shown.any():
            raise CannotMeet(
                f"No {self.k:,} people share a value{' of the columns to keep' * bool(kept)}, so every cell "
                "would be blank. Lower k, or generalise first.",
                "k",
                "levels",
            )
        if lost > problem.most_suppressed:
            limit = math.ceil(1000 * lost / original.table.rows) / 1000
            raise CannotMeet(
                lambda share: (
                    f"For k = {self.k:,}, {lost:,} row(s) would be wholly blank, which is over the limit. "
                    f"Allow {share(limit)}, lower k, or generalise first."
                ),
                "suppression",
                "k",
                "levels",
            )
        return blanking.shown

    def _ranking(self, problem: Problem) -> list[int]:
        names = problem.original.quasi_identifiers
        given = [problem.original.table.find(name) or name for name in self.importance]
        for name in given:
            if name not in names:
                hint = suggest(name, names)
                raise InputError(f"'{name}' is ranked, but is no quasi-identifier. {hint}", "importance")
        return [names.index(name) for name in dict.fromkeys(given)]
