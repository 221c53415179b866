"""One metric of a result, with the names and numbers that sentences about it need."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeVar

from generator.model.results import Comparison, Curves, Effect, Findings, Interval, Outcome, Worth
from generator.text import numbers
from generator.text.labels import capitalised, metric_name, quoted, shortened, spaced

T = TypeVar("T")
_LEAST_SORTED = 3  # arms, besides the control


class EffectScale(NamedTuple):
    """How comparisons are expressed: as lifts, or as differences where lifts fail."""

    relative: bool
    number: numbers.Format

    def of(self, effect: Comparison | Effect) -> tuple[float | None, Interval | None]:
        if self.relative:
            return effect.lift, effect.lift_interval
        return effect.difference, effect.difference_interval

    def stated(self, effect: Comparison | Effect) -> str:
        """+18% (+2% to +37%)"""
        value, interval = self.of(effect)
        bounds = f" ({self.number.interval(interval, value)})" if interval else ""
        return self.number(value, interval) + bounds


class ResultView:
    """About the primary metric and the arm that leads on it, unless others are named."""

    def __init__(
        self, result: Findings, metric: str | None = None, arm: str | None = None, segment: str = ""
    ) -> None:
        self.result, self.settings, self.verdict = result, result.settings, result.verdict
        self.name, self.segment = metric or result.primary, segment  # a column of segments
        self.metric = result.metrics[self.name]
        self.curves = result.curves.get(self.name, Curves())
        primary = result.metrics[result.primary]
        self.arm = arm or primary.leader or next(iter(self.metric.comparisons))
        self.comparison = self.metric.comparisons[self.arm]
        self.treated = self.metric.variants[self.arm]
        self.reference = "baseline" if self.settings.baseline else "control"
        self.level = numbers.percent(1 - self.settings.alpha)
        self.anytime = "anytime-valid " * self.settings.anytime_valid  # before "interval"
        self.value = numbers.value_format(self.metric)
        self.difference = numbers.difference_format(self.metric)
        self.toward = 1 if self.metric.better == "higher" else -1
        self.size = sum(each.size for each in result.arms.values())
        rows = result.provenance.rows
        self.waiting = rows.open.get(self.name, 0) if rows else 0  # for a window to close
        self.margin = self.metric.margin  # where set, the question is whether an arm is no worse
        self.invalid = self.verdict.decision == "invalid"
        self.units = shortened(self.settings.units)
        self.running = self.settings.status == "running"
        self.so_far = " so far" if self.running else ""
        self.no_events = all(each.events == 0 for each in self.metric.variants.values())
        # With no events at all, only the prior would be ranking the arms.
        self.ranked = not (self.invalid or self.no_events)
        self.leader = self.metric.leader if self.ranked else None  # the best arm on this metric

    def in_order(self, arms: Mapping[str, T]) -> dict[str, T]:
        """A few arms as they were given; many with the control first, then from the best down."""
        if self.challengers < _LEAST_SORTED or not self.ranked:
            return dict(arms)

        def rank(arm: str) -> tuple[bool, bool, float]:
            value = self.metric.variants[arm].estimate
            return arm != self.result.control, value is None, -self.toward * (value or 0)

        return {arm: arms[arm] for arm in sorted(arms, key=rank)}

    def label(self, arm: str) -> str:
        return self.result.arms[arm].label

    def named(self, arm: str) -> str:
        """An arm within a sentence."""
        return quoted(self.label(arm))

    def short_name(self, arm: str) -> str:
        """An arm within a title."""
        return quoted(shortened(self.label(arm)))

    @property
    def arm_name(self) -> str:
        return self.named(self.arm)

    @property
    def metric_name(self) -> str:
        """The metric within a sentence."""
        return metric_name(self.metric)

    @property
    def short_metric(self) -> str:
        """The metric within a title."""
        return metric_name(self.metric, short=True)

    @property
    def control(self) -> str:
        return self.named(self.result.control)

    @property
    def short_control(self) -> str:
        return self.short_name(self.result.control)

    @property
    def challengers(self) -> int:
        return len(self.result.arms) - 1

    @property
    def corrected(self) -> bool:
        """Whether the intervals and p-values allow for several comparisons."""
        return self.settings.comparisons > 1 and self.settings.correction != "none"

    @property
    def correction(self) -> str:
        """Its author's name. Over all pairs, Dunnett's method is Tukey's."""
        all_pairs = self.settings.baseline == "lowest" and self.settings.correction == "dunnett"
        return "Tukey" if all_pairs else self.settings.correction.capitalize()

    @property
    def worths(self) -> tuple[Worth, ...]:
        return (self.result.worth, *self.result.further_worth) if self.result.worth else ()

    @property
    def one_sided(self) -> bool:
        return self.settings.alternative == "one-sided"

    @property
    def interval_name(self) -> str:
        """95% anytime-valid interval, widened for 3 comparisons"""
        holm = self.widening and self.settings.correction == "holm"
        kind = self.anytime or "Bonferroni " * bool(holm)
        sides = "one-sided " * (self.one_sided and self.metric.role != "guardrail")
        widened = self.widening and f", widened for {self.widening}"
        return f"{self.level} {sides}{kind}interval{widened}"

    @property
    def widening(self) -> str:
        """What this metric's intervals were widened for, if anything: "3 comparisons"."""
        metrics = 1 if self.metric.role == "primary" else len(self.result.metrics) - 1
        counts = {"comparisons": self.settings.comparisons, "metrics": metrics}
        found = [f"{count} {what}" for what, count in counts.items() if count > 1]
        return " on each of ".join(found) if self.settings.correction != "none" else ""

    @property
    def tested(self) -> bool:
        """Whether any arm could be weighed against the control, by a test or a posterior."""
        comparisons = self.metric.comparisons.values()
        return not self.no_events and any(each.p_value is not None for each in comparisons)

    @property
    def trails(self) -> bool:
        return self.toward * (self.comparison.difference or 0) < 0

    @property
    def hides_harm(self) -> bool:
        """A one-sided p-value and interval say nothing of a change for the worse."""
        return self.one_sided and self.trails

    @property
    def leads(self) -> bool:
        """Whether this arm's estimate is better than that of every other challenger."""
        own = self.treated.estimate
        rivals = [self.metric.variants[arm] for arm in self.metric.comparisons if arm != self.arm]
        return own is not None and all(
            rival.estimate is not None and self.toward * own > self.toward * rival.estimate
            for rival in rivals
        )

    @cached_property
    def estimates(self) -> numbers.Format:
        """The same digits for every arm, so that they can be compared."""
        intervals = (each.interval for each in self.metric.variants.values())
        return numbers.value_format(self.metric).fitted(*intervals)

    def estimate(self, arm: str) -> str:
        return self.estimates(self.metric.variants[arm].estimate)

    def change(self) -> tuple[str, str]:
        """The lift and its interval; the difference, where there is no lift."""
        found = self.comparison
        if found.lift is not None:
            return with_interval(numbers.lift, found.lift, found.lift_interval)
        return with_interval(self.difference, found.difference, found.difference_interval)

    @cached_property
    def scale(self) -> EffectScale:
        return self.scale_for(self.metric.comparisons.values())

    def scale_for(self, effects: Iterable[Comparison | Effect]) -> EffectScale:
        """Lifts if all of these effects have one, and otherwise differences."""
        known = [effect for effect in effects if effect.difference is not None]
        relative = bool(known) and all(effect.lift is not None for effect in known)
        return EffectScale(relative, numbers.lift if relative else self.difference)

    def toward_better(self, share: float, relative: bool) -> float:
        """A relative gain as a place on an axis of lifts, or else of differences."""
        base = 1 if relative else abs(self.metric.variants[self.result.control].estimate or 0)
        return self.toward * share * base

    def segment_label(self, column: str) -> str:
        return self.metric.segments[column].label or spaced(column)

    def in_segments(self, column: str) -> "ResultView":
        """The same metric, for the arm whose effect differs by this column, if any does."""
        return ResultView(
            self.result, self.name, self.metric.segments[column].arm or self.arm, column
        )

    @property
    def segment_scale(self) -> EffectScale:
        """One scale for all of this arm's segments, so that a reader can compare across them."""
        segments = (s for each in self.metric.segments.values() for s in each.segments.values())
        effects = (segment.effects[self.arm] for segment in segments if self.arm in segment.effects)
        return self.scale_for([self.comparison, *effects])

    def quantity(self, scale: EffectScale | None = None) -> str:
        """What an axis shows: Relative change in spend; Load time (ms, lower is better)."""
        metric, label = self.metric, self.short_metric
        if scale is None:
            what = capitalised(shortened(metric.label))
            unit = "%" if metric.kind.is_rate else metric.unit
        elif scale.relative:
            what, unit = f"Relative change in {label}", None
        else:
            what = f"Difference in {label}"
            unit = "percentage points" if metric.kind.is_rate else metric.unit
        notes = ", ".join(filter(None, (unit, "lower is better" * (metric.better == "lower"))))
        return f"{what} ({notes})" if notes else what

    def others(self) -> list["ResultView"]:
        """The same metric, for each other challenger."""
        return [
            ResultView(self.result, self.name, arm)
            for arm in self.in_order(self.metric.comparisons)
            if arm != self.arm
        ]

    def others_that_are(self, outcome: Outcome) -> list[str]:
        found = (arm for arm, each in self.metric.comparisons.items() if each.outcome == outcome)
        return [self.named(arm) for arm in found if arm != self.arm]

    def guardrails(self) -> list["ResultView"]:
        """The same arm, on each guardrail."""
        guarded = (name for name, metric in self.result.metrics.items() if metric.guardrail)
        return [ResultView(self.result, name, self.arm) for name in guarded]

    def blocking_guardrail(self) -> "ResultView | None":
        """The other metric that stands in this arm's way: a broken one before an unresolved one."""
        others = [each for each in self.guardrails() if each.name != self.name]
        blocking = (
            each
            for state in ("broken", "unresolved")
            for each in others
            if each.comparison.guardrail == state
        )
        return next(blocking, None)

    def context(self) -> dict[Outcome, list[str]]:
        """The labels of the secondary metrics, by how this arm did on those with a result."""
        labels: dict[Outcome, list[str]] = {}
        for metric in self.result.metrics.values():
            if metric.role == "secondary" and metric.comparisons[self.arm].difference is not None:
                outcome = metric.comparisons[self.arm].outcome
                labels.setdefault(outcome, []).append(metric_name(metric))
        return labels

    def without_result(self) -> list[str]:
        """The labels of the secondary metrics on which this arm cannot be compared."""
        return [
            metric_name(metric)
            for metric in self.result.metrics.values()
            if metric.role == "secondary" and metric.comparisons[self.arm].difference is None
        ]

    @property
    def has_lifts(self) -> bool:
        """Whether this arm's change has a relative size on any metric."""
        return any(m.comparisons[self.arm].lift is not None for m in self.result.metrics.values())

    def further_caveats(self) -> list[str]:
        """Those of the other metrics, each once, with the metrics that it concerns."""
        labels = defaultdict(list)
        for name, metric in self.result.metrics.items():
            for caveat in metric.caveats if name != self.name else ():
                # One that this metric shares was given in full, so its first sentence will do.
                opening = "".join(caveat.partition(". ")[:2]).strip()
                labels[opening if caveat in self.metric.caveats else caveat].append(
                    metric_name(metric)
                )
        return [
            f"A note on {numbers.joined(names)}: {caveat[0].lower()}{caveat[1:]}"
            for caveat, names in labels.items()
        ]

    def p(self, value: float | None) -> str:
        return numbers.p_equals(value, self.settings.alpha)


def with_interval(
    style: numbers.Format, value: float | None, interval: Interval | None
) -> tuple[str, str]:
    """A value and its interval to the same digits; the interval is empty where there is none."""
    return style(value, interval), style.interval(interval, value) if interval else ""
