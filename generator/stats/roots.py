"""A root finder. Importing scipy.optimize would cost more than a whole small build."""

import math
from collections.abc import Callable

from generator.stats.elementwise import Real, anywhere, minimum, nonzero, sqrt, where

_TOLERANCE = 1e-10
_NEARLY_ZERO = 1e-8
_MOST_STEPS = 200


def positive_root(
    rising: Callable[[float], float], guess: float, limit: float = math.inf
) -> float | None:
    """Where an increasing function crosses zero on (0, limit], or None if it never does."""
    root = positive_roots(rising, guess, limit)
    return None if math.isnan(root) else root


def positive_roots(
    rising: Callable[[Real], Real], guess: Real, limit: Real | float = math.inf
) -> Real:
    """The same for each element, with NaN for none. No element's root depends on the others.

    Brackets the root outward from `guess`, then closes in by the Pegasus method (Dowell and
    Jarratt 1972).
    """
    near = far = minimum(guess, limit)
    at_near = at_far = rising(far)
    stride = 1.25
    while stride < 1e100:
        too_high, too_low = (at_far > 0) & (at_near > 0), (at_far < 0) & (at_near < 0)
        if not anywhere(moves := too_high | (too_low & (far < limit))):
            break
        near, at_near = where(moves, far, near), where(moves, at_far, at_near)
        far = where(moves, minimum(far * where(too_high, 1 / stride, stride), limit), far)
        at_far = rising(far)
        stride *= stride
    is_open = ((at_far > 0) & (at_near < 0)) | ((at_far < 0) & (at_near > 0))
    root = where(at_far == 0, far, math.nan)
    for _ in range(_MOST_STEPS):
        width = near - far
        share = at_far / nonzero(at_far - at_near)  # of the way from `far` to `near`
        # Interpolation crawls across a wide bracket, and is undefined beside an infinite value.
        is_sound = (far < 4 * near) & (near < 4 * far) & (share > 0) & (share < 1)
        middle = where(is_sound, far + share * width, sqrt(near * far))
        doubt = where(abs(at_far) < _NEARLY_ZERO, middle - far, width)
        root = where(is_open, where(at_far == 0, far, middle), root)
        if not anywhere(is_open := is_open & (at_far != 0) & (abs(doubt) > _TOLERANCE * far)):
            break
        at_middle = rising(middle)
        crossed = (at_middle > 0) != (at_far > 0)
        at_near = where(crossed, at_far, at_near * (at_far / nonzero(at_far + at_middle)))
        near, far, at_far = where(crossed, far, near), middle, at_middle
    return root
