"""Whether independent estimates rise or fall in a line."""

from collections.abc import Sequence

from generator.stats.means import Mean, satterthwaite_dof, scaled


def slope(times: Sequence[float], estimates: Sequence[Mean], weights: Sequence[float]) -> Mean:
    """The weighted least-squares slope, on Satterthwaite's (1946) degrees of freedom.

    The weights should come from sizes. Those from estimated variances would favour the estimates
    that happen to be low.
    """
    centre = sum(w * t for w, t in zip(weights, times, strict=True)) / sum(weights)
    pulls = [w * (t - centre) for w, t in zip(weights, times, strict=True)]
    squares = sum(pull * t for pull, t in zip(pulls, times, strict=True))
    terms = [scaled(each, pull / squares) for pull, each in zip(pulls, estimates, strict=True)]
    variance = sum(term.variance for term in terms)
    dof = satterthwaite_dof([(term.variance, term.dof) for term in terms])
    return Mean(sum(term.value for term in terms), variance, dof)
