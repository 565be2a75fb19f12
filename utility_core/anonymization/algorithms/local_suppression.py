"""Local suppression: blank single cells until k holds, with a blank counted as a value of its own."""

import math
from collections.abc import Mapping

import numpy as np

from utility_core.anonymization.blanking import EMPTY, Blanking, sets_to_blank, shows
from utility_core.anonymization.lattice import Lattice, Level
from utility_core.anonymization.methods.local_suppression import LocalSuppression
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.anonymization.states import hiding_sign
from utility_core.errors import InputError, suggest
from utility_core.tables.columns.cells import cell_codes
from utility_core.tables.columns.labels import cells
from utility_core.tables.constant import in_any_row
from utility_core.tables.hierarchies.hierarchy import Hierarchy


def suppress_cells(problem: Problem, method: LocalSuppression) -> MethodOutput:
    names = problem.original.quasi_identifiers
    levels, node, hierarchies = _generalised(problem, method)
    signs = list(map(hiding_sign, problem.columns))
    codes = np.stack([_with_empty(level, sign) for level, sign in zip(levels, signs, strict=True)])
    shown = np.where(problem.shown, _blanked_alike(problem, method, codes), codes)

    columns, blanked = {}, {}
    for name, level, sign, before, after in zip(names, levels, signs, codes, shown, strict=True):
        blanked[name] = int((before != after).sum())
        columns[name] = cells(np.where(after > EMPTY, level.label, -1 - after), [*level.labels, "", sign])
    total = sum(blanked.values())
    each = ", ".join(f"'{name}' {count:,}" for name, count in blanked.items() if count)
    note = (
        f"{total:,} of {codes.size:,} quasi-identifier cells are blanked ({each}). Rare values are "
        "blanked most, so the cells that remain are no fair sample."
        if total
        else "No cell had to be blanked."
    )
    details = {"blanked_cells": total, "blanked_by_column": blanked}
    chosen = dict(zip(names, node, strict=True)) if hierarchies else None
    return MethodOutput(columns, details, hierarchies, (note,), levels=chosen)


def _generalised(
    problem: Problem, method: LocalSuppression
) -> tuple[list[Level], tuple[int, ...], Mapping[str, Hierarchy]]:
    """Each quasi-identifier at its level, with an entry for each row."""
    if not any((method.levels or {}).values()):
        nothing = np.zeros(0)
        return (
            [Level(c.labels.tolist(), c.codes, cell_codes(c), nothing) for c in problem.columns],
            (),
            {},
        )
    lattice = Lattice(problem, keep=method.keep)
    node, row = lattice.node_of(method.levels or {}), lattice.pattern
    levels = [
        Level(level.labels, level.label[row], level.code[row], level.cost) for level in lattice.at(node)
    ]
    return levels, node, lattice.hierarchies


def _blanked_alike(problem: Problem, method: LocalSuppression, codes: np.ndarray) -> np.ndarray:
    """As `_blanked`, again and again until linked rows have the same blanks in their constant columns."""
    names, codes = problem.original.quasi_identifiers, codes.copy()
    while True:
        shown, alike = _blanked(problem, method, codes), True
        for name, tied in problem.tied.items():
            place = names.index(name)
            hidden = in_any_row(tied, problem.shown & (shown[place] == 0))
            alike &= not shown[place, hidden].any()
            codes[place, hidden] = 0
        if alike:
            return shown


def _blanked(problem: Problem, method: LocalSuppression, codes: np.ndarray) -> np.ndarray:
    """`codes`, shape (n_columns, n_rows), with 0 in the cells to blank."""
    original = problem.original
    names, kept_names = original.quasi_identifiers, problem.kept(method.keep)
    kept = [place for place, name in enumerate(names) if name in kept_names]
    ranked = [place for place in reversed(_ranking(problem, method)) if place not in kept]
    # Blanking the column of most values unites most rows. A constant one costs a cell in each linked row.
    unranked = sorted(
        set(range(len(names))) - {*kept, *ranked},
        key=lambda place: (names[place] in problem.tied, -len(np.unique(codes[place])), place),
    )
    blanking = Blanking(codes, original.people, method.k)
    blanking.search(sets_to_blank(unranked, ranked), problem.progress)

    lost = int((problem.shown & ~shows(codes)).sum())
    for visible in [kept] if kept else [[place] for place in reversed([*unranked, *ranked])]:
        if kept or lost + len(blanking.waiting) > problem.most_suppressed or not blanking.shown.any():
            problem.progress(1.0, "Finding company for the last rows")
            blanking.borrow(visible)
    lost += len(blanking.waiting)
    if not blanking.shown.any():
        raise CannotMeet(
            f"No {method.k:,} people share a value{' of the columns to keep' * bool(kept)}, so every cell "
            "would be blank. Lower k, or generalise first.",
            "k",
            "levels",
        )
    if lost > problem.most_suppressed:
        limit = math.ceil(1000 * lost / original.table.rows) / 1000
        raise CannotMeet(
            lambda share: (
                f"For k = {method.k:,}, {lost:,} row(s) would be wholly blank, which is over the limit. "
                f"Allow {share(limit)}, lower k, or generalise first."
            ),
            "suppression",
            "k",
            "levels",
        )
    return blanking.shown


def _ranking(problem: Problem, method: LocalSuppression) -> list[int]:
    names = problem.original.quasi_identifiers
    given = [problem.original.table.find(name) or name for name in method.importance]
    for name in given:
        if name not in names:
            hint = suggest(name, names)
            raise InputError(f"'{name}' is ranked, but is no quasi-identifier. {hint}", "importance")
    return [names.index(name) for name in dict.fromkeys(given)]


def _with_empty(level: Level, sign: str) -> np.ndarray:
    """The level's codes as `Blanking` takes them. Where blanks are written as empty, the two are one."""
    empty = np.array([bool(sign) and not label.startswith(sign) for label in level.labels])
    return np.where(level.code > 0, level.code + EMPTY, EMPTY * empty[level.label]).astype(np.int32)
