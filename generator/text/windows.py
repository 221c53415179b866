"""A metric's window in words."""

from generator.model.results import MetricResult
from generator.text import numbers

_SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def window(metric: MetricResult) -> str:
    """within 7 days of exposure; from 7 days to 14 days after exposure"""
    start, end = metric.window or (None, None)
    if start and end:
        return f"from {_length(start)} to {_length(end)} after exposure"
    if end:
        return f"within {_length(end)} of exposure"
    return f"{_length(start)} or more after exposure" if start else ""


def _length(seconds: float) -> str:
    """In the largest unit that gives a whole number."""
    for unit, size in _SECONDS.items():
        if seconds % size == 0:
            return numbers.counted(int(seconds // size), unit)
    return f"{numbers.exact(seconds)} seconds"
