"""What independent posteriors say about one another, by quadrature and never by random draws."""

import math
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from generator.stats.arrays import Array
from generator.stats.posteriors import Posterior, PosteriorScale

_SCORE_STEP = 0.025  # no arm's normal score moves further than this between grid points
_ACROSS = np.linspace(-6.0, 6.0, 121)
_ALONG_NODES = 13


class Ranking(NamedTuple):
    prob_best: list[float]
    expected_loss: list[float]
    prob_beats_first: list[float]


def rank(posteriors: Sequence[Posterior], higher_is_better: bool) -> Ranking:
    """P(best), E[best - this arm] and P(beats the first arm), on one grid for all the arms.

    The best arm's distribution function G is the product of the arms' own, F. An arm's expected
    loss is the area between its F and G.
    """
    grid = _shared_grid(posteriors)
    scores = np.array([posterior.score_at(grid) for posterior in posteriors])
    if not higher_is_better:
        grid, scores = grid[::-1], -scores[:, ::-1]
    log_each = special.log_ndtr(scores)
    log_best = log_each.sum(axis=0)
    gaps = np.exp(log_each) * -np.expm1(log_best - log_each)
    losses = (gaps[:, 1:] + gaps[:, :-1]) @ np.abs(np.diff(posteriors[0].values(grid))) / 2
    return Ranking(
        _share_of_maximum(log_each, log_best).tolist(),
        losses.tolist(),
        _share_of_maximum(log_each, log_each + log_each[0]).tolist(),
    )


def _shared_grid(posteriors: Sequence[Posterior]) -> Array:
    """Points that are close together wherever any arm has mass, however unlike their widths."""
    marks = np.linspace(-8.0, 8.0, 33)
    rough = np.sort(np.concatenate([posterior.point_at(marks) for posterior in posteriors]))
    scores = np.array([posterior.score_at(rough) for posterior in posteriors])
    travelled = np.concatenate(([0.0], np.cumsum(np.diff(scores).max(axis=0))))
    steps = math.ceil(travelled[-1] / _SCORE_STEP)
    return np.asarray(np.interp(np.linspace(0, travelled[-1], steps + 1), travelled, rough))


def _share_of_maximum(log_each: Array, log_maximum: Array) -> Array:
    """Shares out the maximum's mass in each cell by how much each arm's log F rises there."""
    rise = np.maximum(np.diff(log_maximum), 1e-300)
    shares = np.diff(np.exp(log_maximum)) / rise * np.diff(log_each)
    return np.asarray(np.clip(shares.sum(axis=1), 0.0, 1.0))


# A difference or ratio of two arms is integrated in the plane of their normal scores, turned by 45
# degrees. Across the diagonal it only rises; along it the integrand is smooth, even where one arm
# is far narrower than the other or piles up against zero.


@cache
def _plane() -> tuple[Array, Array, Array]:
    """The arm's scores, the control's, and the Gauss-Hermite weights along the diagonal."""
    along, weights = np.polynomial.hermite_e.hermegauss(_ALONG_NODES)
    along = along[:, None]
    root = math.sqrt(2)
    return (along + _ACROSS) / root, (along - _ACROSS) / root, weights / weights.sum()


class _OnPlane:
    """One posterior at each point of the plane."""

    def __init__(self, posterior: Posterior, scores: Array) -> None:
        self._posterior, self.points = posterior, posterior.point_at(scores)

    @cached_property
    def values(self) -> Array:
        return self._posterior.values(self.points)

    @cached_property
    def log_rates(self) -> Array:
        """Where the points are log odds."""
        return np.asarray(np.minimum(self.points, 0) - np.log1p(np.exp(-np.abs(self.points))))


@lru_cache(maxsize=2)  # an arm serves its difference and its lift, and a control every arm
def _on_plane(posterior: Posterior, is_control: bool) -> _OnPlane:
    return _OnPlane(posterior, _plane()[1 if is_control else 0])


def difference_posterior(arm: Posterior, control: Posterior) -> Posterior:
    base, own = _on_plane(control, True), _on_plane(arm, False)
    return _integrated(own.values - base.values, "plain")


def lift_posterior(arm: Posterior, control: Posterior) -> Posterior:
    """Of arm / control - 1, for a control with next to no mass below zero."""
    base, own = _on_plane(control, True), _on_plane(arm, False)
    if arm.scale == "log-odds":
        return _integrated(own.log_rates - base.log_rates, "log-ratio")
    # A negative ratio rises as the control does.
    below = control.point_at(-_plane()[1]) if own.points.mean() < 0 else base.points
    ratios = own.points / np.maximum(below, 1e-9 * np.median(below))
    return _integrated(_rising_from_middle(ratios) - 1, "plain")


def _rising_from_middle(surface: Array) -> Array:
    """Irons out the far corners, where a ratio of two values near zero turns back on itself."""
    middle = len(_ACROSS) // 2
    lower = np.minimum.accumulate(surface[:, middle::-1], axis=1)
    return np.hstack((lower[:, :0:-1], np.maximum.accumulate(surface[:, middle:], axis=1)))


def _integrated(surface: Array, scale: PosteriorScale) -> Posterior:
    points = surface[_ALONG_NODES // 2]
    crossings = np.array([np.interp(points, row, _ACROSS) for row in surface])
    return Posterior(points, special.ndtri(_plane()[2] @ special.ndtr(crossings)), scale)
