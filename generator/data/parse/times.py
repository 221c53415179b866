"""A column of times, in SQL: each as the clock on the wall showed it, and as an instant.

Python reads the distinct days and zones, and SQL the times of day, of which there are too many.
Times are microseconds since 1970, which a float holds exactly.
"""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from generator.data.parse.dates import NO_DATE_REMEDY, day_of, read_dates
from generator.data.parse.numbers import NO_NUMBER
from generator.data.source import Column, Record, Source
from generator.data.sql import among, indicator, literal, select, trimmed, values
from generator.definition.schema import Data
from generator.model.limits import MAX_DISTINCT
from generator.problems import Problem, ProblemError

_EPOCH = datetime(1970, 1, 1)
SECOND = 1e6
DAY = 86_400 * SECOND
_HALF_DAY = DAY / 2
_CENTURY = (946_684_800, 4_102_444_800)  # 2000 and 2100, in Unix seconds
_SPREADSHEET_EPOCH = 25_569  # the serial number of 1970-01-01
# In place of a zone, these mark times written as numbers. A Unix time is in UTC, while a
# spreadsheet's serial number is what the clock on the wall showed.
_COUNTED = _UNIX, _SERIAL = "#unix", "#serial"
_HOURS_BEHIND = {"edt": 4, "est": 5, "cdt": 5, "cst": 6, "mdt": 6, "mst": 7, "pdt": 7, "pst": 8}
_ZONE = re.compile(
    rf"(?P<half>[ap])?(?(half)\.?m\.?)\s*(?P<name>z|utc|gmt|{'|'.join(_HOURS_BEHIND)})?\s*"
    r"((?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(\s*[\[(a-z].*)?)?"
)
_ISO = r"[12]\d{3}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d{1,6})?)?"
_ZONE_START = "[-+ Z]"


def microseconds(value: datetime | timedelta) -> float:
    """A time with no offset is taken as UTC."""
    if isinstance(value, datetime):
        value = value.replace(tzinfo=value.tzinfo or UTC) - _EPOCH.replace(tzinfo=UTC)
    return float(value // timedelta(microseconds=1))


def as_datetime(time: float) -> datetime:
    return _EPOCH + timedelta(microseconds=time)


def start_of_day(time: str) -> str:
    return f"(FLOOR({time} / {literal(DAY)}) * {literal(DAY)})"


def day_text(column: Column) -> str:
    """SQL for a time's day: as written, or as Unix seconds where the time is a number."""
    return _day_text(column.text, _counted(_number(column)))


@dataclass(frozen=True)
class Clock:
    column: Column
    iso_suffix: int | None  # if every time is in ISO 8601's form, the length of its zone
    days: list[tuple[str, str, int, float, float]]  # day, zone, is after noon, origin, offset
    has_times: bool  # if all are midnight, they are dates
    unreadable: frozenset[str]  # days and zones, with a tab between
    row_count: int
    rows_by_day: Counter[float]
    latest_wall: float
    latest_instant: float
    has_zones: bool  # some time has one, as written or from the definition
    lacks_zones: bool  # some time has none

    def timed(self, relation: str) -> str:
        """The relation with `wall` and `instant`. A date with no time has no instant."""
        names = ("known_day", "known_zone", "known_late", "origin", "ahead")
        match = " AND ".join(f"known_{key} = written_{key}" for key in ("day", "zone", "late"))
        has_numbers = any(zone in _COUNTED for _, zone, *_ in self.days)
        wall = "origin + COALESCE(time_of_day, 0)"
        instant = "origin + time_of_day - ahead" if self.has_times else "CAST(NULL AS DOUBLE)"
        pieces = _pieces(self.column, relation, self.iso_suffix, has_numbers)
        return f"""(SELECT pieces.*, {wall} AS wall, {instant} AS instant FROM {pieces}
            LEFT JOIN {values("days", names, self.days)} ON {match}) AS timed"""

    @property
    def is_unreadable(self) -> str:
        """SQL that is true of a row of `timed` whose cell is neither a time nor blank."""
        return among("written_day || CHR(9) || written_zone", self.unreadable)


def read_clock(source: Source, column: Column, data: Data) -> Clock:
    """Takes a pass over every row, filtered or not, and a second if their form changes."""
    iso_suffix = _iso_suffix(source, column)
    found = _half_days(source, column, iso_suffix)
    if any(row["misfit"] and (row["day"] or "").lower() not in NO_NUMBER for row in found):
        iso_suffix, found = None, _half_days(source, column, None)
    row_count, is_whole = sum(row["row_count"] for row in found), len(found) < MAX_DISTINCT
    found = [row for row in found if (row["day"] or "").lower() not in NO_NUMBER]
    written = {row["day"] for row in found if row["zone"] not in _COUNTED}
    dates = read_dates(written, column.name, data.date_format, data.year) if written else {}
    days, unreadable, by_day, walls, instants = [], set(), Counter[float](), [], []
    offsets: set[float | None] = set()
    for row in found:
        is_counted = row["zone"] in _COUNTED
        date = as_datetime(float(row["day"]) * SECOND) if is_counted else dates.get(row["day"])
        zone = _ZONE.fullmatch("" if is_counted else row["zone"].strip().lower())
        if not (isinstance(date, datetime) and zone):
            unreadable.add(f"{row['day']}\t{row['zone']}")
            continue
        origin = microseconds(date) + _twelve_hour_shift(zone, row["late"])
        ahead = 0.0 if row["zone"] == _UNIX else _offset(zone)
        if ahead is None and data.time_zone:
            is_late = zone["half"] == "p" if zone["half"] else row["late"]
            ahead = _local_offset(date, is_late, data.time_zone)
        if row["latest"] is not None:
            offsets.add(ahead)
        ahead = ahead or 0.0
        days.append((row["day"], row["zone"], row["late"], origin, ahead))
        by_day[microseconds(date)] += row["row_count"]
        walls.append(origin + (row["latest"] or 0))
        instants.append(walls[-1] - ahead)
    if not row_count:
        raise ProblemError(Problem("There are no rows.", "Check the export.", ("data",)))
    if not days or not is_whole:
        raise ProblemError(_no_times(column, min(unreadable, default="")))
    has_times = any(wall % DAY for wall in walls)
    latest = max(instants if has_times else walls)
    return Clock(
        column,
        iso_suffix,
        days,
        has_times,
        frozenset(unreadable),
        row_count,
        by_day,
        max(walls),
        latest,
        has_zones=has_times and bool(offsets - {None}),
        lacks_zones=has_times and None in offsets,
    )


def _iso_suffix(source: Source, column: Column) -> int | None:
    """The length of each zone, if the first times are all in a form that DuckDB reads quickly."""
    texts = source.head([column])[column] if source.session else []
    found = [re.fullmatch(f"{_ISO}({_ZONE_START}.*|)", text) for text in texts]
    lengths = {len(each[1]) if each else None for each in found}
    return lengths.pop() if len(lengths) == 1 else None


def _half_days(source: Source, column: Column, iso_suffix: int | None) -> list[Record]:
    """The rows in each half of a day and zone, and whether any of them `misfit` the ISO form."""
    pieces = _pieces(column, f"(SELECT {column.sql} FROM {source.relation}) AS cells", iso_suffix)
    misfit = "FALSE"
    if iso_suffix is not None:
        form = _ISO + (f"{_ZONE_START}.{{{iso_suffix - 1}}}" if iso_suffix else "")
        misfit = f"NOT (REGEXP_FULL_MATCH(time_text, '{form}') AND time_of_day IS NOT NULL)"
    return list(
        source.fetch(f"""SELECT written_day AS day, written_zone AS zone, written_late AS late,
            COUNT(*) AS row_count, MAX(time_of_day) AS latest, MAX({indicator(misfit)}) AS misfit
            FROM {pieces} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3 LIMIT {MAX_DISTINCT}""")
    )


def time_fault(zone: str) -> tuple[str, str]:
    """What is wrong with a time that could not be read, and the remedy."""
    if not _ZONE.fullmatch(zone.strip().lower()):
        return "has an unknown time zone", "Write the zone as an offset, like +01:00."
    return "is not a date", NO_DATE_REMEDY


def _no_times(column: Column, example: str) -> Problem:
    if not example:
        cause, remedy = f"Column '{column.name}' has no dates.", "Check the export."
    else:
        fault, remedy = time_fault(example.partition("\t")[2])
        shown = example.replace("\t", " ").strip()[:60]
        cause = f"Column '{column.name}' has '{shown}', which {fault}. Events need calendar dates."
    return Problem(cause, remedy, ("data", "date"))


def _twelve_hour_shift(zone: re.Match[str], is_late: bool) -> float:
    if zone["half"] == "a" and is_late:
        return -_HALF_DAY
    return _HALF_DAY if zone["half"] == "p" and not is_late else 0.0


def _local_offset(day: datetime, is_late: bool, zone: str) -> float:
    """The offset in the middle of that half of the day. Clocks change in the small hours."""
    middle = day.replace(hour=18 if is_late else 6, tzinfo=ZoneInfo(zone))
    return microseconds(middle.utcoffset() or timedelta())


def _offset(zone: re.Match[str]) -> float | None:
    """None where no zone is written. Zones have names only as RFC 5322 gives them."""
    if not (zone["name"] or zone["sign"]):
        return None
    minutes = 60 * int(zone["hours"] or 0) + int(zone["minutes"] or 0)
    minutes = -minutes if zone["sign"] == "-" else minutes
    return (minutes - 60 * _HOURS_BEHIND.get(zone["name"], 0)) * 60 * SECOND


def _pieces(column: Column, relation: str, iso_suffix: int | None, has_numbers: bool = True) -> str:
    """The relation, with each time split into its day, its time of day and what follows that."""
    steps = _any_form(column, has_numbers) if iso_suffix is None else _iso_form(column, iso_suffix)
    for step in (*steps, {"written_late": indicator(f"time_of_day >= {literal(_HALF_DAY)}")}):
        relation = f"({select(step, relation).replace('SELECT', 'SELECT *,', 1)}) AS pieces"
    return relation


def _iso_form(column: Column, suffix: int) -> list[dict[str, str]]:
    local = f"LEFT(time_text, {-suffix})" if suffix else "time_text"
    return [
        {"time_text": column.text},
        {"stamp": f"CAST(EPOCH_US(TRY_CAST({local} AS TIMESTAMP)) AS DOUBLE)"},
        {
            "written_day": "SUBSTRING(time_text, 1, 10)",
            "written_zone": f"RIGHT(time_text, {suffix})" if suffix else "''",
            "time_of_day": f"stamp - {start_of_day('stamp')}",
        },
    ]


def _any_form(column: Column, has_numbers: bool) -> list[dict[str, str]]:
    def number(text: str) -> str:
        return f"TRY_CAST({text} AS DOUBLE)"

    hours = number("REPLACE(REPLACE(SUBSTRING(time_text, colon - 2, 2), 'T', ''), ',', '')")
    minutes = number("SUBSTRING(time_text, colon + 1, 2)")
    digits = "SUBSTRING(time_tail, 2, GREATEST(LENGTH(time_tail) - LENGTH(zone_text) - 1, 0))"
    seconds = number(f"REPLACE({digits}, ',', '.')")
    clock = f"ROUND(({hours} * 3600 + {minutes} * 60 + COALESCE({seconds}, 0)) * {literal(SECOND)})"
    counted = _counted("time_number") if has_numbers else "CAST(NULL AS DOUBLE)"
    return [
        {"time_text": trimmed(column.text), "time_number": _number(column)},
        {"colon": "STRPOS(time_text, ':')", "counted": counted},
        {"time_tail": "CASE WHEN colon > 2 THEN SUBSTRING(time_text, colon + 3) ELSE '' END"},
        {"zone_text": "REGEXP_REPLACE(time_tail, '^[0-9:.,]+', '')"},
        {
            "written_day": _day_text("time_text", "counted"),
            "written_zone": f"""CASE WHEN counted IS NULL THEN zone_text
                WHEN time_number < {_CENTURY[0]} THEN '{_SERIAL}' ELSE '{_UNIX}' END""",
            "time_of_day": f"""CASE WHEN colon > 2 THEN {clock}
                ELSE counted - {start_of_day("counted")} END""",
        },
    ]


def _number(column: Column) -> str:
    if column.kind in ("integer", "float"):
        return f"CAST({column.sql} AS DOUBLE)"
    if column.kind != "text":
        return "CAST(NULL AS DOUBLE)"
    number = f"TRY_CAST(REPLACE({column.sql}, ',', '.') AS DOUBLE)"
    return f"CASE WHEN {column.sql} NOT LIKE '%-%' THEN {number} END"


def _counted(number: str) -> str:
    """SQL for a time in this century: Unix seconds down to nanoseconds, or a spreadsheet's days."""
    first, last = (seconds / 86_400 + _SPREADSHEET_EPOCH for seconds in _CENTURY)
    days = f"ROUND(({number} - {_SPREADSHEET_EPOCH}) * {literal(DAY / 1000)}) * 1000"
    cases = [f"WHEN {number} BETWEEN {literal(first)} AND {literal(last)} THEN {days}"]
    for steps in (1.0, 1e3, 1e6, 1e9):
        first, last = (seconds * steps for seconds in _CENTURY)
        scaled = f"ROUND({number} * {literal(SECOND / steps)})"
        cases.append(f"WHEN {number} BETWEEN {literal(first)} AND {literal(last)} THEN {scaled}")
    return f"CASE WHEN {number} IS NULL THEN NULL {' '.join(cases)} END"


def _day_text(text: str, counted: str) -> str:
    seconds = f"CAST({start_of_day(counted)} / {literal(SECOND)} AS BIGINT)"
    return f"CASE WHEN {counted} IS NULL THEN {day_of(text)} ELSE CAST({seconds} AS VARCHAR) END"
