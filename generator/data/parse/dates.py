"""Dates as people write them. A column's distinct texts are read together, in one order."""

import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from itertools import pairwise

from generator.data.parse.numbers import NO_NUMBER, likely_value
from generator.notation import POINT, is_number
from generator.problems import Problem, ProblemError

Moment = datetime | float  # on the calendar, or time elapsed

NO_DATE_REMEDY = (
    "Write dates year first, like 2026-03-04, or give their form in `data.date_format`."
)
_TIME = "[T ,]+[0-9]{1,2}:[0-9]{2}.*$"
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?[.\d]*\s*([ap]m)?", re.IGNORECASE)
_CLEAR = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(
        f"{weekday}{order}"
        for weekday in ("", "%a, ", "%A, ")
        for month in ("%b", "%B")
        for order in (f"%d {month} %Y", f"{month} %d, %Y", f"{month} %d %Y")
    ),
    "%d-%b-%y",
    "%d-%b-%Y",
    "%Y-%m",
    "%b %Y",
    "%B %Y",
)
_DAY_FIRST = tuple(f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%y", "%Y"))
_MONTH_FIRST = tuple(f"%m{mark}%d{mark}{year}" for mark in "/-" for year in ("%y", "%Y"))
DATE_LIKE = r"(\d+[-/.]\w{1,3}[-/.]\d+|[\w, ]{0,12}\b[A-Z][a-z]{2,8}\b.{1,6}20\d\d)([T ,].*)?"
_COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
# Ways to count dates: the day counted from, and the steps in a day. Spreadsheets, then Unix.
_COUNTS = (
    (datetime(1899, 12, 30), 1),
    (datetime(1970, 1, 1), 86_400),
    (datetime(1970, 1, 1), 86_400_000),
)


def looks_like_date(text: str) -> bool:
    return re.fullmatch(DATE_LIKE, text) is not None and not is_number(text)


def day_of(text: str) -> str:
    """SQL for a date's text without its time of day."""
    return f"""CASE WHEN {text} LIKE '____-__-__%' THEN SUBSTRING({text}, 1, 10)
        ELSE TRIM(REGEXP_REPLACE({text}, '{_TIME}', '')) END"""


def iso_text(text: str) -> str:
    """DuckDB's SQL for a time without the space that Ruby and git put before its offset."""
    return f"replace(replace({text}, ' -', '-'), ' +', '+')"


def lacks_year(text: str) -> bool:
    """Whether a text is a day and a month alone, like 'Mon, Mar 2' or '2/3'."""
    day = re.sub(_TIME, "", text.strip())
    dated = _with_year(day, 2000)
    return dated != day and bool(_parse({dated}, (*_DAY_FIRST, *_MONTH_FIRST, *_CLEAR)))


def read_dates(
    texts: Iterable[str], column: str, date_format: str | None, year: int | None = None
) -> dict[str, Moment]:
    """The moment that each readable text stands for. `year` serves where dates have none."""
    texts = sorted(text for text in texts if text.strip().lower() not in NO_NUMBER)
    days = {text: re.sub(_TIME, "", text.strip()) for text in texts}
    days = {text: day for text, day in days.items() if re.search(r"\d", day)}
    if not date_format and not all(_COMPACT.fullmatch(day) for day in days.values()):
        numbers = {text: n for text in texts if (n := _elapsed(text)) is not None}
        if len(numbers) * 2 > len(days):
            return _numbered(numbers)
    written = dict(days)
    if date_format and not re.search("%[YyGcx]", own := _strptime_format(date_format)):
        date_format = f"{own} %Y"
        days = {text: f"{day} {year or ''}" for text, day in days.items()}
    elif year:
        days = {text: _with_year(day, year) for text, day in days.items()}
    read = _parse(set(days.values()), day_formats(set(days.values()), column, date_format))
    if days != written:
        given = set(days.values()) - set(written.values())
        read |= _across_new_year({day: read[day] for day in given & read.keys()})
    return {text: read[day] + _time(text) for text, day in days.items() if day in read}


def day_formats(days: set[str], column: str, date_format: str | None) -> tuple[str, ...]:
    """The strptime formats to try. One day past the 12th settles the order for all."""
    if date_format:
        return (_strptime_format(date_format), "%Y-%m-%d")
    if all(_COMPACT.fullmatch(day) for day in days):
        return ("%Y%m%d",)
    numeric = {day for day in days if re.match(r"\d\d?[-/.]\d", day)}
    day_first, month_first = _parse(numeric, _DAY_FIRST), _parse(numeric, _MONTH_FIRST)
    differing = sorted(day for day in month_first if day_first.get(day) != month_first[day])
    if len(day_first) == len(month_first) and differing:
        cause = f"'{differing[0]}' in column '{column}' could have the day or the month first."
        remedy = "Say which order: set `data.date_format` to DD/MM/YYYY or to MM/DD/YYYY."
        raise ProblemError(Problem(cause, remedy, ("data", "date")))
    return (*(_MONTH_FIRST if len(month_first) > len(day_first) else _DAY_FIRST), *_CLEAR)


def midnight(moment: Moment) -> Moment:
    return datetime.combine(moment, time()) if isinstance(moment, datetime) else moment


def shown(moment: Moment) -> str | float:
    return moment.date().isoformat() if isinstance(moment, datetime) else moment


def _with_year(day: str, year: int) -> str:
    if numeric := re.fullmatch(r"(\d\d?([-/.])\d\d?)\.?", day):
        return f"{numeric[1]}{numeric[2]}{year}"
    worded = re.fullmatch(r"(?:[A-Za-z]+,? )?([A-Za-z]+[- ]\d\d?|\d\d?[- ][A-Za-z]+)", day)
    return f"{worded[1].replace('-', ' ')} {year}" if worded else day


def _across_new_year(read: dict[str, datetime]) -> dict[str, datetime]:
    """Moves January after December: a gap of over half a year is where the dates begin."""
    gaps = pairwise(sorted(read.values()))
    start = next((later for day, later in gaps if (later - day).days > 182), datetime.min)
    return {
        text: day.replace(year=day.year + 1)
        if day < start and (day.month, day.day) != (2, 29)
        else day
        for text, day in read.items()
    }


def _numbered(numbers: dict[str, float]) -> dict[str, Moment]:
    """Dates, if all the numbers fall in this century by one way of counting; else elapsed time."""
    for origin, steps in _COUNTS:
        first, last = ((datetime(year, 1, 1) - origin).days * steps for year in (2000, 2100))
        if all(first <= number < last for number in numbers.values()):
            return {text: origin + timedelta(number / steps) for text, number in numbers.items()}
    return dict(numbers)


def _strptime_format(date_format: str) -> str:
    if "%" not in date_format:
        codes = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "m": "%m"}
        codes |= {"dd": "%d", "d": "%d"}
        day = re.sub(r"[t ,]+h+:.*", "", date_format.lower())
        date_format = re.sub("y+|m+|d+", lambda code: codes.get(code[0], code[0]), day)
    return re.sub(r"[T ,]+%[HI].*", "", date_format)


def _parse(days: set[str], formats: tuple[str, ...]) -> dict[str, datetime]:
    read = {}
    for day in days:
        for pattern in formats:
            try:
                read[day] = datetime.strptime(day, pattern).replace(tzinfo=None)
                break
            except (ValueError, re.error):
                continue
    return read


def _time(text: str) -> timedelta:
    if not (clock := _CLOCK.search(text)):
        return timedelta()
    hours = int(clock[1])
    if clock[4]:
        hours = hours % 12 + 12 * (clock[4].lower() == "pm")
    return timedelta(hours=min(hours, 23), minutes=int(clock[2]), seconds=int(clock[3] or 0))


def _elapsed(text: str) -> float | None:
    text = re.sub(r"(?i)^\s*(day|week)\s*", "", text)
    may_be_thousands = "," in text and POINT.reads(text)
    value = None if may_be_thousands or re.search(r"[^-+\d.,eE\s]", text) else likely_value(text)
    return value if value is not None and abs(value) < 1e15 else None
