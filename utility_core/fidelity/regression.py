"""Weighted linear and logistic regression with sandwich variances, as R's `svyglm` gives them."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from utility_core.fidelity.levels import levels_of
from utility_core.fidelity.sample import Estimate, Measurement, Sample, coarse_variance, unreadable
from utility_core.fidelity.spread import Spread
from utility_core.progress import Progress, silent
from utility_core.serialise import Undefined

_MOST_POOLED_LABELS = 20
_DAYS_A_YEAR = 365.25
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class _Term:
    """One predictor. The arrays are by label."""

    spread: Spread
    names: list[str]
    reasons: list[str | None]
    """Why each coefficient cannot be had."""
    design: np.ndarray
    """Shape (n_labels, n_columns), NaN for a blank. Columns past `names` only absorb pooled labels."""
    within: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """For a number: the variance within each label."""
    level: np.ndarray | None = None
    """For a category: the level that each label names, or -1."""


def coefficients(
    sample: Sample, outcome: str, predictors: tuple[str, ...], progress: Progress = silent
) -> list[Estimate]:
    """The intercept, then a coefficient for each number and for each category but its column's first."""
    target, logistic = sample.spread(outcome), len(sample.original.column(outcome).distinct) == 2
    title = f"Regression of {outcome}"
    if logistic:
        levels = levels_of(target.original)
        level, title = levels.of_labels(target), f"Log-odds that {outcome} is {levels.names[1]}"
        y, y_within = np.where(level < 0, np.nan, level), np.zeros(len(level))
    else:
        y, y_within = target.moments()
    terms = [_term(sample.spread(name)) for name in predictors]
    columns, names = (outcome, *predictors), [name for term in terms for name in term.names]
    gone = [f"'{term.spread.original.name}'" for term in terms if not term.design.shape[1]]
    note = f"The release's regression has to do without {' and '.join(gone)}." if gone else ""
    unanchored = next((term.reasons[0] for term in terms if all(term.reasons)), None)

    def named(found: list[Measurement | Undefined]) -> list[Estimate]:
        return [Estimate(f"{title}: intercept", "intercept", columns, found[0])] + [
            Estimate(f"{title}: {name}", "coefficient", columns, measurement, note)
            for name, measurement in zip(names, found[1:], strict=True)
        ]

    complete = (sample.weights > 0) & ~np.isnan(y)[target.codes]
    for term in terms:
        complete &= ~np.isnan(term.design).any(axis=1)[term.spread.codes]
    rows = np.flatnonzero(complete)
    clusters, width = sample.count_clusters(rows), 1 + sum(term.design.shape[1] for term in terms)
    too_few = f"too few {'clusters' if sample.design else 'complete rows'} are left"
    if reason := unreadable(target) or (too_few if clusters <= width else None):
        return named([Undefined(reason)] * (1 + len(names)))

    x = np.hstack([np.ones((len(rows), 1)), *(term.design[term.spread.codes[rows]] for term in terms)])
    y, weights = y[target.codes[rows]], sample.weights[rows] / sample.weights[rows].sum()
    freedom = max(1, sample.freedom(rows) + 1 - width)
    fit = _fit(x, y, weights, logistic, progress)
    starts = np.cumsum([1, *(term.design.shape[1] for term in terms)])[:-1]
    sides = [rows, rows[y == 0], rows[y == 1]] if logistic else [rows]

    def measured(reason: str | None, column: int, groups: list[np.ndarray]) -> Measurement | Undefined:
        progress(column / width, "Fitting the regression")
        least = min(map(sample.count_clusters, groups))
        if reason := reason or (sample.too_few if least < 2 else fit.reasons[column]):
            return Undefined(reason)
        leverage = weights * (fit.scaled @ fit.bread[column])
        coarse = coarse_variance(target, rows, leverage, y_within)
        for term, start in zip(terms, starts, strict=True):
            # A predictor's scatter within its ranges is already in the residuals.
            if term.within.any():
                moved = leverage * fit.slope * fit.coefficients[start]
                coarse += coarse_variance(term.spread, rows, moved, term.within, scatter=False)
        return Measurement(
            float(fit.coefficients[column]),
            *sample.variances(rows, leverage * fit.residuals, clusters, len(rows)),
            coarse_variance=coarse,
            freedom=min(freedom, *map(sample.freedom, groups)),
            people=min(map(sample.count_people, groups)),
            magnitude=float(np.abs(leverage) @ np.abs(y)),
        )

    def holding(term: _Term, *levels: int) -> list[np.ndarray]:
        if term.level is None:
            return []
        return [rows[term.level[term.spread.codes[rows]] == level] for level in levels]

    found = [measured(unanchored, 0, sides + [group for term in terms for group in holding(term, 0)])]
    for term, start in zip(terms, starts, strict=True):
        for place, reason in enumerate(term.reasons):
            found.append(measured(reason, start + place, sides + holding(term, 0, place + 1)))
    return named(found)


def _term(spread: Spread) -> _Term:
    original, reason = spread.original, unreadable(spread)
    nothing = np.zeros((len(spread.blank), 0))
    if original.ordered:
        unit, name = (
            (_DAYS_A_YEAR, f"{original.name}, a year later")
            if original.kind == "date"
            else (1, original.name)
        )
        mean, within = spread.moments()
        if reason:
            return _Term(spread, [name], [reason], nothing)
        return _Term(spread, [name], [None], mean[:, None] / unit, within / unit**2)
    levels = levels_of(original)
    names = [f"{original.name} {name} (against {levels.names[0]})" for name in levels.names[1:]]
    if reason:
        return _Term(spread, names, [reason] * len(names), nothing)
    # As a recipient would, give each pooled label a level of its own; the rarest share one.
    level, count = levels.of_labels(spread), len(levels.names)
    pooled = np.flatnonzero((level < 0) & ~spread.blank)
    pooled = pooled[np.argsort(-spread.counts[pooled], kind="stable")]
    column = level.copy()
    column[pooled] = count + np.minimum(np.arange(len(pooled)), _MOST_POOLED_LABELS)
    design = (column[:, None] == np.arange(1, max(count, column.max() + 1))).astype(np.float64)
    design[spread.blank] = np.nan
    apart = f"'{original.name}' no longer tells these two values apart"
    reasons = [None if 0 in level and place in level else apart for place in range(1, count)]
    return _Term(spread, names, reasons, design, level=level)


@dataclass(frozen=True, eq=False)
class _Fit:
    coefficients: np.ndarray
    reasons: list[str | None]
    scaled: np.ndarray
    """Shape (n_rows, n_columns). The design, centred and scaled."""
    bread: np.ndarray
    """Shape (n_columns, n_columns). Times a row of `scaled`: each coefficient's response to its residual."""
    residuals: np.ndarray
    slope: np.ndarray
    """Shape (n_rows,). Of the fitted value against the linear predictor."""


def _fit(x: np.ndarray, y: np.ndarray, weights: np.ndarray, logistic: bool, progress: Progress) -> _Fit:
    """Newton's method; `weights` sum to 1. A linear model's second step only mends rounding."""
    centre = np.r_[0, (x[0] + weights @ (x - x[0]))[1:]]
    scaled = x - centre
    scale = np.sqrt(weights @ scaled**2)
    scale[scale == 0] = 1
    scaled /= scale
    unscale = np.diag(1 / scale)
    unscale[0] -= centre / scale

    def state(beta: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        linear = scaled @ beta
        if not logistic:
            return y - linear, np.ones(len(y)), 0.0
        fitted = expit(linear)
        return y - fitted, fitted * (1 - fitted), weights @ (np.logaddexp(0, linear) - y * linear)

    beta = np.zeros(x.shape[1])
    beta[0] = 0 if logistic else y[0]
    residuals, slope, loss = state(beta)
    for taken in range(_MOST_STEPS if logistic else 2):
        progress(0, "Fitting the regression")
        sizes, axes = np.linalg.eigh((scaled.T * (weights * slope)) @ scaled)
        solid = sizes > 1e-12 * sizes[-1]
        if not taken:
            tangled = axes[:, ~solid]
        inverse = axes[:, solid] / sizes[solid] @ axes[:, solid].T
        step = inverse @ (scaled.T @ (weights * residuals))
        while (new := state(beta + step))[2] > loss + 1e-12:
            step = step / 2
        beta, gain = beta + step, loss - new[2]
        residuals, slope, loss = new
        if logistic and gain < 1e-13:
            break

    def touches(directions: np.ndarray) -> np.ndarray:
        return np.linalg.norm(unscale @ directions, axis=1) > 1e-5 * np.linalg.norm(unscale, axis=1)

    # Where a predictor separates the outcomes, the likelihood settles while its coefficient runs on.
    runaway = touches(np.c_[axes[:, ~solid], step * 0.01]) & logistic
    reasons = [
        "its predictor is constant, or follows from the others"
        if stuck
        else "the predictors separate the two outcomes completely"
        if running
        else None
        for stuck, running in zip(touches(tangled), runaway, strict=True)
    ]
    return _Fit(unscale @ beta, reasons, scaled, unscale @ inverse, residuals, slope)
