"""The true effects of a few dozen tests, estimated together so that they can be added up.

The model is that of `shrinkage`: arms differ by true effects of sd s, and s varies between tests.
Here the spread is not fitted and then taken as known. It is averaged over (Gelman et al., Bayesian
Data Analysis, section 5.4), because with so few tests its error is large, and every test shares it.
A share of the tests may have no effect, and the treatments' shift grows with s, which allows for a
programme in which most ideas do nothing and the bold ones tend to help.
"""

import itertools
from typing import NamedTuple

import numpy as np

from generator.stats.arrays import Array
from generator.stats.shrinkage import LogArms

_LOG_SDS = np.arange(-8.4, 0.8, 0.35)
_LOG_MEDIANS = np.arange(-7.4, 0, 0.2)  # of s
_UNEVENNESS = (0.3, 0.8, 1.6)  # the sd of log s
_NO_EFFECT = (0, 0.4, 0.75)  # the share of tests
_SHIFTS = np.linspace(-3.2, 3.2, 33)  # in sds of a difference between two arms
_SHIFT_SD = 2
_MEDIAN_POWER = 0.5  # the prior on the log of the median s is proportional to s to this power
_NEGLIGIBLE = 1e-5  # of the likeliest spread's weight
_SHARED_ERRORS = 4


class JointEffects(NamedTuple):
    """Each arm's log ratio to its control. The covariance is diag(variance) + sharedᵀ shared."""

    mean: Array
    variance: Array
    shared: Array


def joint_effects(arms: LogArms) -> JointEffects:
    """The posterior for every arm, where each test's first arm is its control."""
    spreads = list(itertools.product(_LOG_MEDIANS, _UNEVENNESS, _NO_EFFECT))
    mixing = np.array([_weights_of_s(*spread) for spread in spreads])
    sds = np.exp(_LOG_SDS)
    tables = np.array([[arms.log_likelihoods(s, b * s * 2**0.5) for s in sds] for b in _SHIFTS])
    likelihoods = np.exp(tables - tables.max(axis=(0, 1))) + 1e-200  # by shift, s and test
    scores = np.array([np.log(mixing @ each).sum(axis=1) for each in likelihoods])
    scores += (
        _MEDIAN_POWER * np.array(spreads)[:, 0] - (_SHIFTS[:, np.newaxis] / _SHIFT_SD) ** 2 / 2
    )
    posterior = np.exp(scores - scores.max())
    kept = posterior > _NEGLIGIBLE
    weights = posterior[kept] / posterior[kept].sum()
    means, squares = [], []  # a row for each shift and spread that is kept
    for at in np.flatnonzero(kept.any(axis=1)):
        given = np.array([_given(arms, s, _SHIFTS[at] * s * 2**0.5) for s in sds])
        mix, likelihood = mixing[kept[at]], likelihoods[at][:, arms.test]
        means.append(mix @ (likelihood * given[:, 0]) / (mix @ likelihood))
        squares.append(mix @ (likelihood * (given[:, 0] ** 2 + given[:, 1])) / (mix @ likelihood))
    mean = weights @ np.vstack(means)
    deviations = np.sqrt(weights)[:, np.newaxis] * (np.vstack(means) - mean)
    _, sizes, directions = np.linalg.svd(deviations, full_matrices=False)
    shared = (sizes[:, np.newaxis] * directions)[:_SHARED_ERRORS]
    variance = weights @ np.vstack(squares) - mean**2 - (shared**2).sum(axis=0)
    return JointEffects(mean, variance.clip(min=0), shared)


def _weights_of_s(log_median: float, unevenness: float, no_effect: float) -> Array:
    density = np.exp(-(((_LOG_SDS - log_median) / unevenness) ** 2) / 2)
    weights: Array = (1 - no_effect) * density / density.sum()
    weights[0] += no_effect
    return weights


def _given(arms: LogArms, sd: float, shift: float) -> tuple[Array, Array]:
    """Each arm's posterior mean and variance against its control, were s and the shift known."""
    control = np.searchsorted(arms.test, arms.test)
    weights = 1 / (arms.variance + sd**2)
    trust, expected = sd**2 * weights, shift * arms.treated
    effects = expected + trust * arms.centred(arms.log - expected, weights)
    own = trust * arms.variance
    level = (trust - trust[control]) ** 2 / np.bincount(arms.test, weights)[arms.test]
    return effects - effects[control], own + own[control] + level
