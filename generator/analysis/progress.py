"""How far a running test has come, and when it should reach its planned size."""

import math
from datetime import date, timedelta

from generator.analysis.trial import total_size
from generator.model.life import Period, Progress
from generator.model.summaries import Evidence

_WEEK = timedelta(7)
_LONGEST_FORECAST = 3650  # days


def progress_of(evidence: Evidence, planned: int, daily: float | None) -> Progress:
    size, period = total_size(evidence.arms), evidence.period
    if size >= planned:
        return Progress(size / planned, 0, None)
    pace = _recent_pace(evidence, period) if period else daily
    days = math.ceil((planned - size) / pace) if pace else None
    if days is None or days > _LONGEST_FORECAST:
        return Progress(size / planned, None, None)
    last = date.fromisoformat(period.last) if period else date.max
    finish = (last + timedelta(days)).isoformat() if date.max - last > timedelta(days) else None
    return Progress(size / planned, days, finish)


def _recent_pace(evidence: Evidence, period: Period) -> float:
    """New units a day over the last week or so, since newcomers thin out as a test goes on."""
    first, last = date.fromisoformat(period.first), date.fromisoformat(period.last)
    days, before = (last - first).days + 1, 0
    for look in evidence.timeline:
        if (since := last - date.fromisoformat(str(look.at))) >= _WEEK:
            days, before = since.days, total_size(look.arms)
    return (total_size(evidence.arms) - before) / days
