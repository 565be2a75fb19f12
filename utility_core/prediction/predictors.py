"""Which columns the models see, and which of them give the target away."""

import re

import numpy as np

from utility_core.errors import InputError
from utility_core.tables.columns.column import Column
from utility_core.tables.original import Original, looks_like_id
from utility_core.tables.table import rows_decided

_KEY_NAME = re.compile(r"(?i)(^|[\W_])(id|key)$|[a-z](?-i:I[Dd])$")
_UNEXPLAINED = 0.02


def choose_features(original: Original) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The predictors beside the quasi-identifiers, and the columns that "all" skips as likely keys."""
    roles = original.roles
    barred: dict[str | None, str] = dict.fromkeys(roles.identifiers, "a direct identifier")
    barred |= dict.fromkeys(roles.keys, "a key")
    barred |= {original.table.find(roles.id_column): "the id"} if roles.id_column else {}
    barred |= {roles.sample_weight: "the sample weight", roles.target: "the target"}
    if not roles.all_features:
        for name in roles.features:
            if name in barred:
                raise InputError(
                    f"'{name}' is {barred[name]}, so it cannot be a predictor. Take it out of the further "
                    "predictors.",
                    "features",
                )
        return tuple(name for name in roles.features if name not in roles.quasi_identifiers), ()
    free = [n for n in original.table.columns if n not in barred and n not in roles.quasi_identifiers]
    keys = tuple(name for name in free if _KEY_NAME.search(name) or looks_like_id(original.column(name)))
    return tuple(name for name in free if name not in keys), keys


def decides_class(column: Column, rows: np.ndarray, y_true: np.ndarray) -> bool:
    """Whether the column alone decides the class of nearly all those rows."""
    rank, sizes = column.state_rank[column.codes[rows]], np.bincount(y_true)
    baseline_errors = len(y_true) - sizes.max()
    if len(column.distinct) > len(y_true) / 5:
        # Values that never repeat decide the target only if its classes follow their order.
        changes = np.count_nonzero(np.diff(y_true[np.argsort(rank, kind="stable")]))
        return bool(column.ordered and len(y_true) >= 30 and changes < len(sizes) + baseline_errors / 100)
    return bool(len(y_true) - rows_decided(rank, y_true) <= _UNEXPLAINED * baseline_errors)


def decides_number(column: Column, rows: np.ndarray, y_true: np.ndarray) -> bool:
    """Whether the column alone explains nearly all of the variance of the target's ranks in those rows.

    That of its values can be one outlier's, whose repeated rows are neighbours in every column.
    """
    codes = column.codes[rows]
    known = ~column.missing[codes]
    rank, y_true = column.rank[codes[known]], y_true[known]
    if known.mean() < 0.5 or len(y_true) < 30:
        return False
    ordered = np.sort(y_true)
    y_true = np.searchsorted(ordered, y_true) + np.searchsorted(ordered, y_true, "right")
    # Rows that tie are taken in a random order, as the table's own may follow the target.
    order = np.random.default_rng(0).permutation(len(rank))
    order = order[np.argsort(rank[order], kind="stable")]
    steps = np.diff(y_true[order])
    if not column.ordered:
        steps = steps[np.diff(rank[order]) == 0]
    # Half the mean square between neighbours estimates the variance that no smooth curve explains.
    return bool(len(steps) >= len(y_true) / 2 and np.mean(steps**2.0) / 2 <= _UNEXPLAINED * y_true.var())
