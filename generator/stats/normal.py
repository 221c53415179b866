"""The normal distribution, the scale on which every test here states its evidence."""

import math
from statistics import NormalDist

import numpy as np
from scipy import special

from generator.stats.elementwise import Real, anywhere, applied, minimum, sqrt, where

Bounds = tuple[Real, Real]

_STANDARD = NormalDist()
_LAST_EXACT_Z = 30.0  # a little further out, tail areas underflow


def tail(z: float) -> float:
    """P(Z > z)."""
    return math.erfc(z / math.sqrt(2)) / 2


def beyond(area: float) -> float:
    """The z with this much area above it."""
    return -_STANDARD.inv_cdf(area)


def z_from_t(t: Real, dof: Real) -> Real:
    """The z with the same tail area as Student's t; far out, Wallace's (1959) approximation."""
    rough = sqrt(dof * applied(np.log1p, t * t / dof))
    exact = applied(special.ndtri, applied(special.stdtr, dof, -abs(t)))
    return applied(np.copysign, where(rough > _LAST_EXACT_Z, rough, exact), t)


def t_from_z(z: Real, dof: Real) -> Real:
    """The inverse of `z_from_t` for a positive z, held finite."""
    exponent = z * z / dof
    exact = -applied(special.stdtrit, dof, applied(special.ndtr, -z))
    if not anywhere(is_far := (z > _LAST_EXACT_Z) | (exponent > 100)):
        return exact
    return where(is_far, sqrt(dof * applied(np.expm1, minimum(exponent, 100))), exact)


def reportable(p: float) -> float:
    """No evidence is conclusive, so a p-value that underflows is still above zero."""
    return min(1.0, max(p, 1e-300))
