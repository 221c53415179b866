"""How far a running test has come, and when it should reach its planned size."""

import math
from datetime import date, timedelta

from generator.analysis.trial import total_size
from generator.model.life import Progress
from generator.model.summaries import Evidence

_WEEK = timedelta(7)
_LONGEST_FORECAST = 3650  # days


def progress_of(evidence: Evidence, planned: int, daily: float | None) -> Progress:
    size, period = total_size(evidence.arms), evidence.period
    pace = _recent_pace(evidence) if period else daily
    if (
        size >= planned
        or not pace
        or (days := math.ceil((planned - size) / pace)) > _LONGEST_FORECAST
    ):
        return Progress(size / planned, 0 if size >= planned else None, None)
    last = period and date.fromisoformat(period.last)
    in_calendar = last and date.max - last > timedelta(days)
    finish = (last + timedelta(days)).isoformat() if last and in_calendar else None
    return Progress(size / planned, days, finish)


def _recent_pace(evidence: Evidence) -> float:
    """New units a day over the last week or so, since newcomers thin out as a test goes on."""
    assert evidence.period
    first, last = map(date.fromisoformat, (evidence.period.first, evidence.period.last))
    days, before = (last - first).days + 1, 0
    for look in evidence.timeline:
        if (since := last - date.fromisoformat(str(look.at))) >= _WEEK:
            days, before = since.days, total_size(look.arms)
    return (total_size(evidence.arms) - before) / days
