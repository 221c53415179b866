"""Splits a test into a few periods by date of entry.

Each is the difference of two looks that may be published, so it shows nothing that they do not.
"""

import datetime
import math
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from generator.analysis.privacy import safe_looks
from generator.definition.design import Design, Metric
from generator.definition.schema import Experiment
from generator.model.summaries import Arm, Arms, Evidence, Look, Span, stratum_parts
from generator.stats.subtraction import without

_MOST_PERIODS = 8
_WEEK = 7
_WEEKS_FROM = 21  # days
# An arm should have about so many of each in every period.
_LEAST_EVENTS, _LEAST_UNITS, _LEAST_CLUSTERS, _LEAST_DAYS = 25, 30, 8, 4


def has_running_totals(design: Design) -> bool:
    return isinstance(design, Experiment) and bool(design.data and design.data.cumulative)


def with_periods(design: Design, evidence: Evidence) -> Evidence:
    """Adds the primary metric's summaries for the units that entered in each period."""
    if len(evidence.timeline) < 2 or len(evidence.arms) < 2 or has_running_totals(design):
        return evidence
    if evidence.by_entry or evidence.stratification:  # published already, and without its strata
        return evidence
    name, metric = design.primary, design.primary_metric
    looks = safe_looks(evidence.timeline, evidence.arms)
    most = sorted(_most_periods(design, metric, name, arm) for arm in evidence.arms.values())[-2]
    first = evidence.timeline[0].at
    if evidence.period and isinstance(first, str):  # the timeline may have been thinned
        first = min(first, evidence.period.first)
    ends = _ends(looks, position(first), min(most, _MOST_PERIODS)) if most > 1 and looks else []
    if len(ends) < 2 or metric.q:
        return evidence
    periods = [Span(first, ends[0].at, _less(ends[0].arms, {}, name))]
    periods += (
        Span(_next_start(before.at, evidence), look.at, _less(look.arms, before.arms, name))
        for before, look in pairwise(ends)
    )
    return replace(evidence, by_entry=tuple(periods))


def position(at: str | float) -> float:
    return datetime.date.fromisoformat(at[:10]).toordinal() if isinstance(at, str) else at


def _next_start(end: str | float, evidence: Evidence) -> str | float:
    """The next date on which units entered, which a thinned timeline may lack."""
    dates = [own.group for own in evidence.intake] or [look.at for look in evidence.timeline]
    return min((at for at in dates if position(at) > position(end)), key=position, default=end)


def _most_periods(design: Design, metric: Metric, name: str, arm: Arm) -> int:
    """From the totals alone, so that the choice cannot favour a trend."""
    if (sample := arm.samples.get(name)) is None:
        return 0
    rarer = sample.size if sample.nonzero is None else sample.nonzero
    if metric.kind.is_rate:
        rarer = int(min(sample.total, sample.size - sample.total))
    elif metric.model == "poisson":
        rarer = int(sample.total)
    limits = [rarer // _LEAST_EVENTS, sample.size // _LEAST_UNITS]
    if clusters := sum(own.clusters or 0 for own in arm.strata.values()):
        limits.append(clusters // _LEAST_CLUSTERS)
    if design.uncontrolled:
        limits.append(len({stratum_parts(key)[0] for key in arm.strata}) // _LEAST_DAYS)
    elif sample.days and sample.variance is None and not metric.kind.counts_events:
        limits.append(sample.days.size // _LEAST_DAYS)
    return min(limits)


def _ends(looks: Sequence[Look], first: float, most: int) -> list[Look]:
    """The last look of each period. They are equally long, and whole weeks in a long test."""
    times, is_dated = [position(look.at) for look in looks], isinstance(looks[0].at, str)
    gaps = (later - earlier for earlier, later in pairwise((first, *times)))
    step = min(filter(None, gaps), default=1)
    length = times[-1] - first + step
    unit = step
    if is_dated:
        unit = _WEEK if length >= _WEEKS_FROM else 1
    width = unit * math.ceil(length / most / unit - 1e-9)
    last = max(0, round(length / width) - 1)  # a short remainder joins the period before it
    places = (min(last, int((time - first) / width + 1e-9)) for time in times)
    return list(dict(zip(places, looks, strict=True)).values())


def _less(arms: Arms, earlier: Arms, metric: str) -> Arms:
    found = {}
    for name, arm in arms.items():
        before = earlier.get(name, Arm(0, {}))
        if arm.size <= before.size:
            continue
        whole = arm.samples.get(metric)
        sample = whole and without(replace(whole, uncapped=None), before.samples.get(metric))
        found[name] = Arm(
            arm.size - before.size,
            {metric: sample} if sample else {},
            strata=_less(arm.strata, before.strata, metric),
            clusters=arm.clusters and arm.clusters - (before.clusters or 0),
        )
    return found
