"""Additive noise and rotation of the numeric quasi-identifiers, in standardised units."""

import math

import numpy as np

from utility_core.anonymization.methods.noise import Noise, Rotation
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.errors import quoted
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import rounded


def distort(problem: Problem, method: Noise) -> MethodOutput:
    columns = [c for c in problem.columns if c.kind == "numeric" and len(c.distinct) > 1]
    names, (fewest, needs) = [column.name for column in columns], method.needs
    if len(columns) < fewest:
        raise CannotMeet(
            f"{needs} whose values vary, and there is {f'only {quoted(names)}' if names else 'none'}. "
            f"Add a numeric column to them, or use {'noise' if names else 'mondrian'}.",
            "quasi_identifiers",
        )
    values = np.column_stack([column.row_values() for column in columns])
    centre, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    points = np.nan_to_num((values - centre) / scale)
    # A constant column stays so only if it is not mixed with one that varies.
    sets = [*(own.columns for own in problem.constants), set(names) - problem.tied.keys()]
    blocks = [block for own in sets if (block := [n for n, name in enumerate(names) if name in own])]
    for block in blocks if isinstance(method, Rotation) else ():
        points[:, block] = _rotated(points[:, block], problem.random)
    if method.distribution == "normal":
        draws = problem.random.standard_normal(points.shape)
    else:
        draws = math.sqrt(3) * problem.random.uniform(-1, 1, points.shape)
    for place, name in enumerate(names):
        if name in problem.tied:  # fresh draws in linked rows would average out
            draws[:, place] = draws[problem.tied[name], place]
    points += method.noise * draws
    distorted = np.where(np.isnan(values), np.nan, points * scale + centre)

    warnings = []
    if others := [column.name for column in problem.columns if column.name not in names]:
        warnings.append(
            f"Only numbers are distorted: the quasi-identifiers {quoted(others, 12)} are unchanged."
        )
    if not method.noise:
        needed = min(map(len, blocks)) + 1
        warnings.append(f"Anyone who knows {needed} of the rows can undo a rotation that has no noise.")
    changed = {
        column.name: _with_codes(column, rounded(distorted[:, place], scale[place]))
        for place, column in enumerate(columns)
    }
    return MethodOutput(changed, warnings=tuple(warnings))


def _with_codes(column: Column, numbers: np.ndarray) -> np.ndarray:
    if not column.coded.any():
        return numbers
    return np.where(column.coded[column.codes], np.asarray(column.labels, object)[column.codes], numbers)


def _rotated(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """points: shape (n_rows, n_columns). They are also shifted."""
    from scipy.stats import special_ortho_group

    if points.shape[1] > 1:
        points = points @ special_ortho_group.rvs(points.shape[1], random_state=random)
    return points + random.standard_normal(points.shape[1])
