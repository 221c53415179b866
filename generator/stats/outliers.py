"""Whether the largest values of a sample stand apart from its own tail."""

import math
from collections.abc import Sequence
from itertools import pairwise

HANDFUL = 10
TAIL = 41  # how many of the largest values are needed
_SURPRISE = 7.0  # a spacing is this many times its mean in under 0.1% of samples
_RARE_RUN, _RUN_GAP = 0.02, 1.2
_LEAST_GAP, _SURE_GAP = 1.5, 5.0  # between one distance from the centre and the next


def count_outliers(distances: Sequence[float], most: int) -> int:
    """How many of these distances from the centre, largest first, lie beyond a gap.

    In a tail that falls as a power, the log of the ratio of the ith value to the next, times i,
    is exponential, and Hill's (1975) estimator is its mean. A gap is a spacing too long for that,
    as in the trimmed Hill test of Bhattacharya, Kallitsis and Stoev (2019).
    """
    ratios = [one / other for one, other in pairwise(distances) if other > 0]
    spacings = [rank * math.log(ratio) for rank, ratio in enumerate(ratios, 1)]
    for rank in range(min(most, len(ratios)), 0, -1):
        rest = spacings[rank:]
        surprising = len(rest) > HANDFUL and spacings[rank - 1] > _SURPRISE * sum(rest) / len(rest)
        if ratios[rank - 1] >= (_LEAST_GAP if surprising else _SURE_GAP):
            return rank
    return 0


def count_exceedances(
    distances: Sequence[float], arms: Sequence[str], share: float, most: int
) -> int:
    """How many of the largest values are one arm's and stand apart, if too many for chance.

    Rosenbaum's (1954) test. `share` is that of the first value's arm among all the units.
    """
    rival = next((n for n, arm in enumerate(arms) if arm != arms[0]), len(arms) - 1)
    for count in range(min(rival, most), 0, -1):
        if share**count < _RARE_RUN and distances[count - 1] > _RUN_GAP * distances[count] > 0:
            return count
    return 0
