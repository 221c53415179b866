"""A result as files for other programs: results.json and results.csv."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from generator.model.collection import Overview
from generator.model.planned import PlannedTest
from generator.model.results import Comparison, Effect, Interval, MetricResult, Result

CsvCell = str | float | bool | None

DIGITS, BULK_DIGITS = 10, 7  # significant; the second is for a collection's tests

# A spreadsheet runs a cell that starts with one of these, even after white space.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_COMPARISON_COLUMNS = (
    "difference", "difference_low", "difference_high", "lift", "lift_low", "lift_high",
    "p_value", "p_adjusted", "prob_beats_control", "credible_lift_low", "credible_lift_high",
    "shrunk_lift", "guardrail",
)  # fmt: skip
_COLUMNS = (
    "metric", "variant", "label", "is_control", "size", "events", "estimate", "low", "high",
    "prob_best", "expected_loss", *_COMPARISON_COLUMNS, "decision", "recorded", "margin",
    "margin_p_adjusted",
)  # fmt: skip
_SEGMENT_COLUMNS = (
    "segment_size", "difference", "difference_low", "difference_high", "lift", "lift_low",
    "lift_high", "outcome",
)  # fmt: skip
_FLOATS = msgspec.json.Decoder(list[float | None])
_NO_ENDS = None, None
_LINE_END = b"\r\n"
_NO_EFFECT = (None,) * len(_SEGMENT_COLUMNS)


class ResultFiles(NamedTuple):
    json: bytes
    csv: bytes


def results_json(result: Result | PlannedTest | Overview) -> bytes:
    if isinstance(result, Result):
        return result_files(result).json
    if isinstance(result, Overview):
        return _json_line(_rounded(result, DIGITS))
    keys = _rounded(replace(result, power_curve=None), DIGITS)
    del keys["type"]  # the cache's tag
    return _json_line(keys)


def result_files(result: Result, digits: int = DIGITS) -> ResultFiles:
    """The CSV has a row for each metric and arm.

    Segments are further columns, so that no row is counted twice.
    """
    segments = list(
        dict.fromkeys(
            (column, value)
            for metric in result.metrics.values()
            for column, breakdown in metric.segments.items()
            for value in breakdown.segments
        )
    )
    more = (f"{name}[{column}={value}]" for column, value in segments for name in _SEGMENT_COLUMNS)
    lines = [csv_bytes([(*_COLUMNS, *more)])]
    keys = _rounded(replace(result, curves={}, metrics={}), digits)
    # A metric at a time, since the plain values take many times the memory of their text.
    for name, metric in result.metrics.items():
        rounded = _rounded_metric(metric, digits)
        keys["metrics"][name] = msgspec.Raw(msgspec.json.encode(rounded))
        breakdowns = rounded.get("segments", {})
        parts = [breakdowns.get(c, {}).get("segments", {}).get(value) for c, value in segments]
        starts = _csv_lines(_rows(result, name), digits)
        for arm, start in zip(metric.variants, starts, strict=True):
            lines += start, _segment_cells(parts, arm), _LINE_END
    return ResultFiles(_json_line(keys), b"".join(lines))


def csv_bytes(rows: Iterable[Sequence[CsvCell]], digits: int = DIGITS) -> bytes:
    """UTF-8 CSV in which no text is a formula, numbers are numbers and None is blank."""
    return b"".join(line + _LINE_END for line in _csv_lines(rows, digits))


def _csv_lines(rows: Iterable[Sequence[CsvCell]], digits: int) -> Iterator[bytes]:
    """Without their ends."""
    table = list(rows)
    floats = [cell for row in table for cell in row if isinstance(cell, float)]
    rounded = dict(zip(floats, _round(floats, digits), strict=True))
    writer = csv.writer(SimpleNamespace(write=str.encode))  # `writerow` returns what `write` does
    for row in table:
        yield writer.writerow([_cell(value, rounded) for value in row]).removesuffix(_LINE_END)


def _rows(result: Result, name: str) -> Iterator[tuple[CsvCell, ...]]:
    metric = result.metrics[name]
    for arm, estimate in metric.variants.items():
        yield (
            name,
            arm,
            result.arms[arm].label,
            arm == result.control,
            estimate.size,
            estimate.events,
            estimate.estimate,
            *_ends(estimate.interval),
            estimate.prob_best,
            estimate.expected_loss,
            *_comparison_cells(metric.comparisons.get(arm)),
            result.verdict.decision,
            estimate.recorded,
            *_margin_cells(metric.comparisons.get(arm)),
        )


def _segment_cells(segments: Sequence[dict[str, Any] | None], arm: str) -> bytes:
    """The rest of an arm's line, from the segments of `_rounded_metric`."""
    cells: list[CsvCell] = []
    for segment in segments:
        if segment and (effect := segment["effects"].get(arm)):
            cells += segment["size"], *_figures(effect), effect.outcome
        else:
            cells += _NO_EFFECT
    if not cells:
        return b""
    # None is a user's text or needs quotes, so the far quicker JSON encoder can write them.
    listed = msgspec.json.encode(cells)[1:-1]
    return b"," + listed.replace(b"null", b"").replace(b'"', b"").replace(b".0,", b",")


def _figures(effect: Effect) -> tuple[float | None, ...]:
    low, high = effect.difference_interval or _NO_ENDS
    least, most = effect.lift_interval or _NO_ENDS
    return effect.difference, low, high, effect.lift, least, most


def _comparison_cells(comparison: Comparison | None) -> tuple[CsvCell, ...]:
    if comparison is None:
        return (None,) * len(_COMPARISON_COLUMNS)
    return (
        comparison.difference,
        *_ends(comparison.difference_interval),
        comparison.lift,
        *_ends(comparison.lift_interval),
        comparison.p_value,
        comparison.p_adjusted,
        comparison.prob_beats_control,
        *_ends(comparison.credible_lift),
        comparison.shrunk_lift,
        comparison.guardrail,
    )


def _margin_cells(comparison: Comparison | None) -> tuple[CsvCell, ...]:
    found = comparison.margin if comparison else None
    return (found.state, found.p_adjusted) if found else (None, None)


def _ends(interval: Interval | None) -> Interval:
    return interval or _NO_ENDS


def _cell(value: CsvCell, rounded: dict[float, float | None]) -> CsvCell:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else rounded[value]
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _json_line(keys: object) -> bytes:
    return msgspec.json.Encoder().encode_lines([keys])


def _round(values: Sequence[float | None], digits: int) -> list[float | None]:
    """Never under six decimals, so 1e9 ± 0.1 stays an interval; and a chance never becomes 1."""
    large, nearly_one = 10.0 ** (digits - 6), round(1 - 0.1**digits, digits)
    small = [own if own is not None and -large < own < large else math.nan for own in values]
    # One call to write them all, and one to read them, take a third of the time.
    text = ",".join([f"%.{digits}g"] * len(small)) % tuple(small)
    rounded = _FLOATS.decode(f"[{text.replace('nan', 'null')}]")
    return [
        (own and round(own, 6)) if new is None else nearly_one if new == 1 > (own or 0) else new
        for own, new in zip(values, rounded, strict=True)
    ]


def _rounded(value: object, digits: int) -> Any:
    """As plain lists and dicts."""
    encoded, texts = msgspec.json.encode(value), set[str]()
    msgspec.json.Decoder(float_hook=texts.add).decode(encoded)
    rounded = dict(zip(texts, _round(list(map(float, texts)), digits), strict=True))
    return msgspec.json.Decoder(float_hook=rounded.__getitem__).decode(encoded)


def _rounded_metric(metric: MetricResult, digits: int) -> Any:
    """Likewise, but the effects in segments and looks stay as structs, since they are so many."""
    bare = {
        column: replace(own, segments={k: replace(s, effects={}) for k, s in own.segments.items()})
        for column, own in metric.segments.items()
    }
    looks = tuple(replace(point, effects={}) for point in metric.timeline)
    keys = _rounded(replace(metric, segments=bare, timeline=looks), digits)
    for column, breakdown in metric.segments.items():
        for value, segment in breakdown.segments.items():
            found = keys["segments"][column]["segments"][value]
            found["effects"] = _rounded_effects(segment.effects, digits)
    for found, point in zip(keys.get("timeline", ()), metric.timeline, strict=True):
        found["effects"] = _rounded_effects(point.effects, digits)
    return keys


def _rounded_effects(effects: dict[str, Effect], digits: int) -> dict[str, Effect]:
    figures = iter(_round(list(chain.from_iterable(map(_figures, effects.values()))), digits))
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
