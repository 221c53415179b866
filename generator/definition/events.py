"""The schema of an event log, and of the lengths and moments that windows are measured by."""

import re
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from generator.definition.scalars import Many, Schema, Text, as_date
from generator.model.limits import MAX_WINDOW_DAYS
from generator.names import find, nearest

if TYPE_CHECKING:
    from generator.definition.design import Metric

_DURATION = re.compile(r"(?i)\s*(\d{1,9}(?:\.\d+)?)[\s-]*([a-z]+)\s*")
_UNITS = {
    spelling: timedelta(**{f"{unit}s": 1})
    for unit, short in (
        ("week", "w wk wks"), ("day", "d"), ("hour", "h hr hrs"), ("minute", "min mins"),
        ("second", "s sec secs"),
    )
    for spelling in (unit, f"{unit}s", *short.split())
}  # fmt: skip


def _duration(value: Any) -> Any:
    if isinstance(value, timedelta):
        length = value.total_seconds()
    elif (found := _DURATION.fullmatch(str(value))) and found[2].lower() in _UNITS:
        length = float(found[1]) * _UNITS[found[2].lower()].total_seconds()
    elif str(value).strip() == "0":
        length = 0
    else:
        remedy = "Give a number of minutes, hours, days or weeks, like 7 days."
        raise ValueError(f"'{value}' is not a fixed length of time.", remedy)
    if not 0 <= length <= timedelta(MAX_WINDOW_DAYS).total_seconds():
        raise ValueError(f"'{value}' is out of range.", f"Give 0 to {MAX_WINDOW_DAYS:,} days.")
    return timedelta(seconds=length)


def _moment(value: Any) -> date:
    if isinstance(value, date):
        return value
    if ":" not in (text := str(value)):
        day: date = as_date(text)
        return day
    try:
        return datetime.fromisoformat(re.sub(r" ?UTC$", "Z", text.strip()))
    except ValueError:
        remedy = "Write it like 2026-03-04, 2026-03-04 18:00 or 2026-03-04 18:00+01:00."
        raise ValueError(f"'{value}' is not a clear time.", remedy) from None


def _zone_name(text: str) -> str:
    from zoneinfo import available_timezones

    names = sorted(available_timezones())
    if not (name := find(text, names)):
        like = nearest(text, names) or "UTC or Europe/London"
        raise ValueError(f"'{text}' is not a time zone.", f"Give its IANA name, like {like}.")
    return name


TimeZone = Annotated[Text, AfterValidator(_zone_name)]
Duration = Annotated[timedelta, BeforeValidator(_duration)]
DayOrTime = Annotated[date | datetime, BeforeValidator(_moment, json_schema_input_type=str)]


def awaits_windows(metric: "Metric") -> bool:
    """Whether units lack a value of the metric just while their window is open."""
    return bool(metric.within) and not metric.of and metric.per_unit == "sum"


def window_in_seconds(metric: "Metric") -> tuple[float, float | None] | None:
    """When a metric's events start and stop counting, from a unit's exposure."""
    if not (metric.within or metric.after):
        return None
    end = metric.within.total_seconds() if metric.within else None
    return (metric.after or timedelta()).total_seconds(), end


class EventLog(Schema):
    """Rows that each say what a unit did, and when."""

    path: Text | None = None
    sheet: Text | None = None
    table: Text | None = None  # in the database
    query: Text | None = None
    date: Text
    unit_id: Text | None = None  # `data.unit_id` by default
    keep: dict[Text, Many[Text]] = {}
    where: Text | None = None
    duplicates: Literal["drop", "keep"] | None = None
    date_format: Text | None = None  # these four are `data`'s by default
    time_zone: TimeZone | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Text | None = None
