"""A scalar root finder. Importing scipy.optimize would cost more than a whole small build."""

import math
from collections.abc import Callable

_TOLERANCE = 1e-10
_MOST_STEPS = 200


def positive_root(
    rising: Callable[[float], float], guess: float, limit: float = math.inf
) -> float | None:
    """Where an increasing function crosses zero on (0, limit], or None if it never does.

    Brackets the root outward from `guess`, then closes in by the Illinois method (Dowell and
    Jarratt 1971).
    """
    near = far = min(guess, limit)
    at_near = at_far = rising(far)
    stride = 1.25
    while at_far and (at_far > 0) == (at_near > 0):
        if (far == limit and at_far < 0) or stride > 1e100:
            return None
        near, at_near = far, at_far
        far = far / stride if at_far > 0 else min(far * stride, limit)
        at_far = rising(far)
        stride *= stride
    for _ in range(_MOST_STEPS):
        if not at_far or abs(far - near) <= _TOLERANCE * far:
            break
        middle = far - at_far * (far - near) / (at_far - at_near)
        # Interpolation crawls across a wide bracket, and is undefined beside an infinite value.
        if not (0.25 < far / near < 4 and min(near, far) < middle < max(near, far)):
            if middle == far and math.isfinite(at_near) and abs(at_far) < _TOLERANCE:
                break
            middle = math.sqrt(near * far)
        at_middle = rising(middle)
        if (at_middle > 0) == (at_far > 0):
            at_near /= 2
        else:
            near, at_near = far, at_far
        far, at_far = middle, at_middle
    return far
