"""Which charts a result can give, and what they are about."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from generator.model.drawings import ChartName
from generator.model.results import Comparison, Curves, Effect, Interval, Result, TimePoint
from generator.text import numbers
from generator.text.labels import capitalised, quoted
from generator.text.numbers import Format
from generator.text.view import ResultView

_LONGEST_NAME = 48  # characters, in a title
_MOST_LISTED = 4  # in alt text


def available_charts(result: Result, metric: str | None = None) -> tuple[ChartName, ...]:
    """In reading order, for one of the result's metrics: the primary by default."""
    subject = Subject(result, metric)
    measured, curves, has_leader = subject.metric, subject.curves, subject.leader is not None
    given: dict[ChartName, object] = {
        "traffic": True,
        "estimates": any(arm.estimate is not None for arm in measured.variants.values()),
        "lifts": any(arm.difference is not None for arm in measured.comparisons.values()),
        "posteriors": curves.posteriors,
        "effect": curves.effect and has_leader,
        "power": curves.power and measured.power and has_leader,
        "scorecard": len(result.metrics) > 1,
        "segments": any(breakdown.segments for breakdown in measured.segments.values()),
        "timeline": len(subject.looks()) > 1,
    }
    return tuple(chart for chart, present in given.items() if present)


def lead_chart(view: ResultView, available: Collection[ChartName]) -> ChartName | None:
    """The chart beside the verdict: the one that shows what decided it."""
    if view.invalid:
        return "traffic" if view.result.checks.sample_ratio.passed is False else None
    if "lifts" not in available:
        return None
    return "scorecard" if view.challengers == 1 and view.blocking_guardrail() else "lifts"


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
    """A view as its charts need it: with curves, shorter names, and no leader where none leads."""

    def __init__(self, result: Result, metric: str | None = None) -> None:
        self.view = view = ResultView(result, metric)
        self.result, self.key, self.metric = result, view.name, view.metric
        self.invalid, self.role, self.level = view.invalid, view.reference, view.level
        self.curves = result.curves.get(self.key, Curves())
        # With no events at all, only the prior would be ranking the arms.
        self.ranked = not (view.invalid or view.no_events)
        self.leader = self.metric.leader if self.ranked else None  # the arm to highlight
        # The arm for charts that have room for only one.
        self.featured = next(iter(self.metric.comparisons)) if self.invalid else view.arm
        self.control = self.name(result.control)
        self.units = shortened(result.settings.units)
        self.so_far = " so far" if view.running else ""

    def label(self, arm: str) -> str:
        return self.result.arms[arm].label

    def name(self, arm: str) -> str:
        return in_sentence(self.label(arm))

    def recite(self, figures: dict[str, str]) -> str:
        """Arms with their figures, for alt text. The leader is never among those left out."""
        arms = sorted(figures, key=lambda arm: arm != self.leader)
        return recited(f"{self.name(arm)} {figures[arm]}" for arm in arms)

    def looks(self) -> list[tuple[TimePoint, Effect]]:
        """The featured arm's effect at each point in time where it is known."""
        found = ((point, point.effects.get(self.featured)) for point in self.metric.timeline)
        return [(point, each) for point, each in found if each and each.difference is not None]

    def measure(self, effects: Iterable[Comparison | Effect]) -> Measure:
        known = [effect for effect in effects if effect.difference is not None]
        if known and all(effect.lift is not None for effect in known):
            return Measure(True, numbers.lift)
        return Measure(False, numbers.difference_format(self.metric))

    def quantity(self, measure: Measure | None = None) -> str:
        """What an axis shows: Relative change in spend; Load time (ms, lower is better)."""
        metric, label = self.metric, shortened(self.metric.label)
        if measure is None:
            what, unit = capitalised(label), "%" if metric.kind.is_rate else metric.unit
        elif measure.relative:
            what, unit = f"Relative change in {label}", None
        else:
            what = f"Difference in {label}"
            unit = "percentage points" if metric.kind.is_rate else metric.unit
        notes = ", ".join(filter(None, (unit, "lower is better" * (metric.better == "lower"))))
        return f"{what} ({notes})" if notes else what


def in_sentence(label: str) -> str:
    """A label that reads as a name: quoted where it is a phrase, and of a bearable length."""
    return quoted(shortened(label))


def shortened(text: str) -> str:
    if len(text) <= _LONGEST_NAME:
        return text
    return text[:_LONGEST_NAME].rsplit(" ", 1)[0].rstrip(" ,.:;…") + "…"


def recited(items: Iterable[str]) -> str:
    """The first few of a list, for alt text."""
    found = list(items)
    rest = len(found) - _MOST_LISTED
    return "; ".join(found[:_MOST_LISTED]) + (f"; and {rest} more" if rest > 0 else "")
