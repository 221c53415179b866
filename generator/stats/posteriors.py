"""Posterior distributions as tables, so that one quadrature serves every metric type.

A table pairs points with their normal scores: z such that Phi(z) is the mass below the point. That
relation is nearly straight, so it interpolates well far into both tails. Rates are tabulated on
the log-odds scale, where a Beta density is smooth and bounded whatever its parameters.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from generator.stats.arrays import Array
from generator.stats.elementwise import columns
from generator.stats.means import Mean
from generator.stats.normal import Bounds, beyond

PosteriorScale = Literal["plain", "log-odds", "log-ratio"]

_DEPTH = 38.0  # a table runs until the log density has fallen this far
_LAST_SCORE = 8.0
_STEP = 0.0135
_FINEST = 1e-14  # of its centre: floats cannot tabulate a narrower posterior
_CURVE_POINTS = 50


@dataclass(frozen=True, eq=False)
class Posterior:
    points: Array
    scores: Array
    scale: PosteriorScale = "plain"
    unit: float = 1.0  # what a rate of 1 is in the metric's own terms

    def point_at(self, scores: Array) -> Array:
        return np.interp(scores, self.scores, self.points)

    def score_at(self, points: Array) -> Array:
        return np.interp(points, self.points, self.scores)

    def values(self, points: Array) -> Array:
        """Points in the metric's own terms; a log ratio becomes a lift."""
        if self.scale == "log-odds":
            return np.asarray(self.unit * special.expit(points))
        return np.expm1(np.minimum(points, 300.0)) if self.scale == "log-ratio" else points

    def score_of(self, value: float) -> float:
        """The normal score of a value in the metric's own terms."""
        return float(np.interp(value, self.values(self.points), self.scores))

    def interval(self, alpha: float) -> Bounds:
        """The equal-tailed credible interval."""
        edge = beyond(alpha / 2)
        low, high = self.values(self.point_at(np.array([-edge, edge]))).tolist()
        return low, high

    def density(self) -> tuple[Array, Array] | None:
        """Points to plot, or None if all the mass is at one point.

        They are mean densities over cells, so that a spike at zero stays finite.
        """
        low, inner_low, inner_high, high = self.values(
            self.point_at(np.array([-3.5, -2.0, 2.0, 3.5]))
        )
        margin = 0.6 * (inner_high - inner_low)  # a long thin tail would squash the body
        values = self.values(self.points)
        even = np.linspace(
            max(low, inner_low - margin), min(high, inner_high + margin), _CURVE_POINTS + 1
        )
        first, last = np.interp(even[[0, -1]], values, self.scores)
        by_mass = np.interp(np.linspace(first, last, _CURVE_POINTS + 1), self.scores, values)
        edges = np.unique((even + by_mass) / 2)
        if len(edges) < _CURVE_POINTS // 2 or np.diff(edges).min() < 1e-200:
            return None
        mass = np.diff(special.ndtr(np.interp(edges, values, self.scores)))
        return (edges[1:] + edges[:-1]) / 2, mass / np.diff(edges)


def beta_posteriors(shapes: Sequence[tuple[float, float]], unit: float = 1.0) -> list[Posterior]:
    """Beta(a, b) for each pair of shapes."""
    a, b = np.array(shapes, dtype=float).T[:, :, None]
    # Working from the rarer outcome keeps the density precise for rates near 1.
    rare, toward = np.minimum(a, b), np.where(a <= b, 1.0, -1.0)

    def log_density(offsets: Array) -> Array:
        ahead = toward * offsets
        safe = np.minimum(ahead, 500.0)
        log_sum = np.log1p(rare / (a + b) * np.expm1(safe)) + (ahead - safe)
        return np.asarray(rare * ahead - (a + b) * log_sum)

    sd = np.sqrt(1 / a + 1 / b)
    body = math.sqrt(2 * _DEPTH) * sd
    offsets, scores = _tabulate(
        log_density, 2 * np.minimum(sd, 1.0), body + _DEPTH / a, body + _DEPTH / b
    )
    return _trimmed(np.log(a / b) + offsets, scores, "log-odds", unit)


def beta_density(rates: Array, a: float, b: float) -> Array:
    inside = np.clip(rates, 1e-300, 1 - 1e-16)
    logs = special.xlogy(a - 1, inside) + special.xlog1py(b - 1, -inside)
    return np.asarray(np.exp(logs - special.betaln(a, b)))


def student_posteriors(means: Sequence[Mean]) -> list[Posterior]:
    """Student's t about each mean: the posterior under the reference prior."""
    centre, variance, dof = columns(means)[:3, :, None]
    reach = np.sqrt(dof * np.expm1(2 * _DEPTH / dof))
    offsets, scores = _tabulate(
        lambda t: -(dof + 1) / 2 * np.log1p(t * t / dof), np.full_like(dof, 2.0), reach, reach
    )
    error = np.maximum(np.sqrt(variance), _FINEST * np.abs(centre))
    return _trimmed(centre + error * offsets, scores, "plain", 1.0)


def _tabulate(
    log_density: Callable[[Array], Array], width: Array, left: Array, right: Array
) -> tuple[Array, Array]:
    """Offsets from the mode and their scores, by Simpson's rule on a grid that widens outward."""
    start, end = -np.arcsinh(left / width), np.arcsinh(right / width)
    cells = math.ceil(float((end - start).max()) / _STEP)
    grid = start + (end - start) * np.linspace(0, 1, 2 * cells + 1)
    offsets = width * np.sinh(grid)
    heights = np.exp(log_density(offsets)) * np.cosh(grid)
    mass = heights[:, :-1:2] + 4 * heights[:, 1::2] + heights[:, 2::2]
    mass /= mass.sum(axis=1, keepdims=True)
    below = np.cumsum(mass[:, :-1], axis=1)
    above = np.cumsum(mass[:, :0:-1], axis=1)[:, ::-1]
    scores = np.copysign(special.ndtri(np.minimum(below, above)), below - above)
    return offsets[:, 2:-1:2], scores


def _trimmed(points: Array, scores: Array, scale: PosteriorScale, unit: float) -> list[Posterior]:
    kept = np.abs(scores) < _LAST_SCORE
    return [Posterior(points[i, row], scores[i, row], scale, unit) for i, row in enumerate(kept)]
