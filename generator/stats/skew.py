"""How far skew bends a test statistic away from the normal curve.

The first Edgeworth term (Hall 1992, The Bootstrap and Edgeworth Expansion). The two
thresholds were set with the calibration suite.
"""

import math

from generator.stats.elementwise import Real, sqrt, where

_SEVERE = 0.18  # beyond this skewness of an estimate, Student's interval no longer covers
_TOLERATED = 0.1  # the rough share by which a tail may swell before the bar is raised


def difference_skewness(unit_skewness: Real, size: Real, control_size: Real) -> Real:
    """Of arm minus control, if both draw from one distribution. Equal sizes cancel it."""
    total = size + control_size
    return unit_skewness * (control_size - size) / sqrt(size * control_size * total)


def is_severe(skewness: float, comparisons: int) -> bool:
    """More comparisons reach further into the tails, where the same skew does more harm."""
    return abs(skewness) * math.sqrt(comparisons) > _SEVERE


def studentised_shift(skewness: float, critical: float) -> float:
    """How far a t statistic's heavy tail reaches past `critical`. It lies against the skew."""
    return skewness * (2 * critical**2 + 1) / 6


def clears_studentised(z: float, skewness: float, critical: float) -> bool:
    """Whether a t statistic beyond `critical` is still beyond it once skew is allowed for."""
    shift = studentised_shift(-skewness if z > 0 else skewness, critical)
    return shift * critical <= _TOLERATED or abs(z) > critical + shift


def score_bar(skewness: Real, critical: Real) -> Real:
    """The upper critical value of a statistic with a pooled variance, once skew is allowed for."""
    shift = skewness * (critical**2 - 1) / 6
    return critical + where(shift * critical > _TOLERATED, shift, 0.0)
