"""Statistics over many tests: pooled effects, and faults that cluster."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Pooled:
    mean: float
    interval: tuple[float, float]
    spread: float  # the sd of the true effect between tests


def random_effects(effects: Sequence[float], variances: Sequence[float], alpha: float) -> Pooled:
    """The mean of effects that differ between tests (DerSimonian and Laird, 1986).

    The interval uses Student's t, as the normal one is too narrow with few tests.
    """
    effect, variance = np.asarray(effects), np.asarray(variances)
    freedom = len(effect) - 1
    weights = 1 / variance
    cochran_q = (weights * (effect - np.average(effect, weights=weights)) ** 2).sum()
    between = max(0.0, (cochran_q - freedom) / (weights.sum() - (weights**2).sum() / weights.sum()))
    weights = 1 / (variance + between)
    mean = float(np.average(effect, weights=weights))
    reach = float(special.stdtrit(freedom, 1 - alpha / 2)) / math.sqrt(weights.sum())
    return Pooled(mean, (mean - reach, mean + reach), math.sqrt(between))


def worst_stretch(failed: Sequence[int], totals: Sequence[int], alpha: float) -> range | None:
    """The run of periods in which failures cluster, if chance cannot explain it.

    Kulldorff's (1997) Bernoulli scan picks the run. It must then pass Fisher's exact test with
    Bonferroni's correction for every run that could have been picked.
    """
    all_failed, everything = sum(failed), sum(totals)
    periods = range(len(totals))
    runs = [range(first, last + 1) for first in periods for last in periods[first:]]
    candidates = []
    for run in runs:
        bad, size = sum(failed[run.start : run.stop]), sum(totals[run.start : run.stop])
        if failed[run[0]] and failed[run[-1]] and bad * everything > all_failed * size:
            fit = _log_likelihood(bad, size) + _log_likelihood(all_failed - bad, everything - size)
            candidates.append((fit, bad, size, run))
    if not candidates:
        return None
    _, bad, size, run = max(candidates, key=lambda candidate: candidate[0])
    as_many = np.arange(bad, min(size, all_failed) + 1)
    ways = _log_choose(all_failed, as_many) + _log_choose(everything - all_failed, size - as_many)
    p_value = np.exp(ways - _log_choose(everything, np.array(size))).sum()
    return run if p_value * len(runs) < alpha else None


def _log_likelihood(failed: int, size: int) -> float:
    return sum(part * math.log(part / size) for part in (failed, size - failed) if part)


def _log_choose(size: int, chosen: np.ndarray) -> np.ndarray:
    return np.asarray(-math.log1p(size) - special.betaln(size - chosen + 1, chosen + 1))
