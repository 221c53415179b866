"""Every number format, the same in any locale.

A `Format` is called on a value. Given the value's interval, it prints only the digits that the
evidence supports:

    rate(0.00693, (0.00474, 0.01016))        0.69%
    lift(0.456, (-0.1135, 1.3897))           +46%
    lift.unsigned(-0.043)                    4.3%
    lift.interval((-0.1135, 1.3897))         −11% to +139%
    points(-0.0082)                          −0.82 points
    value_format(metric)(1.92)               $1.92
    lift.fitted(*intervals)                  one format for a whole column
"""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from generator.model.frozen import Frozen
from generator.model.results import Interval, MetricResult

MINUS = "−"
UNAVAILABLE = "n/a"
# Not strftime's, which follow the machine's locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip

# Whatever still rounds to zero with this many further digits is floating-point dust.
_MOST_EXTRA_DIGITS = 8
_TO_MILLIONS = -6  # decimals, from which "260bn" takes the place of a run of zeros
_MAGNITUDES = ((1e12, "tn"), (1e9, "bn"), (1e6, "m"), (1e3, "k"))


class Format(Frozen, frozen=True):
    scale: float = 1
    prefix: str = ""
    suffix: str = ""  # on every number: "%"
    unit: str = ""  # a word, written once after an interval: "points"
    signed: bool = False
    money: bool = False
    decimals: int | None = None  # None: from the interval, or else from the value

    def __call__(self, value: float | None, interval: Interval | None = None) -> str:
        if value is None:
            return UNAVAILABLE
        decimals = self._decimals_for(value, interval)
        low, high = interval or (None, None)
        if (low or 0) < min(value, 0) and max(value, 0) < (high or 0) and self.signed:
            # An estimate that could have either sign earns no extra digits to show its own.
            value = value if round(value * self.scale, decimals) else 0
        if self.unit and not self.money and decimals == 0 and round(abs(value) * self.scale) == 1:
            decimals = 1  # "1.2 points", as a unit's word has no singular
        return self._with_unit(self._digits(value, decimals))

    def unsigned(self, value: float | None, interval: Interval | None = None) -> str:
        """The size alone, for a sentence that says "higher" or "lower" itself."""
        fixed = replace(self, decimals=self._decimals_for(value, interval))
        return fixed(value).lstrip("+" + MINUS)

    def interval(self, interval: Interval | None, value: float | None = None) -> str:
        """ "−11% to +139%"; with an open side, "at least −4%". `value` sets the latter's digits."""
        low, high = interval or (None, None)
        decimals = self._decimals_for(value, interval)
        ends = [self._digits(end, decimals) for end in (low, high) if end is not None]
        if not ends:
            return UNAVAILABLE if interval is None else "unbounded"
        opening = "at most " if low is None else "at least " if high is None else ""
        return opening + self._with_unit(" to ".join(ends))

    def fitted(self, *intervals: Interval | None) -> "Format":
        """With fixed decimals, so that a column lines up: those of its middling interval."""
        return _fitted(self, intervals)

    def rounded(self, value: float, interval: Interval | None = None) -> float:
        """The value as it is printed."""
        return round(value * self.scale, self._decimals_for(value, interval)) / self.scale

    @property
    def bare(self) -> "Format":
        """Without the unit's word, for where a heading gives it."""
        return replace(self, unit="")

    def _decimals_for(self, value: float | None, interval: Interval | None) -> int:
        if self.decimals is not None:
            return self.decimals
        if reach := _reach(value, interval):
            decimals = _decimals(reach * self.scale, significant=2)
        else:
            size = abs(value or next((end for end in interval or () if end), 0)) * self.scale
            decimals = max(0, _decimals(size, significant=2 if self.scale == 100 else 3))
        if self.money and decimals == 1:
            return 2
        return max(0, decimals) if self.scale == 100 else decimals

    def _digits(self, value: float, decimals: int) -> str:
        size = abs(value) * self.scale
        if self.scale == 100 and size >= 1000:
            decimals = _decimals(size, significant=3)
        # Rounding must not turn "some" into "none", nor "nearly all" into "all".
        bounded = self.scale == 100 and (value < 0 or not self.signed)
        landmarks = (0, 100) if bounded and size < 100 else (0,)
        tried = range(decimals, decimals + _MOST_EXTRA_DIGITS) if size else ()
        decimals = next((d for d in tried if round(size, d) not in landmarks), decimals)
        size = round(size, decimals)
        sign = "" if not size else MINUS if value < 0 else "+" if self.signed else ""
        digits = compact(size) if decimals <= _TO_MILLIONS else f"{size:,.{max(0, decimals)}f}"
        return f"{sign}{self.prefix}{digits}{self.suffix}"

    def _with_unit(self, text: str) -> str:
        return f"{text} {self.unit}" if self.unit else text


number = Format()
rate = Format(scale=100, suffix="%")
lift = Format(scale=100, suffix="%", signed=True)
points = Format(scale=100, unit="points", signed=True)


def unit_format(unit: str | None, *, signed: bool = False) -> Format:
    """Amounts of a currency ("$", "R$", "CHF") or of any other unit ("ms", "%")."""
    unit = unit or ""
    if len(unit) <= 3 and any(unicodedata.category(letter) == "Sc" for letter in unit):
        return Format(prefix=unit, signed=signed, money=True)
    if unit == "%":
        return Format(suffix=unit, signed=signed)
    return Format(unit=unit, signed=signed, money=bool(re.fullmatch("[A-Z]{3}", unit)))


def value_format(metric: MetricResult) -> Format:
    """For an arm's estimate of this metric."""
    return rate if metric.kind.is_rate else unit_format(metric.unit)


def difference_format(metric: MetricResult) -> Format:
    """For a difference between arms on this metric."""
    if metric.kind.is_rate:
        return points
    # "4% higher" would be read as a lift.
    return unit_format(points.unit if metric.unit == "%" else metric.unit, signed=True)


def count(value: float | None) -> str:
    """12,040"""
    return Format(decimals=0)(None if value is None else round(value))


def counted(value: float, singular: str, plural: str | None = None) -> str:
    """1 arm; 14 arms"""
    return f"{count(value)} {singular if value == 1 else plural or singular + 's'}"


def of_units(value: float, units: str, *, more: bool = False) -> str:
    """12 users; 1 of the users; 1 more of the users. An author names units only in the plural."""
    return f"{count(value)} {'more ' * more}{'of the ' * (round(value) == 1)}{units}"


def rounded(value: float) -> str:
    """A size to three figures: 10,300; 4.25 million."""
    value = round(value, min(0, _decimals(value, significant=3)))
    for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if abs(value) >= size:
            return f"{exact(value / size)} {word}"
    return count(value)


def about(value: float) -> str:
    """about 10,300"""
    return f"about {rounded(value)}"


def compact(value: float) -> str:
    """A size in few letters: 500, 20k, 1.5m."""
    size, letters = next((each for each in _MAGNITUDES if abs(value) >= each[0]), (1, ""))
    return exact(value / size) + letters


def exact(value: float) -> str:
    """A number that someone chose, with no digit added or lost: 2, 0.5, 1,200."""
    decimals = max(0, _decimals(value, significant=12))
    text = f"{value + 0.0:,.{decimals}f}".replace("-", MINUS)
    return text.rstrip("0").rstrip(".") if decimals else text


def percent(fraction: float) -> str:
    """A setting, such as a level or a threshold: 95%, 2.5%."""
    return f"{exact(fraction * 100)}%"


def probability(value: float | None) -> str:
    """93%, 99.4%, > 99.9%: never 0% or 100%, since nothing here is certain."""
    if value is None:
        return UNAVAILABLE
    if not 0.001 <= value <= 0.999:
        return "< 0.1%" if value < 0.5 else "> 99.9%"
    return f"{value:.0%}" if 0.01 <= value <= 0.99 else f"{value:.1%}"


def chance(value: float) -> str:
    """A probability within a sentence: 93%, more than 99.9%."""
    return probability(value).replace("<", "less than").replace(">", "more than")


def p_value(value: float | None, alpha: float = 0.05) -> str:
    """0.19, 0.074, 0.0016, < 0.001, > 0.99; with more digits where two would land on alpha."""
    if value is None:
        return UNAVAILABLE
    if not 0.001 <= value <= 0.99:
        return "< 0.001" if value < 0.5 else "> 0.99"
    least = _decimals(value, significant=2)
    decimals = next((d for d in range(least, least + 4) if round(value, d) != alpha), least)
    return f"{value:.{decimals}f}"


def p_equals(value: float | None, alpha: float = 0.05) -> str:
    """p = 0.0016; p < 0.001"""
    text = p_value(value, alpha)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def date(day: datetime.date | str, *, short: bool = False, year: bool = True) -> str:
    """4 March 2026, or 4 Mar 2026, from a date or its ISO form."""
    day = datetime.date.fromisoformat(day[:10]) if isinstance(day, str) else day
    text = f"{day.day} {MONTHS[day.month - 1][: 3 if short else None]}"
    return f"{text} {day.year}" if year else text


def days_spanned(first: str, last: str) -> int:
    """From one ISO date to another, counting both."""
    start, end = (datetime.date.fromisoformat(day[:10]) for day in (first, last))
    return (end - start).days + 1


def moment(at: str | float) -> str:
    """4 March; or, where the data counts time from the start, time 3.5."""
    return date(at, year=False) if isinstance(at, str) else f"time {exact(round(at, 2))}"


def joined(words: Iterable[str], conjunction: str = "and") -> str:
    """A, B and C"""
    items = list(words)
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


@lru_cache(maxsize=256)  # each arm's scorecard asks the same of every metric
def _fitted(plain: Format, intervals: tuple[Interval | None, ...]) -> Format:
    found = sorted(plain._decimals_for(None, each) for each in intervals if _reach(None, each))
    return replace(plain, decimals=found[len(found) // 2]) if found else plain


def _decimals(value: float, significant: int) -> int:
    """The decimal places that show this many figures; negative for tens, hundreds and so on."""
    if not value:
        return 0
    return significant - 1 - math.floor(math.log10(abs(float(f"{value:.{significant}g}"))))


def _reach(value: float | None, interval: Interval | None) -> float:
    """How far an interval extends from its centre; 0 where that is not known."""
    low, high = interval or (None, None)
    if low is not None and high is not None:
        return (high - low) / 2
    end = high if low is None else low
    return abs(end - value) if end is not None and value is not None else 0
