"""How `dp` keeps the declared constraints. They are judged on synthetic cells, which costs no budget."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.cells import Form
from utility_core.anonymization.synthesis.domains import Domain
from utility_core.anonymization.synthesis.mixture import Mixture, Pair
from utility_core.errors import InputError, Message, quoted
from utility_core.tables.columns.column import Column, original_column
from utility_core.tables.columns.dates import DateStyle
from utility_core.tables.columns.labels import SUPPRESSED
from utility_core.tables.constraints.constraint import Constraint, declared_constraints, field_constraints
from utility_core.tables.constraints.evaluate import Columns, Evaluator
from utility_core.tables.constraints.syntax import COMPARISONS, Node
from utility_core.tables.original import Original
from utility_core.tables.table import Table

_REDRAWS, _NEW_ROWS = 6, 14
"""The rounds in which a row's offending cells are drawn again, and then those in which all of it is."""


def public_constraints(original: Original, names: Sequence[str]) -> list[Constraint]:
    """`original` has a public codebook. A field's codes and plain bounds are kept by its domain."""
    fields = [one for one in field_constraints(original) if one.tree.op in ("not", "<", ">")]
    return [one for one in (*declared_constraints(original), *fields) if set(one.columns) & set(names)]


def prepared(name: str, domain: Domain, constraints: Sequence[Constraint], bands: int) -> Domain:
    """The domain with bands that end where the constraints compare the column with a value."""
    edges, tested = [], False
    for node in _nodes(constraints):
        if node.columns != (name,):
            continue
        tested |= node.op == "missing"
        if domain.form and node.op in (*COMPARISONS, "in"):
            form = Form(DateStyle()) if domain.kind == "date" else Form()
            texts = pd.Index([one.text for one in node.operands if one.op in ("number", "text")], dtype="str")
            op = node.op if node.operands[0].columns else node.op.translate(str.maketrans("<>", "><"))
            sides = {"<": [False], ">=": [False], "<=": [True], ">": [True]}.get(op, [False, True])
            edges += [(value, side) for value in form.values(texts) if value == value for side in sides]
    return (domain.starred() if tested else domain).banded(bands, edges)


def impossible_cells(
    domains: Mapping[str, Domain], constraints: Sequence[Constraint]
) -> dict[Pair, np.ndarray]:
    """For each pair of columns, the cells that break a constraint whatever else a row holds."""
    names, found = list(domains), dict[Pair, np.ndarray]()
    sizes = [*(domain.size for domain in domains.values()), 1]

    @cache
    def states(name: str) -> Column:
        return _column(name, domains, [*(domains[name].state_texts() if name in domains else ()), SUPPRESSED])

    for constraint in constraints:
        places = sorted(names.index(name) for name in constraint.columns if name in domains)
        for pair in [] if constraint.reads_rows else [*combinations(places, 2)] or [(places[0], len(names))]:
            grid = np.indices([sizes[place] for place in pair]).reshape(2, -1)
            given = {names[place]: own for place, own in zip(pair, grid, strict=True) if place < len(names)}
            unknown = np.full(grid.shape[1], -1)
            columns = {
                name: replace(states(name), codes=states(name).codes[given.get(name, unknown)])
                for name in constraint.columns
            }
            if (broken := _broken(constraint, columns.__getitem__, states)).any():
                found[pair] = broken | found.get(pair, False)
    return found


def mend(
    cells: dict[str, np.ndarray],
    components: np.ndarray,
    model: Mixture,
    domains: Mapping[str, Domain],
    constraints: Sequence[Constraint],
    random: np.random.Generator,
) -> Message | None:
    """Change `cells` until no row breaks a constraint, or say why not. At last, a row copies a sound one."""
    rows, names = len(components), list(domains)

    read: dict[str, Column] = {}

    def columns(name: str) -> Column:
        if name not in read:
            read[name] = _column(name, domains, cells.get(name, [SUPPRESSED] * rows))
        return read[name]

    def write(name: str, where: np.ndarray, texts: np.ndarray) -> None:
        cells[name][where] = texts
        read.pop(name, None)

    for done in range(_REDRAWS + _NEW_ROWS + 1):
        for constraint in constraints:
            _solve(constraint, columns, domains, write)
        broken = {one: where for one in constraints if (where := _broken(one, columns, columns)).any()}
        if not broken:
            return None
        anywhere = np.logical_or.reduce(list(broken.values()))
        if done == _REDRAWS + _NEW_ROWS:
            break
        if done >= _REDRAWS:
            components[anywhere] = model.components(anywhere.sum())
        for place, name in enumerate(names):
            own = [where for one, where in broken.items() if name in one.columns or done >= _REDRAWS]
            if own:
                where = np.logical_or.reduce(own)
                write(name, where, domains[name].draw(model.draw(place, components[where]), random))
    if anywhere.mean() > 0.5:
        return Message(
            f"Too few synthetic rows meet {quoted(one.text for one in broken)}. Check that the table meets "
            "it, raise ε, or declare the categories and bounds of its columns.",
            "constraints",
        )
    donors = random.choice(np.flatnonzero(~anywhere), anywhere.sum())
    for name in names:
        write(name, anywhere, cells[name][donors])
    return None


def _nodes(constraints: Sequence[Constraint]) -> Iterator[Node]:
    return (node for constraint in constraints for node in constraint.tree.walk())


def _column(name: str, domains: Mapping[str, Domain], texts: Sequence[str] | np.ndarray) -> Column:
    """Synthetic cells, read as a recipient would."""
    table = Table.from_frame(pd.DataFrame({"cells": pd.Series(texts, dtype=object)}), "release")
    if not (domain := domains.get(name)):
        return original_column(table, "cells")
    variable = replace(
        domain.declared, value_labels={**domain.declared.header_labels, **domain.declared.value_labels}
    )
    if domain.form:
        form = domain.form.style.form if isinstance(domain.form.style, DateStyle) else None
        variable = replace(variable, kind=domain.kind, date_format=form, decimal=".")
    with suppress(InputError):  # it has no value at all
        return original_column(table, "cells", variable)
    return original_column(table, "cells", replace(variable, kind=None))


def _broken(constraint: Constraint, columns: Columns, known: Columns) -> np.ndarray:
    with suppress(InputError):  # too little was found of a column to tell its type
        return constraint.broken(columns, known)
    return np.zeros(len(columns(constraint.columns[0]).codes), bool)


def _solve(
    constraint: Constraint,
    columns: Columns,
    domains: Mapping[str, Domain],
    write: Callable[[str, np.ndarray, np.ndarray], None],
) -> None:
    """Chance hardly ever meets an equation, so it is solved: for a column that stands alone, if any does."""
    for node in constraint.tree.walk():
        alone = [side.text for side in node.operands if side.op == "column"]
        ranged = [name for name in (*alone, *node.columns) if name in domains and domains[name].form]
        amounts = all(side.op in ("column", "number", "+", "-", "*", "/") for side in node.operands)
        if node.op != "==" or not amounts or not ranged or len(node.columns) < 2:
            continue
        if not (broken := _broken(constraint, columns, columns)).any():
            return
        name, difference = ranged[0], Node("-", node.operands)
        own = columns(name)
        raised = replace(own, low=own.low + 1, high=own.high + 1)
        with suppress(InputError), np.errstate(all="ignore"):
            gap = Evaluator(columns, columns).value(difference)
            moved = Evaluator(lambda other: raised if other == name else columns(other), columns)  # noqa: B023
            slope = np.round(moved.value(difference).low - gap.low, 6)
            exact = own.row_values() - gap.low / slope
            short = np.round(exact, 6)
            values = np.where(np.abs((short - exact) * slope) <= gap.error / 4, short, exact)
            where = broken & np.isfinite(values)
            write(name, where, domains[name].texts(values[where]))
