"""Evidence that stays valid however often it is looked at.

The asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas (2024),
"Time-uniform central limit theory and asymptotic confidence sequences", restated as a critical
value for an ordinary z. `information` is the paper's n times rho squared.
"""

import math


def tuned_information(progress: float, alpha: float) -> float:
    """At this share of the planned size, for a sequence that is tightest at the plan."""
    odds = -2 * math.log(alpha)
    return progress * (odds + math.log1p(odds))


def anytime_critical(alpha: float, information: float, sides: int) -> float:
    spread = math.sqrt(1 + information)
    evidence = spread / alpha if sides == 2 else 1 + spread / (2 * alpha)
    return math.sqrt(2 * (1 + 1 / information) * math.log(evidence))


def anytime_p(z: float, information: float, sides: int) -> float:
    """The alpha at which z meets the boundary."""
    exponent = z * z / (2 * (1 + 1 / information))
    if z <= 0 or not exponent:
        return 1.0
    two_sided = math.sqrt(1 + information) * math.exp(-exponent)
    return min(1.0, two_sided if sides == 2 else two_sided / (-2 * math.expm1(-exponent)))
