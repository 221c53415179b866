"""When a collection's tests failed the sample-ratio check."""

import bisect
import datetime
import itertools
from collections.abc import Iterator, Sequence

from generator.model.collection import CalendarUnit, FaultTimeline, ResultRow
from generator.stats.meta_analysis import worst_stretch

_MOST_PERIODS = 48
_TESTS_A_PERIOD = 3  # on average; with fewer, a chart shows only noise
_CLUSTER_ALPHA = 0.01
_DAYS: dict[CalendarUnit, int] = {"day": 1, "week": 7}
_MONTHS: dict[CalendarUnit, int] = {"month": 1, "quarter": 3, "year": 12}


def faults_over_time(rows: Sequence[ResultRow]) -> FaultTimeline | None:
    """None unless dated tests were checked over several periods, and at least one failed."""
    dated = [
        (datetime.date.fromisoformat(row.date[:10]), not row.sample_ratio_passed)
        for row in rows
        if row.date and row.sample_ratio_passed is not None
    ]
    if not any(failure for _, failure in dated):
        return None
    first, last = min(dated)[0], max(dated)[0]
    most = min(_MOST_PERIODS, len(dated) // _TESTS_A_PERIOD)
    for period in (*_DAYS, *_MONTHS):
        starts = list(itertools.islice(_starts(period, first, last), most + 1))
        if len(starts) <= most:
            return _tally(period, starts, dated) if len(starts) > 1 else None
    return None


def in_cluster(row: ResultRow, faults: FaultTimeline | None) -> bool:
    """Whether a test dates from the run of periods in which failures cluster."""
    if not (row.date and faults and faults.stretch):
        return False
    first, last = faults.stretch
    return first <= bisect.bisect_right(faults.starts, row.date[:10]) - 1 <= last


def _starts(
    period: CalendarUnit, first: datetime.date, last: datetime.date
) -> Iterator[datetime.date]:
    if days := _DAYS.get(period):
        start = first.toordinal() - first.weekday() % days
        return map(datetime.date.fromordinal, range(start, last.toordinal() + 1, days))
    step = _MONTHS[period]
    start, end = (day.year * 12 + day.month - 1 for day in (first, last))
    months = range(start - start % step, end + 1, step)
    return (datetime.date(month // 12, month % 12 + 1, 1) for month in months)


def _tally(
    period: CalendarUnit, starts: list[datetime.date], dated: list[tuple[datetime.date, bool]]
) -> FaultTimeline:
    checked, failed = [0] * len(starts), [0] * len(starts)
    for day, failure in dated:
        index = bisect.bisect_right(starts, day) - 1
        checked[index] += 1
        failed[index] += failure
    run = worst_stretch(failed, checked, _CLUSTER_ALPHA)
    return FaultTimeline(
        period=period,
        starts=tuple(start.isoformat() for start in starts),
        checked=tuple(checked),
        failed=tuple(failed),
        stretch=(run[0], run[-1]) if run else None,
    )
