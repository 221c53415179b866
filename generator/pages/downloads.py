"""A result as files for other programs: results.json and results.csv."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from generator.cores import TaskMap
from generator.model.collection import Overview
from generator.model.planned import PlannedTest
from generator.model.results import Comparison, Interval, Result, Segment
from generator.pages.rounding import rounded, rounded_floats, rounded_metric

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
_LINE_END = b"\r\n"
_NO_ENDS = (None, None)
_NO_EFFECT = (None,) * len(_SEGMENT_COLUMNS)


class ResultFiles(NamedTuple):
    json: bytes
    csv: bytes


def results_json(result: Result | PlannedTest | Overview) -> bytes:
    if isinstance(result, Result):
        metrics = (rounded_metric(metric, DIGITS) for metric in result.metrics.values())
        return _result_json(result, DIGITS, map(msgspec.json.encode, metrics))
    if isinstance(result, Overview):
        return _json_line(rounded(result, DIGITS))
    keys = rounded(replace(result, power_curve=None), DIGITS)
    del keys["type"]  # the cache's tag
    return _json_line(keys)


def begin_result_files(
    result: Result, digits: int, map_metrics: TaskMap
) -> Callable[[], ResultFiles]:
    """Gives a function that finishes them. Until it is called, workers may be writing them.

    The CSV has a row for each metric and arm. Segments are further columns, so that no row is
    counted twice.
    """
    segments = list(
        dict.fromkeys(
            (column, value)
            for metric in result.metrics.values()
            for column, breakdown in metric.segments.items()
            for value in breakdown.segments
        )
    )
    parts = map_metrics(partial(_metric_part, result, segments, digits), list(result.metrics))
    return partial(_joined, result, segments, digits, parts)


def _joined(
    result: Result, segments: Sequence[tuple[str, str]], digits: int, parts: Iterable[ResultFiles]
) -> ResultFiles:
    more = (f"{name}[{column}={value}]" for column, value in segments for name in _SEGMENT_COLUMNS)
    metrics, lines = zip(*parts, strict=True)
    header = csv_bytes([(*_COLUMNS, *more)])
    return ResultFiles(_result_json(result, digits, metrics), b"".join((header, *lines)))


def _result_json(result: Result, digits: int, metrics: Iterable[bytes]) -> bytes:
    """`metrics` are in JSON already, since their plain values take many times the memory."""
    keys = rounded(replace(result, curves={}, metrics={}), digits)
    keys["metrics"] = dict(zip(result.metrics, map(msgspec.Raw, metrics), strict=True))
    return _json_line(keys)


def _metric_part(
    result: Result, segments: Sequence[tuple[str, str]], digits: int, name: str
) -> ResultFiles:
    """One metric's value in the JSON, and its lines of the CSV."""
    metric = result.metrics[name]
    keys = rounded_metric(metric, digits)
    breakdowns = keys.get("segments", {})
    own = [breakdowns.get(column, {}).get("segments", {}).get(value) for column, value in segments]
    lines: list[bytes] = []
    for arm, start in zip(metric.variants, _csv_lines(_rows(result, name), digits), strict=True):
        lines += start, _segment_cells(own, arm), _LINE_END
    return ResultFiles(msgspec.json.encode(keys), b"".join(lines))


def csv_bytes(rows: Iterable[Sequence[CsvCell]], digits: int = DIGITS) -> bytes:
    """UTF-8 CSV in which no text is a formula, numbers are numbers and None is blank."""
    return b"".join(line + _LINE_END for line in _csv_lines(rows, digits))


def _csv_lines(rows: Iterable[Sequence[CsvCell]], digits: int) -> Iterator[bytes]:
    """Without their ends."""
    table = list(rows)
    floats = [cell for row in table for cell in row if isinstance(cell, float)]
    shorter = dict(zip(floats, rounded_floats(floats, digits), strict=True))
    writer = csv.writer(SimpleNamespace(write=str.encode))  # `writerow` returns what `write` does
    for row in table:
        yield writer.writerow([_cell(value, shorter) for value in row]).removesuffix(_LINE_END)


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


def _segment_cells(segments: Sequence[Segment | None], arm: str) -> bytes:
    """The rest of an arm's line, from the segments of `rounded_metric`."""
    cells: list[CsvCell | Interval] = []
    for segment in segments:
        if segment and (effect := segment.effects.get(arm)):
            cells += (
                segment.size,
                effect.difference,
                effect.difference_interval or _NO_ENDS,
                effect.lift,
                effect.lift_interval or _NO_ENDS,
                effect.outcome,
            )
        else:
            cells += _NO_EFFECT
    if not cells:
        return b""
    # None is a user's text or needs quotes, so the far quicker JSON encoder can write them.
    listed = msgspec.json.encode(cells).translate(None, b'"[]')
    return b"," + listed.replace(b"null", b"").replace(b".0,", b",")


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


def _cell(value: CsvCell, shorter: dict[float, float | None]) -> CsvCell:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else shorter[value]
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _json_line(keys: object) -> bytes:
    return msgspec.json.Encoder().encode_lines([keys])
