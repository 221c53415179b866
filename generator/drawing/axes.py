"""Scales from data to pixels, and round ticks whose labels fit."""

import datetime
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from generator.drawing.canvas import SMALL, Canvas
from generator.drawing.text import text_width
from generator.text import numbers
from generator.text.numbers import Format

Tick = tuple[float, str]
# The sets of ticks that an axis from low to high could have, from the finest to the coarsest.
Ticker = Callable[[float, float], Iterator[list[Tick]]]

_DUST = 1e-30
_MOST_TICKS = 9
_LEAST_GAP_ACROSS = 14  # between labels
_LEAST_STEP_ACROSS = 40
_LEAST_STEP_UP = 28


class Scale(NamedTuple):
    low: float
    high: float
    start: float  # the pixel at `low`
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def clamped(self, value: float) -> float:
        return self(min(max(value, self.low), self.high))

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high


def extent(values: Iterable[float | None], margin: float = 0.04) -> tuple[float, float]:
    """A range around the values, which is never empty and stays positive if they are."""
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    room = (high - low) * margin
    if high - low <= max(abs(high) * 1e-13, _DUST):
        room = abs(high) / 10 if abs(high) > _DUST else 0.01
    return (max(0, low - room) if low > 0 else low - room), high + room


def round_step(least: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that is no less than this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(multiple * power for multiple in (1, 2, 5, 10) if multiple * power >= least)


def round_ticks(number: Format) -> Ticker:
    """Ticks at 1, 2 or 5 times a power of ten."""

    def ticker(low: float, high: float) -> Iterator[list[Tick]]:
        for power in itertools.count(math.floor(math.log10((high - low) / _MOST_TICKS))):
            for step in (multiple * 10.0**power for multiple in (1, 2, 5)):
                counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
                values = [count * step for count in counts]
                if len(values) <= _MOST_TICKS:
                    yield list(zip(values, _labels(values, power, number), strict=True))

    return ticker


def date_ticks(low: float, high: float) -> Iterator[list[Tick]]:
    """For days as ordinals: every few days, then the first of a month or year."""
    first, last = math.ceil(low), math.floor(high)
    for days in (1, 2, 3, 7, 14):
        if (last - first) // days < _MOST_TICKS:
            dates = map(datetime.date.fromordinal, range(first, last + 1, days))
            yield [(day.toordinal(), numbers.date(day, short=True, year=False)) for day in dates]
    years = range(datetime.date.fromordinal(first).year, datetime.date.fromordinal(last).year + 1)
    starts = (datetime.date(year, month, 1) for year in years for month in range(1, 13))
    months = [day for day in starts if first <= day.toordinal() <= last]
    for step in itertools.chain((1, 2, 3, 6), (12 * 2**power for power in itertools.count())):
        chosen = [day for day in months if (day.year * 12 + day.month - 1) % step == 0]
        yield [(day.toordinal(), _month(day, step, day == chosen[0])) for day in chosen]


def time_position(at: str | float) -> float:
    """Where an ISO date, or a time since the start, lies on an axis."""
    return datetime.date.fromisoformat(at[:10]).toordinal() if isinstance(at, str) else at


def ticks_across(canvas: Canvas, scale: Scale, ticker: Ticker) -> list[Tick]:
    """The finest ticks whose labels stand apart on a horizontal axis."""

    def stand_apart(ticks: list[Tick]) -> bool:
        edge = previous = -math.inf
        for value, label in ticks:
            x, width = scale(value), text_width(label, SMALL)
            left = min(max(x - width / 2, canvas.left), canvas.right - width)
            if left - edge < _LEAST_GAP_ACROSS or x - previous < _LEAST_STEP_ACROSS:
                return False
            edge, previous = left + width, x
        return True

    return next(filter(stand_apart, ticker(scale.low, scale.high)))


def ticks_up(scale: Scale, ticker: Ticker) -> list[Tick]:
    return next(
        ticks
        for ticks in ticker(scale.low, scale.high)
        if len(ticks) < 2 or scale(ticks[0][0]) - scale(ticks[1][0]) >= _LEAST_STEP_UP
    )


def label_axis(canvas: Canvas, scale: Scale, ticks: list[Tick], title: str = "") -> None:
    """Writes a horizontal axis's labels at the canvas's `y`, and moves below them."""
    muted = canvas.palette.muted
    for value, label in ticks:
        canvas.text(label, scale(value), canvas.y + 14, SMALL, muted, "middle")
    canvas.y += 19
    for line in canvas.fit(title, SMALL, canvas.width):
        canvas.text(line, (scale.start + scale.end) / 2, canvas.y + 12, SMALL, muted, "middle")
        canvas.y += 17


def _labels(values: list[float], power: int, number: Format) -> list[str]:
    power += round(math.log10(number.scale))
    largest = max(map(abs, values), default=0) * number.scale
    if number.scale == 1 and 10_000 <= largest < 10.0 ** (power + 3):
        signs = (numbers.MINUS if v < 0 else "+" if v and number.signed else "" for v in values)
        return [
            f"{sign}{number.prefix}{numbers.compact(abs(value))}{number.suffix}"
            for sign, value in zip(signs, values, strict=True)
        ]
    decimals = 2 if number.money and power == -1 else max(0, -power)
    fixed = replace(number, decimals=decimals, unit="")
    return ["0" if not value and number.signed else fixed(value) for value in values]


def _month(day: datetime.date, step: int, first: bool) -> str:
    if step >= 12:
        return str(day.year)
    name = numbers.MONTHS[day.month - 1][:3]
    return f"{name} {day.year}" if first or day.month == 1 else name
