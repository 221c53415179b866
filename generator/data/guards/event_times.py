"""Notices tables whose times cannot be set side by side as they stand."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from statistics import median

from generator.data.parse.times import DAY, Clock, as_datetime, microseconds
from generator.definition.design import Metric
from generator.problems import Problem, ProblemError, raise_any

_BUSY_DAY = 10  # rows; a quieter log may well have days with none
_LEAST_DAYS = 3  # to tell how busy it is
_LEAST_GAP = 3 * DAY  # from the start of its last day, so that two whole days are empty


def refuse_unstated_zones(exposures: Clock, logs: Mapping[str, Clock]) -> None:
    """Beside times with offsets, those with none could be local or in UTC, which is hours apart."""
    clocks = {("data",): exposures} | {("data", "events", n): clock for n, clock in logs.items()}
    zoned = next((clock for clock in clocks.values() if clock.has_offsets), None)
    if zoned:
        raise_any(
            Problem(
                f"Column '{clock.column.name}' has times with no zone, and "
                f"{'others have' if clock is zoned else f'{zoned.column.name!r} has'} offsets.",
                f"Give their zone in `{'.'.join(key)}.time_zone`, such as UTC or America/Chicago.",
                (*key, "date"),
            )
            for key, clock in clocks.items()
            if clock.lacks_zones
        )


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
