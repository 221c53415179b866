"""Which charts a result can give, and what they are about."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from generator.model.drawings import ChartName
from generator.model.results import Comparison, Curves, Effect, Interval, Result
from generator.wording import numbers
from generator.wording.numbers import Format

_LONGEST_NAME = 44  # characters, in a title
_MOST_LISTED = 6  # in alt text


def available_charts(result: Result, metric: str | None = None) -> tuple[ChartName, ...]:
    """In reading order, for one of the result's metrics: the primary by default."""
    name = metric or result.primary
    measured = result.metrics[name]
    curves = result.curves.get(name, Curves())
    # These two are about the leading arm, and an invalid test has none.
    has_leader = measured.leader in measured.comparisons and result.verdict.decision != "invalid"
    looks = [
        point
        for point in measured.timeline
        if any(effect.difference is not None for effect in point.effects.values())
    ]
    given: dict[ChartName, object] = {
        "traffic": True,
        "estimates": any(arm.estimate is not None for arm in measured.variants.values()),
        "lifts": any(arm.difference is not None for arm in measured.comparisons.values()),
        "posteriors": curves.posteriors,
        "effect": curves.effect and has_leader,
        "power": curves.power and measured.power and has_leader,
        "scorecard": len(result.metrics) > 1,
        "segments": any(breakdown.segments for breakdown in measured.segments.values()),
        "timeline": len(looks) > 1,
    }
    return tuple(chart for chart, present in given.items() if present)


class Measure(NamedTuple):
    """How a chart expresses comparisons: as lifts, or as differences where lifts fail."""

    relative: bool
    number: Format

    def of(self, effect: Comparison | Effect) -> tuple[float | None, Interval | None]:
        if self.relative:
            return effect.lift, effect.lift_interval
        return effect.difference, effect.difference_interval

    def stated(self, effect: Comparison | Effect) -> str:
        """+18% (+2% to +37%)"""
        value, interval = self.of(effect)
        bounds = f" ({self.number.interval(interval, value)})" if interval else ""
        return self.number(value, interval) + bounds


class Subject:
    """One metric of a result, with the names that its charts use."""

    def __init__(self, result: Result, metric: str | None = None) -> None:
        self.result = result
        self.key = metric or result.primary
        self.metric = result.metrics[self.key]
        self.curves = result.curves.get(self.key, Curves())
        self.invalid = result.verdict.decision == "invalid"
        self.leader = None if self.invalid else self.metric.leader
        # The arm for charts that have room for only one.
        self.featured = self.leader or next(iter(self.metric.comparisons), result.control)
        self.control = self.name(result.control)
        self.role = "baseline" if result.settings.baseline else "control"
        self.level = numbers.percent(1 - result.settings.alpha)
        self.so_far = " so far" if result.settings.status == "running" else ""

    def label(self, arm: str) -> str:
        return self.result.arms[arm].label

    def name(self, arm: str) -> str:
        return in_sentence(self.label(arm))

    def measure(self, effects: Iterable[Comparison | Effect]) -> Measure:
        known = [effect for effect in effects if effect.difference is not None]
        if known and all(effect.lift is not None for effect in known):
            return Measure(True, numbers.lift)
        return Measure(False, numbers.difference_format(self.metric))

    def quantity(self, measure: Measure | None = None) -> str:
        """What an axis shows: "Change in spend, %"; "Load time, ms, lower is better"."""
        metric = self.metric
        if measure is None:
            what, unit = capitalised(metric.label), "%" if metric.type == "rate" else metric.unit
        elif measure.relative:
            what, unit = f"Relative change in {metric.label}", None
        else:
            what = f"Difference in {metric.label}"
            unit = "percentage points" if metric.type == "rate" else metric.unit
        notes = ", ".join(filter(None, (unit, metric.better == "lower" and "lower is better")))
        return f"{what} ({notes})" if notes else what


def in_sentence(label: str) -> str:
    """A label that reads as a name: quoted where it is a phrase, and of a bearable length."""
    if len(label) > _LONGEST_NAME:
        label = label[:_LONGEST_NAME].rsplit(" ", 1)[0].rstrip(" ,.:;…") + "…"
    if any(unicodedata.bidirectional(char) in ("R", "AL") for char in label):
        label += "\u200e"  # or the figures after it would join its right-to-left run
    return f"‘{label}’" if len(label.split()) > 3 or label[-1:] in ".?!…" else label


def capitalised(text: str) -> str:
    """Leaves a name such as "iOS sales" alone."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def recited(items: Iterable[str]) -> str:
    """The first few of a list, for alt text."""
    found = list(items)
    rest = len(found) - _MOST_LISTED
    return "; ".join(found[:_MOST_LISTED]) + (f"; and {rest} more" if rest > 0 else "")
