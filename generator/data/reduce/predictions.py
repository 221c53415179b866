"""What its covariates predict of each unit's value, from one test's cross-products."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from generator.data.reduce.cross_products import LEAST_UNITS, CrossProducts
from generator.stats.arrays import Array
from generator.stats.regression import Replicates, regress

_ROUNDING = 1e-13  # of a column's sum of squares
_HARM = 1.01  # an adjustment that would raise the variance so many times is not made


@dataclass(frozen=True)
class Prediction:
    """Its mean over the test's units is zero. The lists go by numeric covariate."""

    constant: float
    means: list[float]
    slopes: list[float]
    when_missing: list[float]
    levels: dict[tuple[int, str], float]  # by category and name


class CovariateFit:
    """One test's regression. Its first `outcomes` numbers are outcomes, and the rest covariates."""

    def __init__(self, found: CrossProducts, outcomes: int) -> None:
        self._found, count = found, len(found.origins)
        self._count, self._covariates = count, range(outcomes, count)
        self._size, self.level_count = found.sizes.sum(), len(found.levels)
        sums, products = _with_means_imputed(found, self._covariates)
        self._means = sums.sum(axis=0) / self._size
        width = len(products)
        sums, products = _with_arms(found, sums, products)
        self._strata = _numbered(cell.stratum for cell in found.cells)
        stratum_sizes = np.bincount(self._strata, found.sizes)
        stratum_sums = np.zeros((len(stratum_sizes), len(products)))
        np.add.at(stratum_sums, self._strata, sums)
        stratum_means = stratum_sums / stratum_sizes[:, None]
        self._centred = sums - found.sizes[:, None] * stratum_means[self._strata]
        within = products - stratum_sums.T @ stratum_means
        missing = [count + n for n in self._covariates]
        terms = [*self._covariates, *(n for n in missing if products[n, n] >= LEAST_UNITS)]
        terms += sorted(found.levels.values(), key=lambda n: -products[n, n])
        terms = [n for n in terms if within[n, n] > _ROUNDING * products[n, n]]
        arms = range(width, len(products))
        self._absorbed = len(stratum_sizes) + len(arms)
        self.regression = regress(within, arms, terms, self._replicates())

    def _replicates(self) -> Replicates:
        found = self._found
        count = found.clusters or int(self._size)
        if not next(iter(found.cells)).cluster:
            return Replicates(count, count - self._absorbed)
        return Replicates(count, count - self._absorbed, found.sizes, self._centred)

    def _weights(self, axes: list[int]) -> Array:
        """An outcome as a sum of columns. A ratio varies as y - ratio * x does."""
        found, weights = self._found, np.zeros(len(self.regression.residuals))
        weights[axes[0]] = found.scales[axes[0]]
        if len(axes) > 1:
            y, x = (found.origins[n] + found.scales[n] * self._means[n] for n in axes)
            weights[axes[1]] = -found.scales[axes[1]] * (y / x if x else 0.0)
        return weights

    def helps(self, axes: list[int]) -> bool:
        """Whether anything was fitted, and its slopes' noise does not clearly outweigh it."""
        fit, weights = self.regression, self._weights(axes)
        before, after = (weights @ each @ weights for each in (fit.unadjusted, fit.residuals))
        spent = len(fit.terms) / max(1, self._size - self._absorbed)
        return bool(fit.terms and after <= _HARM * before * (1 - min(spent, 0.5)) ** 2)

    def prediction(self, axes: list[int]) -> Prediction:
        found, fit, numbers = self._found, self.regression, self._covariates
        slopes = np.zeros(len(self._means))
        slopes[fit.terms] = fit.slopes @ self._weights(axes)
        return Prediction(
            constant=-float(slopes[self._count :] @ self._means[self._count :]),
            means=[float(found.origins[n] + found.scales[n] * self._means[n]) for n in numbers],
            slopes=[float(slopes[n] / found.scales[n]) for n in numbers],
            when_missing=[float(slopes[self._count + n]) for n in numbers],
            levels={key: float(slopes[n]) for key, n in found.levels.items()},
        )

    def suspects(self, category: int) -> list[str]:
        """A category's levels, from the one whose share differs most between arms."""
        found, arms = self._found, _numbered(cell.arm for cell in self._found.cells)
        levels = {name: n for (own, name), n in found.levels.items() if own == category and name}

        def imbalance(name: str) -> float:
            gaps = np.bincount(arms, self._centred[:, levels[name]])
            share = self._means[levels[name]]
            spread = np.bincount(arms, found.sizes) * share * (1 - share)
            return float(np.sum(gaps**2 / spread)) if 0 < share < 1 else 0.0

        return sorted(levels, key=imbalance, reverse=True)


def _with_means_imputed(found: CrossProducts, covariates: range) -> tuple[Array, Array]:
    """The sums and products as if each missing number were its covariate's mean."""
    totals, count = found.sums.sum(axis=0), len(found.origins)
    change = np.eye(len(totals))
    for n in covariates:
        change[count + n, n] = totals[n] / max(1, found.sizes.sum() - totals[count + n])
    return found.sums @ change, change.T @ found.products @ change


def _with_arms(found: CrossProducts, sums: Array, products: Array) -> tuple[Array, Array]:
    """With a further column for each arm but the first."""
    arms = _numbered(cell.arm for cell in found.cells)
    is_in = np.equal.outer(arms, np.arange(1, arms.max() + 1)).astype(float)
    sizes, by_arm = is_in * found.sizes[:, None], is_in.T @ sums
    wider = np.block([[products, by_arm.T], [by_arm, np.diag(sizes.sum(axis=0))]])
    return np.hstack([sums, sizes]), wider


def _numbered(keys: Iterable[Hashable]) -> "np.ndarray[tuple[int], np.dtype[np.intp]]":
    places: dict[Hashable, int] = {}
    return np.array([places.setdefault(key, len(places)) for key in keys], dtype=np.intp)
