"""The normal distribution, the scale on which every test here states its evidence."""

import math
from functools import lru_cache
from statistics import NormalDist

from scipy import special

Bounds = tuple[float, float]

_STANDARD = NormalDist()
_LAST_EXACT_Z = 30.0  # a little further out, tail areas underflow


def tail(z: float) -> float:
    """P(Z > z)."""
    return math.erfc(z / math.sqrt(2)) / 2


def beyond(area: float) -> float:
    """The z with this much area above it."""
    return -_STANDARD.inv_cdf(area)


def z_from_t(t: float, dof: float) -> float:
    """The z with the same tail area as Student's t; far out, Wallace's (1959) approximation."""
    rough = math.sqrt(dof * math.log1p(t * t / dof))
    z = rough if rough > _LAST_EXACT_Z else beyond(float(special.stdtr(dof, -abs(t))))
    return math.copysign(z, t)


@lru_cache(maxsize=16)  # a difference and its lift ask in turn
def t_from_z(z: float, dof: float) -> float:
    """The inverse of `z_from_t` for a positive z, held finite."""
    exponent = z * z / dof
    if z > _LAST_EXACT_Z or exponent > 100:
        return math.sqrt(dof * math.expm1(min(exponent, 100)))
    return -float(special.stdtrit(dof, tail(z)))


def reportable(p: float) -> float:
    """No evidence is conclusive, so a p-value that underflows is still above zero."""
    return min(1.0, max(p, 1e-300))
