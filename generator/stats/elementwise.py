"""What lets one formula take either floats or arrays of them, and answer in kind.

A report's few main comparisons are far quicker on floats, and its thousands in segments on arrays.
Such a formula has no `if`, joins its conditions with `&` and `|`, and gives NaN for "none".
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy import ndarray
from numpy.typing import NDArray
from typing_extensions import TypeVar

from generator.stats.arrays import Array

Real = TypeVar("Real", float, Array, default=float)
Condition = bool | NDArray[np.bool_]


def applied(ufunc: Callable[..., Any], first: Real, *others: Real | float) -> Real:
    """A function of numpy or scipy, which answers with Python's float in place of numpy's."""
    found: Real = ufunc(first, *others)
    return found if isinstance(first, ndarray) else float(found)


def where(condition: Condition, then: Real, otherwise: Real | float) -> Real:
    if isinstance(condition, ndarray):
        return np.where(condition, then, otherwise)  # type: ignore[return-value]
    return then if condition else otherwise  # type: ignore[return-value]


def anywhere(condition: Condition) -> bool:
    return bool(condition.any()) if isinstance(condition, ndarray) else condition


def minimum(one: Real, other: Real | float) -> Real:
    return np.minimum(one, other) if isinstance(one, ndarray) else min(one, other)


def maximum(one: Real, other: Real | float) -> Real:
    return np.maximum(one, other) if isinstance(one, ndarray) else max(one, other)


def sqrt(value: Real) -> Real:
    return np.sqrt(value) if isinstance(value, ndarray) else math.sqrt(value)


def nonzero(divisor: Real) -> Real:
    """NaN in place of zero, so that dividing by it gives NaN and no error."""
    return where(divisor != 0, divisor, math.nan)


def filled(value: Real, default: Real | float) -> Real:
    """`default` in place of NaN."""
    return where(value == value, value, default)


def columns(structs: Sequence[Struct]) -> Array:
    """An array for each of their fields. There must be at least one of them."""
    flat = np.fromiter(chain.from_iterable(map(astuple, structs)), float)
    return flat.reshape(len(structs), -1).T.copy()
