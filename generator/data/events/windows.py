"""When an event falls in a unit's window, and when that window has closed.

Two times are compared as instants. If either is only a date, they are compared as calendar days,
so an event on the day of exposure counts.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from generator.data.parse.times import DAY, Clock, as_datetime, microseconds, start_of_day
from generator.data.sql import literal
from generator.definition.design import Metric
from generator.definition.schema import Data
from generator.problems import Problem, ProblemError

# A unit's first exposure, from the `wall` and `instant` of its rows.
FIRST_EXPOSURE = {
    "exposed_wall": "MIN(wall)",
    "exposed": "CASE WHEN MIN(CASE WHEN instant IS NOT NULL THEN wall END) = MIN(wall) "
    "THEN MIN(instant) END",
}
ELAPSED = f"COALESCE(instant - exposed, {start_of_day('wall')} - {start_of_day('exposed_wall')})"
_STRAY_GAP = 365 * DAY
_MOST_STRAYS = 0.01  # of the rows


@dataclass(frozen=True)
class Through:
    """How far the data is complete."""

    wall: float
    instant: float | None  # None for the end of a day, which comes at each zone's own midnight

    @property
    def day(self) -> str:
        return as_datetime(self.last_wall).date().isoformat()

    @property
    def last_wall(self) -> float:
        return self.wall - (self.instant is None)

    def reaches(self, wall: str, instant: str, span: float = 0, *, ending: bool = False) -> str:
        """SQL for whether the data covers a time plus a span. A window's `ending` is outside it."""
        by_wall = f"{wall} <= {literal((self.wall if ending else self.last_wall) - span)}"
        if self.instant is None:
            return by_wall
        return f"COALESCE({instant} <= {literal(self.instant - span)}, {by_wall})"


def through_of(data: Data, clocks: Collection[Clock]) -> Through:
    given = data.through
    if isinstance(given, datetime):
        zone = given.tzinfo or (ZoneInfo(data.time_zone) if data.time_zone else None)
        wall, instant = (microseconds(given.replace(tzinfo=each)) for each in (None, zone))
        return Through(wall, instant)
    if given:
        return Through(microseconds(datetime.combine(given, time())) + DAY, None)
    _refuse_stray_dates(clocks)
    return Through(max(c.latest_wall for c in clocks), max(c.latest_instant for c in clocks))


def in_window(metric: Metric) -> str:
    """SQL that is true of the events that count, given `elapsed` and `is_covered`."""
    begun = f"elapsed >= {literal(_length(metric.after))}"
    if metric.within:
        return f"{begun} AND elapsed < {literal(_length(metric.within))}"
    return f"{begun} AND is_covered"


def in_lookback(metric: Metric) -> str:
    return f"elapsed < 0 AND elapsed >= {literal(-_length(metric.lookback))}"


def is_closed(metric: Metric, through: Through, log: Clock) -> str:
    """SQL that is true of units whose window has ended, or has begun if it never ends."""
    day = start_of_day("exposed_wall")
    wall, instant = ("exposed_wall", "exposed") if log.has_times else (day, "CAST(NULL AS DOUBLE)")
    span = _length(metric.within or metric.after)
    return through.reaches(wall, instant, span, ending=bool(metric.within))


def refuse_parts_of_days(name: str, metric: Metric, clocks: Collection[Clock]) -> None:
    for clock in (clock for clock in clocks if not clock.has_times):
        for key in ("after", "within", "lookback"):
            if _length(getattr(metric, key)) % DAY:
                cause = f"`{key}` of '{name}' is not a whole number of days, and column "
                cause += f"'{clock.column.name}' has dates with no time of day."
                remedy = "Give whole days, or export the times."
                raise ProblemError(Problem(cause, remedy, ("metrics", name, key)))


def _length(duration: timedelta | None) -> float:
    return microseconds(duration or timedelta())


def _refuse_stray_dates(clocks: Collection[Clock]) -> None:
    """One device with a wrong clock would otherwise close every window."""
    rows = sum((clock.rows_by_day for clock in clocks), Counter[float]())
    for day, following in pairwise(sorted(rows)):
        if following - day <= _STRAY_GAP:
            continue
        if sum(rows[later] for later in rows if later > day) < _MOST_STRAYS * rows.total():
            usual, stray = (as_datetime(each).date() for each in (day, following))
            cause = f"The data stops on {usual}, but for a few rows from {stray}."
            remedy = f"Say how far it is complete, like `data.through: {usual}`."
            raise ProblemError(Problem(cause, remedy, ("data", "events")))
