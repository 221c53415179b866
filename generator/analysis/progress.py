"""How far a running test has come, and when it should reach its planned size."""

import math
from datetime import date, timedelta

from generator.analysis.trial import settled_size, total_size
from generator.definition.design import Design
from generator.definition.events import awaits_windows
from generator.model.life import Period, Progress
from generator.model.summaries import Evidence

_WEEK = timedelta(7)
_LONGEST_FORECAST = 3650  # days


def progress_of(design: Design, evidence: Evidence, planned: int, daily: float | None) -> Progress:
    size, period = settled_size(design, evidence.arms), evidence.period
    if size >= planned:
        return Progress(size / planned, 0, None)
    days = _days_to_enrol(evidence, planned, daily)
    if days is not None and awaits_windows(primary := design.primary_metric):
        days = max(days + math.ceil((primary.within or timedelta()) / timedelta(1)), 1)
    if days is None or days > _LONGEST_FORECAST:
        return Progress(size / planned, None, None)
    last = date.fromisoformat(period.last) if period else date.max
    finish = (last + timedelta(days)).isoformat() if date.max - last > timedelta(days) else None
    return Progress(size / planned, days, finish)


def _days_to_enrol(evidence: Evidence, planned: int, daily: float | None) -> int | None:
    """Days until the planned number have entered; negative if that was some days ago."""
    size, period = total_size(evidence.arms), evidence.period
    if size >= planned:
        reached = [look.at for look in evidence.timeline if total_size(look.arms) >= planned]
        if not (period and reached):
            return 0
        return (date.fromisoformat(str(reached[0])) - date.fromisoformat(period.last)).days
    pace = _recent_pace(evidence, period) if period else daily
    return math.ceil((planned - size) / pace) if pace else None


def _recent_pace(evidence: Evidence, period: Period) -> float:
    """New units a day over the last week or so, since newcomers thin out as a test goes on."""
    first, last = date.fromisoformat(period.first), date.fromisoformat(period.last)
    days, before = (last - first).days + 1, 0
    for look in evidence.timeline:
        if (since := last - date.fromisoformat(str(look.at))) >= _WEEK:
            days, before = since.days, total_size(look.arms)
    return (total_size(evidence.arms) - before) / days
