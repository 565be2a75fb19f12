"""Draw synthetic rows column by column, and draw a cell again where it breaks a constraint."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from utility_core.anonymization.problem import Problem
from utility_core.anonymization.synthesis.calendar import Gap, closest_gap
from utility_core.anonymization.synthesis.rare_values import FEWEST_PEOPLE, Drawn, Source
from utility_core.anonymization.synthesis.trees import MOST_CLASSES, Tree, deal
from utility_core.progress import Progress
from utility_core.provenance.keys import likely_people
from utility_core.tables.columns.column import Column
from utility_core.tables.constraints.constraint import Constraint
from utility_core.tables.constraints.evaluate import Columns, Evaluator
from utility_core.tables.constraints.syntax import Node, solved_for
from utility_core.tables.table import group_rows, people_in_classes

_FEWEST_PREDICTORS, _MEAN_PREDICTORS, MOST_PREDICTORS = 4, 12, 24
"""A fixed mean keeps the time linear in the columns. With this one, up to 25 columns have all their pairs."""
_REDRAWS_IN_LEAF, _REDRAWS_ELSEWHERE = 4, 3


def in_turn(sources: Sequence[Source], constraints: Sequence[Constraint], target: str | None) -> list[Source]:
    """The target comes first, so that every tree can use it. Columns of many labels predict badly: last.

    A total waits for its parts.
    """

    def turn(source: Source) -> tuple[bool, bool]:
        column = source.column
        return not column.ordered and len(column.distinct) > MOST_CLASSES, column.name != target

    waiting, ordered = {source.column.name: source for source in sorted(sources, key=turn)}, []
    parts: dict[str, set[str]] = {name: set() for name in waiting}
    for node in (node for one in constraints for node in one.tree.walk() if node.op == "=="):
        for total, other in (node.operands, node.operands[::-1]):
            if total.op == "column" and total.text in parts and other.op in ("+", "-", "*", "/"):
                parts[total.text].update(other.columns)
    while waiting:
        ready = (name for name in waiting if parts[name].isdisjoint(waiting))
        ordered.append(waiting.pop(next(ready, next(iter(waiting)))))
    return ordered


def closest_pairs(ties: np.ndarray) -> np.ndarray:
    """Shape (n_columns, n_columns). For each column, the earlier ones to learn it from and match it with.

    Each has its closest few. The other places go to the closest pairs of the whole table.
    """
    earlier = np.tri(len(ties), k=-1, dtype=bool)
    rank = np.argsort(np.argsort(np.where(earlier, -ties, np.inf), kind="stable"))
    allowed = np.flatnonzero(earlier & (rank < MOST_PREDICTORS))
    order = np.lexsort((-ties.flat[allowed], rank.flat[allowed] >= _FEWEST_PREDICTORS))
    chosen = np.zeros(ties.shape, bool)
    chosen.flat[allowed[order[: _MEAN_PREDICTORS * len(ties)]]] = True
    return chosen


@dataclass(frozen=True, eq=False)
class _Step:
    source: Source
    tree: Tree
    gap: Gap | None
    constraints: list[Constraint]


class Synthesiser:
    """`ties[i, j]` says how closely the columns of `sources[i]` and `sources[j]` go together."""

    def __init__(
        self,
        problem: Problem,
        sources: Sequence[Source],
        constraints: Sequence[Constraint],
        ties: np.ndarray,
        leaf_size: int,
        progress: Progress,
    ) -> None:
        self._problem, self._random = problem, problem.random
        self._steps: list[_Step] = []
        self._sources = {source.column.name: source for source in sources}
        self.failures: dict[str, int] = {}
        """For each constraint's text, the rows that could not be made to meet it."""
        for place, (source, closest) in enumerate(zip(sources, closest_pairs(ties), strict=True)):
            name = source.column.name
            progress(place / len(sources), f"Learning '{name}'")
            predictors = [sources[other] for other in np.flatnonzero(closest).tolist()]
            gap = closest_gap(source, predictors, likely_people(problem.original))
            predictors += [step.gap.days for step in self._steps if step.gap][-MOST_PREDICTORS:]
            tree = Tree(problem, source, gap.days if gap else source, predictors, leaf_size)
            self._steps.append(_Step(source, tree, gap, [one for one in constraints if name in one.columns]))

    def rows(self, count: int, progress: Progress) -> dict[str, Drawn]:
        """Up to `count`: those that could not be mended are left out."""
        drawn: dict[str, Drawn] = {}
        sound = np.ones(count, bool)
        for place, step in enumerate(self._steps):
            progress(place / len(self._steps), f"Synthesising '{step.source.column.name}'")
            sound[self._draw(step, drawn, sound)] = False
        return {name: drawn.pop(name).take(sound) for name in list(drawn)}

    def _draw(self, step: _Step, drawn: dict[str, Drawn], sound: np.ndarray) -> np.ndarray:
        """Adds the step's column to `drawn`, and gives the rows in which it is still wrong."""
        name, random, everyone = step.source.column.name, self._random, np.arange(len(sound))
        ranks = {other: cells.rank for other, cells in drawn.items()}
        ranks |= {
            one.gap.days.column.name: one.gap.ranks(drawn) for one in self._steps[: len(drawn)] if one.gap
        }
        leaves = step.tree.leaves(ranks, len(sound))
        drawn[name] = cells = self._cells(step, step.tree.donors(leaves, random), drawn, everyone)
        rows, broken = self._wrong(step, drawn, everyone[sound])

        def attempts() -> Iterator[Drawn]:
            """Each is for the rows that are still wrong by then."""
            for attempt in range(_REDRAWS_IN_LEAF + _REDRAWS_ELSEWHERE + 1):
                for formula in _formulas(step.source.column, broken):
                    value = Evaluator(self._columns(drawn, rows), self._problem.original.column).value(
                        formula
                    )
                    yield step.source.computed(
                        cells.take(rows), np.where(value.low == value.high, value.low, np.nan)
                    )
                if attempt < _REDRAWS_IN_LEAF:
                    yield self._cells(step, step.tree.donors(leaves[rows], random), drawn, rows)
                elif attempt < _REDRAWS_IN_LEAF + _REDRAWS_ELSEWHERE:
                    yield self._cells(step, self._alike(step.source, broken, drawn, rows), drawn, rows)

        for attempt in attempts() if len(rows) else ():
            cells.put(rows, attempt)
            rows, broken = self._wrong(step, drawn, rows)
            if not len(rows):
                break
        for constraint in broken:
            self.failures[constraint.text] = self.failures.get(constraint.text, 0) + len(rows)
        return rows

    def _cells(self, step: _Step, donors: np.ndarray, drawn: Mapping[str, Drawn], rows: np.ndarray) -> Drawn:
        cells = step.source.draw(donors, self._random)
        return step.gap.after(drawn[step.gap.anchor].values[rows], cells, self._random) if step.gap else cells

    def _wrong(
        self, step: _Step, drawn: Mapping[str, Drawn], rows: np.ndarray
    ) -> tuple[np.ndarray, list[Constraint]]:
        """Those of `rows` whose new cell will not do, and the constraints that any of them break."""
        wrong, broken = drawn[step.source.column.name].unfit[rows], []
        columns = self._columns(drawn, rows)
        for constraint in step.constraints if len(rows) else ():
            if (breach := constraint.broken(columns, self._problem.original.column)).any():
                wrong |= breach
                broken.append(constraint)
        return rows[wrong], broken

    def _columns(self, drawn: Mapping[str, Drawn], rows: np.ndarray) -> Columns:
        """Those rows as they will be read back. A column that is not drawn, or not yet, is unknown."""
        made: dict[str, Column] = {}

        def column(name: str) -> Column:
            if name not in made and name in drawn:
                made[name] = self._sources[name].read_back(drawn[name].take(rows))
            elif name not in made:
                hidden, nothing = pd.Index(["*"], dtype="str"), np.full(1, np.nan)
                values: dict[str, Any] = {"value": nothing, "low": nothing, "high": nothing, "members": {}}
                real = self._problem.original.column(name)
                codes = np.zeros(len(rows), np.int8)
                made[name] = replace(real, codes=codes, labels=hidden, unread=codes[:0], **values)
            return made[name]

        return column

    def _alike(
        self, source: Source, broken: Sequence[Constraint], drawn: Mapping[str, Drawn], rows: np.ndarray
    ) -> np.ndarray:
        """Donors who agree on these constraints' other columns, and so meet them; or anybody, if few do."""
        pool, random = source.donors, self._random
        donors = random.choice(pool, len(rows))
        names = {name for one in broken for name in one.columns if name in drawn} - {source.column.name}
        if names:
            both = [
                np.r_[self._sources[name].state_rank[pool], drawn[name].rank[rows]] for name in sorted(names)
            ]
            real, group = np.split(group_rows(both)[0], [len(pool)])
            people = people_in_classes(real, likely_people(self._problem.original)[pool], group.max() + 1)
            enough = people[group] >= FEWEST_PEOPLE
            donors[enough] = pool[deal(real, group[enough], random)]
        return donors


def _formulas(column: Column, constraints: Sequence[Constraint]) -> list[Node]:
    """What the column comes to, by each equation that these constraints hold."""
    nodes = (node for one in constraints for node in one.tree.walk() if column.ordered)
    return [formula for node in nodes if (formula := solved_for(node, column.name))]
