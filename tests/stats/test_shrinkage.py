import math

import numpy as np
import pytest

from generator.stats.shrinkage import LogArms, Spread, fit_common_sd, fit_spread, log_rate, shrink


def simulated(tests, sd, shift=0.0, unevenness=0.0, seed=0, noise=(0.01, 0.06)):
    """Tests of four arms, the first a control, and each arm's true log value."""
    random = np.random.default_rng(seed)
    test = np.repeat(np.arange(tests), 4)
    treated = np.tile([0.0, 1, 1, 1], tests)
    sd = sd * np.exp(random.normal(0, unevenness, tests))[test]
    truth = random.normal(-4, 1, tests)[test] + shift * treated + random.normal(0, sd, len(test))
    variance = random.uniform(*noise, len(test))
    return LogArms(test, random.normal(truth, np.sqrt(variance)), variance, treated), truth


@pytest.mark.parametrize(
    ("sd", "unevenness", "shift"), [(0.2, 0.5, 0), (0.1, 1, -0.05), (0.6, 0.2, 0.3)]
)
def test_the_true_spread_is_recovered(sd, unevenness, shift):
    found = fit_spread(simulated(6000, sd, shift, unevenness)[0])
    assert found == (
        pytest.approx(sd, rel=0.08),
        pytest.approx(unevenness, abs=0.11),
        pytest.approx(shift, abs=0.02),
    )


def test_a_common_sd_is_the_analysis_of_variance_estimate():
    arms, _ = simulated(3000, 0.2, noise=(0.03, 0.03))
    within = arms.log.reshape(-1, 4).var(axis=1, ddof=1).mean()
    assert fit_common_sd(arms) == pytest.approx(math.sqrt(within - 0.03), rel=0.002)


def test_a_shift_that_could_be_chance_is_taken_as_none():
    shifts = [fit_spread(simulated(30, 0.2, seed=seed)[0]).shift for seed in range(60)]
    assert shifts.count(0) >= 54


def test_identical_arms_give_a_small_spread_that_is_never_zero():
    spreads = [fit_spread(simulated(20, 0, seed=seed)[0]).sd for seed in range(20)]
    assert 0.02 < min(spreads) < max(spreads) < 0.15  # the noise has an sd of about 0.19


def test_two_equally_precise_arms_shrink_by_the_textbook_factor():
    arms = LogArms(np.zeros(2, int), np.array([-3, -2.5]), np.full(2, 0.03), np.zeros(2))
    (mean,), (sd,) = shrink(arms, Spread(0.1))
    assert mean == pytest.approx(0.5 * 0.01 / 0.04)
    assert sd**2 == pytest.approx(1 / (1 / 0.02 + 1 / 0.06))


def test_the_posterior_matches_conditioning_a_joint_normal():
    arms, _ = simulated(1, 0.2, seed=3, noise=(0.001, 0.2))
    prior_mean, prior = 0.07 * arms.treated, 1e5 + 0.2**2 * np.eye(4)  # a nearly flat level
    gain = prior @ np.linalg.inv(prior + np.diag(arms.variance))
    contrasts = np.c_[-np.ones(3), np.eye(3)]
    means, sds = shrink(arms, Spread(0.2, shift=0.07))
    expected = contrasts @ (prior_mean + gain @ (arms.log - prior_mean))
    assert means == pytest.approx(expected, abs=1e-4)
    noise = np.diag(1 / arms.variance)
    posterior = np.linalg.inv(np.linalg.inv(prior) + noise)
    assert sds**2 == pytest.approx(np.diag(contrasts @ posterior @ contrasts.T), rel=1e-4)


def test_the_curse_is_lifted_from_arms_picked_for_leading():
    arms, truth = simulated(4000, 0.15, unevenness=0.7)
    spread = fit_spread(arms)
    observed, shrunk, covered, of_winners = [], [], [], []
    for start in range(0, len(truth), 4):
        part = slice(start, start + 4)
        one = LogArms(np.zeros(4, int), arms.log[part], arms.variance[part], arms.treated[part])
        leader = one.log[1:].argmax()
        true = truth[start + 1 + leader] - truth[start]
        means, sds = shrink(one, spread)
        observed.append(one.log[1 + leader] - one.log[0] - true)
        shrunk.append(means[leader] - true)
        covered.append(abs(means[leader] - true) < 1.96 * sds[leader])
        if one.log[1 + leader] - one.log[0] > 0.7:
            of_winners.append(shrunk[-1])
    assert np.mean(observed) > 0.09
    assert abs(np.mean(of_winners)) < 0.03
    assert abs(np.mean(shrunk)) < 0.01
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("events", [0, 1, 500])
def test_a_log_rate_is_finite_and_uncertain_at_the_extremes(events):
    log, variance = log_rate(events, 500)
    assert math.isfinite(log)
    assert 0 < variance <= 2
