"""A result as files for other programs: results.json and results.csv."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from generator.model.collection import Overview
from generator.model.planned import PlannedTest
from generator.model.results import Comparison, Interval, MetricResult, Result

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


def results_json(result: Result | PlannedTest | Overview, digits: int = DIGITS) -> bytes:
    if isinstance(result, Overview):
        keys = _rounded(result, digits)
    elif isinstance(result, PlannedTest):
        keys = _rounded(msgspec.structs.replace(result, power_curve=None), digits)
        del keys["type"]  # the cache's tag
    else:
        # A metric at a time, since the plain values take many times the memory of their text.
        keys = _rounded(msgspec.structs.replace(result, curves={}, metrics={}), digits)
        for name, metric in result.metrics.items():
            keys["metrics"][name] = msgspec.Raw(msgspec.json.encode(_rounded(metric, digits)))
    return msgspec.json.encode(keys) + b"\n"


def results_csv(result: Result, digits: int = DIGITS) -> bytes:
    """One row for each metric and arm. Segments are further columns, so no row is counted twice."""
    segments = list(
        dict.fromkeys(
            (column, value)
            for metric in result.metrics.values()
            for column, breakdown in metric.segments.items()
            for value in breakdown.segments
        )
    )
    more = (f"{name}[{column}={value}]" for column, value in segments for name in _SEGMENT_COLUMNS)
    return csv_bytes([(*_COLUMNS, *more), *_rows(result, segments)], digits)


def csv_bytes(rows: Iterable[Sequence[CsvCell]], digits: int = DIGITS) -> bytes:
    """UTF-8 CSV in which no text is a formula, numbers are numbers and None is blank."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_cell(value, digits) for value in row] for row in rows)
    return buffer.getvalue().encode("utf-8")


def _rows(result: Result, segments: list[tuple[str, str]]) -> Iterator[tuple[CsvCell, ...]]:
    for name, metric in result.metrics.items():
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
                *(cell for each in segments for cell in _segment_cells(metric, arm, *each)),
            )


def _segment_cells(metric: MetricResult, arm: str, column: str, value: str) -> tuple[CsvCell, ...]:
    segment = metric.segments[column].segments.get(value) if column in metric.segments else None
    if not (segment and (effect := segment.effects.get(arm))):
        return (None,) * len(_SEGMENT_COLUMNS)
    return (
        segment.size,
        effect.difference,
        *_ends(effect.difference_interval),
        effect.lift,
        *_ends(effect.lift_interval),
        effect.outcome,
    )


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
    return interval or (None, None)


def _cell(value: CsvCell, digits: int) -> CsvCell:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else _round(value, digits)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _round(value: float, digits: int) -> float:
    """Never under six decimals, so 1e9 ± 0.1 stays an interval; and a chance never becomes 1."""
    if abs(value) >= 10 ** (digits - 6):
        return round(value, 6)
    rounded = float(f"{value:.{digits}g}")
    return round(1 - 0.1**digits, digits) if value < rounded == 1 else rounded


def _rounded(value: object, digits: int) -> Any:
    """As plain lists and dicts."""
    decoder = msgspec.json.Decoder(float_hook=lambda text: _round(float(text), digits))
    return decoder.decode(msgspec.json.encode(value))
