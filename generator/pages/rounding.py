"""Rounds every float of a result to so many significant digits, for its downloads."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from generator.model.results import Effect, MetricResult

_FLOATS = msgspec.json.Decoder(list[float | None])


def rounded_floats(values: Sequence[float | None], digits: int) -> list[float | None]:
    """Never under six decimals, so 1e9 ± 0.1 stays an interval; and a chance never becomes 1."""
    large, nearly_one = 10.0 ** (digits - 6), round(1 - 0.1**digits, digits)
    small = [
        math.nan if own is None else own if -large < own < large else math.inf for own in values
    ]
    # One call to write them all, and one to read them, take a third of the time.
    text = f"%.{digits}g," * len(small) % tuple(small)
    shorter = _FLOATS.decode(f"[{text[:-1].replace('nan', 'null').replace('inf', 'null')}]")
    if "i" not in text and ",1," not in f",{text}":  # none is large, and none became 1
        return shorter
    return [
        (own and round(own, 6)) if new is None else nearly_one if new == 1 > (own or 0) else new
        for own, new in zip(values, shorter, strict=True)
    ]


def rounded(value: object, digits: int) -> Any:
    """As plain lists and dicts."""
    encoded, texts = msgspec.json.encode(value), set[str]()
    msgspec.json.Decoder(float_hook=texts.add).decode(encoded)
    by_text = dict(zip(texts, rounded_floats(list(map(float, texts)), digits), strict=True))
    return msgspec.json.Decoder(float_hook=by_text.__getitem__).decode(encoded)


def rounded_metric(metric: MetricResult, digits: int) -> Any:
    """Likewise, but the segments and the looks' effects stay as structs, since they are so many."""
    bare = {column: replace(own, segments={}) for column, own in metric.segments.items()}
    looks = tuple(replace(point, effects={}) for point in metric.timeline)
    keys = rounded(replace(metric, segments=bare, timeline=looks), digits)
    for column, breakdown in metric.segments.items():
        keys["segments"][column]["segments"] = {
            value: replace(
                segment,
                effects=_rounded_effects(segment.effects, digits),
                sample_ratio=_rounded_json(msgspec.json.encode(segment.sample_ratio), digits),
            )
            for value, segment in breakdown.segments.items()
        }
    for found, point in zip(keys.get("timeline", ()), metric.timeline, strict=True):
        found["effects"] = _rounded_effects(point.effects, digits)
    return keys


@lru_cache(maxsize=2048)  # a segment has the same sample ratio under every metric
def _rounded_json(encoded: bytes, digits: int) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(rounded(msgspec.Raw(encoded), digits)))


def _rounded_effects(effects: dict[str, Effect], digits: int) -> dict[str, Effect]:
    exact: list[float | None] = []
    for own in effects.values():
        low, high = own.difference_interval or (None, None)
        least, most = own.lift_interval or (None, None)
        exact += own.difference, low, high, own.lift, least, most
    figures = iter(rounded_floats(exact, digits))
    return {
        arm: Effect(
            difference,
            own.difference_interval and (low, high),
            lift,
            own.lift_interval and (least, most),
            own.outcome,
            own.unavailable,
        )
        for (arm, own), difference, low, high, lift, least, most in zip(
            effects.items(), *[figures] * 6, strict=True
        )
    }
