"""Sums of powers, up to the third, of one or two values on each unit."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import TypeVar

Exponents = tuple[int, int]  # of y and of x. The sum for (0, 0) is the number of units.
Exact = Decimal | int
Number = TypeVar("Number", float, Exact)


def moved(
    sums: Mapping[Exponents, Number], axis: int, scale: Number, shift: Number
) -> dict[Exponents, Number]:
    """After y (axis 0) or x (axis 1) is multiplied by `scale` and `shift` is added.

    By the binomial theorem.
    """
    scales: list[Number] = [1, scale, scale * scale, scale * scale * scale]
    shifts: list[Number] = [1, shift, shift * shift, shift * shift * shift]

    def expanded(power: Exponents) -> Number:
        order = power[axis]
        total: Number = 0
        for k in range(order + 1):
            lower = sums.get((power[0], k) if axis else (k, power[1]), 0)
            total += math.comb(order, k) * scales[k] * shifts[order - k] * lower
        return total

    return {power: expanded(power) for power in sums}
