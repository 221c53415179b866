"""Notices tables whose times cannot be set side by side as they stand."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import pairwise
from math import sqrt
from statistics import median

from generator.data.parse.times import DAY, Clock, as_datetime, microseconds
from generator.data.source import Source
from generator.data.sql import any_of, literal
from generator.definition.design import Metric
from generator.problems import Problem, ProblemError

_HALF_HOUR = DAY / 48
_FARTHEST_ZONE = 28 * _HALF_HOUR  # from UTC
_CLOCK_DRIFT = _HALF_HOUR / 6  # an event may be stamped a little before the exposure that led to it
_CLEAR_SURGE = 3.5  # standard errors
_STRAY_SURGE = 0.05  # of that at exposure
_BUSY_DAY = 10  # rows; a quieter log may well have days with none
_LEAST_DAYS = 3  # to tell how busy it is
_LEAST_GAP = 3 * DAY  # from the start of its last day, so that two whole days are empty


def unstated_zones(
    exposures: Clock, log: Clock, name: str, metrics: Iterable[Metric], source: Source, events: str
) -> Iterator[Problem]:
    """Beside times with a zone, those with none could be local or in UTC, which is hours apart.

    `events` is a relation with the time `elapsed` from exposure to each event, taking them as UTC.
    """
    clocks = {("data",): exposures, ("data", "events", name): log}
    zoned = next((clock for clock in clocks.values() if clock.has_zones), None)
    unzoned = {key: clock for key, clock in clocks.items() if clock.lacks_zones}
    if not (zoned and unzoned and exposures.has_times and log.has_times):
        return
    if _could_move_events(source, events, metrics):
        for key, clock in unzoned.items():
            others = "others have" if clock is zoned else "the other table's have"
            cause = f"Column '{clock.column.name}' has times with no zone, and {others} one. "
            cause += "If they are local times, events would be counted in the wrong windows."
            remedy = f"Give their zone in `{'.'.join(key)}.time_zone`, such as UTC or "
            yield Problem(cause, f"{remedy}America/Chicago.", (*key, "date"))


def _could_move_events(source: Source, events: str, metrics: Iterable[Metric]) -> bool:
    """Whether a zone could carry an event over a window's edge, and the events allow for one."""
    lengths = [edge for m in metrics for edge in (m.after, m.within, m.lookback and -m.lookback)]
    edges = sorted({microseconds(length or timedelta()) for length in lengths} | {0.0})
    near = any_of(f"ABS(elapsed - {literal(edge)}) <= {literal(_FARTHEST_ZONE)}" for edge in edges)
    slot = f"FLOOR((elapsed + {literal(_CLOCK_DRIFT)}) / {literal(_HALF_HOUR)})"
    found = source.fetch(
        f"SELECT {slot} AS slot, COUNT(*) AS n FROM {events} WHERE {near} GROUP BY 1"
    )
    counts = Counter({int(row["slot"]): row["n"] for row in found})
    return bool(counts) and not _surge_at_exposure_alone(counts)


def _surge_at_exposure_alone(by_half_hour: Counter[int]) -> bool:
    """Many events follow exposure at once. With a clock in another zone, they would surge there."""
    reach, surges = int(_FARTHEST_ZONE / _HALF_HOUR), {}
    for slot in range(1 - reach, reach):
        before, now = by_half_hour[slot - 1], by_half_hour[slot]
        if now - before > _CLEAR_SURGE * sqrt(now + before):
            surges[slot] = now - before
    own = surges.pop(0, 0)
    return own > 0 and max(surges.values(), default=0) < _STRAY_SURGE * own


def refuse_early_end(log: Clock, metrics: Iterable[Metric], exposures: Clock, end: float) -> None:
    """A busy log that stops abruptly was exported earlier. Its lost days would pass for zeros."""
    days = sorted(log.rows_by_day)
    if len(days) < _LEAST_DAYS:
        return
    usual, last = median(log.rows_by_day.values()), days[-1]
    is_abrupt = usual >= _BUSY_DAY and log.rows_by_day[days[-2]] >= usual / 2  # its last whole day
    needed = max(
        (exposures.latest_wall + microseconds(m.within) if m.within else end for m in metrics),
        default=last,
    )
    longest_pause = max(later - day for day, later in pairwise(days))
    if is_abrupt and min(needed, end) - last > max(_LEAST_GAP, 2 * longest_pause):
        stop, other = (as_datetime(time).date() for time in (last, end))
        cause = f"The rows stop on {stop}, but another table runs to {other}."
        remedy = f"Export them together, or set `data.through: {as_datetime(last - DAY).date()}`. "
        remedy += f"If nothing did happen since, set `data.through: {other}`."
        raise ProblemError(Problem(cause, remedy, ("data", "date")))
