"""How often an opt-in rule names a winner among identical arms: a seeded simulation.

Each run's posteriors are taken as normal, with their exact means and variances. A row of an array
is one run and a column one arm, the control first; higher is better.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from generator.stats.arrays import Array
from generator.stats.normal import beyond

RUNS = 10_000
_SEED = 0


class Runs(NamedTuple):
    observed: Array
    means: Array  # of the posteriors
    variances: Array

    def mirrored(self) -> "Runs":
        return Runs(-self.observed, -self.means, self.variances)

    def worst_first(self) -> "Runs":
        order = np.argsort(self.observed, axis=1, kind="stable")
        return Runs(*(np.take_along_axis(values, order, axis=1) for values in self))


def identical_rates(
    rate: float, sizes: Sequence[float], prior: tuple[float, float], unit: float
) -> Runs:
    trials, generator = np.array(sizes), np.random.default_rng(_SEED)
    shape = (RUNS, len(sizes))
    if unit == 1:
        events = generator.binomial(trials.astype(np.int64), rate, shape)
    else:  # Poisson counts, whose slices can outnumber a 64-bit integer
        events = generator.poisson(rate * trials, shape)
    weight = trials + sum(prior)
    means = (events + prior[0]) / weight
    return Runs(unit * events / trials, unit * means, unit**2 * means * (1 - means) / (weight + 1))


def identical_means(variances: Sequence[float]) -> Runs:
    means = np.random.default_rng(_SEED).standard_normal((RUNS, len(variances)))
    means *= np.sqrt(variances)
    return Runs(means, means, np.broadcast_to(variances, means.shape))


def probability_rule_rate(runs: Runs, threshold: float, above_mean_lift: bool) -> float:
    gains = runs.observed[:, 1:] - runs.observed[:, :1]
    spread = np.sqrt(runs.variances[:, 1:] + runs.variances[:, :1])
    wins = (gains > 0) & (runs.means[:, 1:] - runs.means[:, :1] >= beyond(1 - threshold) * spread)
    if above_mean_lift:
        wins &= gains >= gains.mean(axis=1, keepdims=True)
    return float(wins.any(axis=1).mean())


def expected_loss_rule_rate(runs: Runs, threshold: float) -> float:
    rows, leader = np.arange(RUNS), runs.means.argmax(axis=1)
    gained = runs.observed[rows, leader] > runs.observed[:, 0]
    return float((gained & (_leader_losses(runs, leader) <= threshold)).mean())


def _leader_losses(runs: Runs, leader: NDArray[np.intp]) -> Array:
    """E[best] less the leader's mean, folding in one arm at a time (Clark 1961)."""
    rows = np.arange(RUNS)
    top = runs.means[rows, leader]
    mean, variance = np.zeros(RUNS), runs.variances[rows, leader]
    for arm in range(runs.means.shape[1]):
        other, other_variance = runs.means[:, arm] - top, runs.variances[:, arm]
        spread = np.maximum(np.sqrt(variance + other_variance), 1e-100)  # a prior can leave none
        lead = (mean - other) / spread
        ahead, overlap = special.ndtr(lead), spread * np.exp(-(lead**2) / 2) / np.sqrt(2 * np.pi)
        first = mean * ahead + other * (1 - ahead) + overlap
        second = (mean**2 + variance) * ahead + (other**2 + other_variance) * (1 - ahead)
        second += (mean + other) * overlap
        mean = np.where(leader == arm, mean, first)
        variance = np.where(leader == arm, variance, np.maximum(second - first**2, 0))
    return mean
