"""The false discovery rate over many tests. It needs no numpy, so any rebuild can afford it."""

from collections.abc import Sequence


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """Adjusted p-values that control the false discovery rate (Benjamini and Hochberg, 1995)."""
    tests = len(p_values)
    adjusted, least = [1.0] * tests, 1.0
    order = sorted(range(tests), key=p_values.__getitem__)
    for rank, at in reversed(list(enumerate(order, 1))):
        adjusted[at] = least = min(least, p_values[at] * tests / rank)
    return adjusted
