"""Least squares on covariates, from cross-products: the analysis of covariance (Fisher 1932).

Slopes are fitted within arms and strata, by the sweep operator (Goodnight 1979).
"""

from dataclasses import dataclass

import numpy as np

from generator.stats.arrays import Array

_COLLINEAR = 1e-9  # of a term's variance: what earlier terms leave of it is only rounding
_MOST_SPENT = 0.25  # of the degrees of freedom


@dataclass(frozen=True)
class Replicates:
    """What was randomised: units, or clusters."""

    count: int
    free: int  # their number, less one for each stratum and each further arm
    sizes: Array | None = None  # of each cluster, where they are listed
    sums: Array | None = None  # each cluster's sum of each column, about its stratum's mean


@dataclass(frozen=True)
class Regression:
    terms: list[int]  # the columns that were fitted
    slopes: Array  # a row for each of those, and a column for each column of the cross-products
    residuals: Array  # the cross-products of what the fit leaves
    unadjusted: Array  # and of what the arms alone leave
    inflation: float  # turns a variance from residuals into that of the adjusted estimate
    left_out: int  # terms that there were too few replicates for


def regress(products: Array, arms: range, terms: list[int], replicates: Replicates) -> Regression:
    """Fits `terms` in turn, passing over any that is constant or follows from earlier ones.

    `products` are sums of products about each stratum's means, and `arms` are the columns that
    indicate arms. No outcome has a say in which terms are fitted.
    """
    swept, spread = products.copy(), np.diag(products)
    sums = None if replicates.sums is None else replicates.sums.copy()

    def is_new(column: int) -> bool:
        return bool(swept[column, column] > _COLLINEAR * spread[column] > 0)

    compared = []
    for arm in filter(is_new, arms):
        _sweep(swept, sums, arm)
        compared.append(arm)
    unadjusted, fitted, spent, left_out = swept.copy(), [], 0.0, 0
    for term in filter(is_new, terms):
        cost = _cost(replicates, sums, term, swept[term, term])
        if spent + cost > _MOST_SPENT:
            left_out += 1
            continue
        _sweep(swept, sums, term)
        fitted.append(term)
        spent += cost
    # Residuals are smaller than errors (MacKinnon and White's HC1, 1985), and the slopes' own
    # errors reach the estimate as far as the arms differ in the covariates.
    imbalance = max((swept[arm, arm] / unadjusted[arm, arm] for arm in compared), default=1.0)
    inflation = float(imbalance / (1 - spent))
    return Regression(fitted, swept[fitted], swept, unadjusted, inflation, left_out)


def _cost(replicates: Replicates, sums: Array | None, term: int, squares: float) -> float:
    """The share of the degrees of freedom that a term takes: its mean leverage.

    A term that varies only within clusters takes none of theirs. Large clusters count for more,
    as they do in the variance.
    """
    if replicates.free < 1:
        return np.inf
    if sums is None or replicates.sizes is None:
        return 1 / replicates.free
    leverage = sums[:, term] ** 2 / replicates.sizes / squares
    mean = np.average(leverage, weights=replicates.sizes**2)
    return float(mean * replicates.count / replicates.free)


def _sweep(matrix: Array, sums: Array | None, column: int) -> None:
    """Regresses every other column on this one, in place."""
    pivot = matrix[column, column]
    slopes = matrix[column] / pivot
    matrix -= np.outer(matrix[:, column], slopes)
    matrix[column] = matrix[:, column] = slopes
    matrix[column, column] = -1 / pivot
    if sums is not None:
        sums -= np.outer(sums[:, column], slopes)
