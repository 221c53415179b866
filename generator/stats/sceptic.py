"""A sceptic's view of a lift: most are small, but strong enough evidence shows a large one.

The prior is a scale mixture of normals about zero (Andrews and Mallows 1974). Its heavy tails give
way to data that conflicts with it, which one normal prior never does (O'Hagan 1979).
"""

import math

from generator.stats.normal import beyond, reportable, tail

# Each part is ten times as wide as the one before, and a tenth as likely.
_PARTS = tuple((0.1 * 10**step, 0.1**step) for step in range(5))  # sd, weight


def sceptical_lift(lift: float, error: float) -> tuple[float, float]:
    """The posterior mean of a lift, and the z whose tail is the chance of the other sign."""
    spreads = [math.hypot(sd, error) for sd, _ in _PARTS]
    logs = [
        math.log(weight / spread) - (lift / spread) ** 2 / 2
        for (_, weight), spread in zip(_PARTS, spreads, strict=True)
    ]
    weights = [math.exp(each - max(logs)) for each in logs]
    mean = doubt = 0.0
    for (sd, _), spread, weight in zip(_PARTS, spreads, weights, strict=True):
        share = weight / sum(weights)
        mean += share * lift * (sd / spread) ** 2
        doubt += share * tail(abs(lift) / error * sd / spread)
    return mean, math.copysign(beyond(reportable(doubt)), lift)
