"""Titles and alt text for the charts that follow one arm against the control."""

from generator.model.drawings import Heading
from generator.model.results import (
    Breakdown,
    Comparison,
    Effect,
    Interval,
    MetricResult,
    Power,
    TimePoint,
)
from generator.text import numbers
from generator.text.chart_arms import UNSOUND, a_chance
from generator.text.charts import Measure, Subject, recited, shortened


def credible_interval(subject: Subject, measure: Measure) -> Interval | None:
    comparison = subject.metric.comparisons[subject.featured]
    return comparison.credible_lift if measure.relative else comparison.credible_difference


def credible(subject: Subject, measure: Measure) -> str:
    span = measure.number.interval(credible_interval(subject, measure))
    return f"{subject.level} credible interval: {span}"


def effect(subject: Subject, measure: Measure) -> Heading:
    arm, control = subject.name(subject.featured), subject.control
    chance = subject.metric.comparisons[subject.featured].prob_beats_control
    interval = credible_interval(subject, measure)
    subtitle = f"{subject.quantity(measure)}: where the true value may lie"
    # With two arms, the chart of posteriors already has that chance for its title.
    if subject.view.challengers == 1 and interval and None not in interval:
        span = measure.number.interval(interval).replace(" to ", " and ", 1)
        title = f"The true change probably lies between {span}"
    elif chance is None:
        title = f"How far {arm} is likely to be from {control}"
    else:
        only = "only " if 0.001 <= chance < 0.25 else ""
        title = f"{arm} has {only}{a_chance(chance)} of being better than {control}"
    return Heading(title, subtitle, f"{title}. {credible(subject, measure)}.")


def power(subject: Subject, plan: Power, size: int) -> Heading:
    units, target = subject.units, numbers.percent(plan.target)
    comparison = subject.metric.comparisons[subject.featured]
    measure = subject.measure([comparison])
    if plan.basis == "observed":
        gap = measure.number.unsigned(*measure.of(comparison))
    else:
        gap = numbers.percent(subject.metric.min_effect or 0)
    change = f"a change of {gap}"
    if plan.power is not None and plan.power >= plan.target:
        title = f"The test was large enough to detect {change}"
    elif plan.needed_size:
        title = f"Reliably detecting {change} would take {numbers.about(plan.needed_size)} {units}"
    else:
        title = f"The test was too small to detect {change} reliably"
    basis = "the smallest worth having" if plan.basis == "min-effect" else "as observed"
    subtitle = (
        f"Chance of detecting a true change of {gap} in {shortened(subject.metric.label)} ({basis})"
    )
    alt = f"{title}. With {numbers.count(size)}, power was {numbers.chance(plan.power or 0)}"
    if plan.needed_size and (plan.power or 0) >= plan.target:
        alt += f"; {target} power takes {numbers.about(plan.needed_size)}"
    return Heading(title, subtitle, f"{alt}.")


def standing(subject: Subject, metric: MetricResult, comparison: Comparison | None) -> str:
    """A metric's part in the decision and how it fared, for under its name on a scorecard."""
    parts = ["Primary"] if metric.role == "primary" else []
    if metric.guardrail is not None:
        state = None if subject.invalid or not comparison else comparison.guardrail
        parts.append(f"Guardrail {state or ''}".strip())
    if metric.better == "lower":
        parts.append("lower is better")
    return ", ".join(parts).capitalize()


def scorecard(subject: Subject, stated: dict[str, str]) -> Heading:
    """`stated` has each metric's change in words, by the metric's label."""
    arm, metrics = subject.featured, subject.result.metrics.values()
    scored = [(metric, metric.comparisons[arm]) for metric in metrics if arm in metric.comparisons]
    title = UNSOUND if subject.invalid else _scorecard_title(subject, scored)
    subtitle = (
        f"Relative change for {subject.name(arm)} against {subject.control}, "
        f"with {subject.level} intervals"
    )
    each = recited(f"{label} {change}" for label, change in stated.items())
    return Heading(title, subtitle, f"{title}. {subtitle}: {each}.")


def segments(subject: Subject, column: str, breakdown: Breakdown, measure: Measure) -> Heading:
    column = shortened(column)
    if subject.invalid:
        title = UNSOUND
    elif breakdown.differs:
        title = f"The effect differed by {column}"
    elif breakdown.p_value is None:
        title = f"There is too little data to compare the effect by {column}"
    else:
        title = f"The effect did not clearly differ by {column}"
    subtitle = (
        f"{_pair(subject, measure)}, with {subject.level} intervals that allow for every segment"
    )
    each = recited(
        f"{shortened(name)} {measure.stated(segment.effects[subject.featured])}"
        for name, segment in breakdown.segments.items()
        if subject.featured in segment.effects
    )
    return Heading(title, subtitle, f"{title}. {_pair(subject, measure)}: {each}.")


def timeline(subject: Subject, looks: list[tuple[TimePoint, Effect]], measure: Measure) -> Heading:
    arm, (_, last) = subject.name(subject.featured), looks[-1]
    if subject.invalid:
        title = UNSOUND
    elif last.outcome != "unclear":
        start = len(looks) - 1
        while start and looks[start - 1][1].outcome == last.outcome:
            start -= 1
        side = "ahead of" if last.outcome == "better" else "behind"
        title = f"{arm} has been clearly {side} {subject.control} since {moment(looks[start][0])}"
    elif subject.so_far:
        title = f"{arm} has not yet separated from {subject.control}"
    elif subject.metric.comparisons[subject.featured].outcome != "unclear":
        title = "The final test found a gap, though this wider band includes zero"
    else:
        title = f"{arm} ended with no clear gap from {subject.control}"
    subtitle = f"{_pair(subject, measure)}, cumulative, with an anytime-valid {subject.level} band"
    latest = f"{_pair(subject, measure)} at {moment(looks[-1][0])}: {measure.stated(last)}"
    return Heading(title, subtitle, f"{title}. {latest}.")


def moment(point: TimePoint) -> str:
    if isinstance(point.at, str):
        return numbers.date(point.at, year=False)
    return f"time {numbers.exact(round(point.at, 2))}"


def _pair(subject: Subject, measure: Measure) -> str:
    arm = subject.name(subject.featured)
    return f"{subject.quantity(measure)} for {arm} against {subject.control}"


def _scorecard_title(subject: Subject, scored: list[tuple[MetricResult, Comparison]]) -> str:
    def named(metrics: list[MetricResult]) -> str:
        if len(metrics) > 2:
            return f"{len(metrics)} metrics"
        return numbers.joined(shortened(metric.label) for metric in metrics)

    arm = subject.name(subject.featured)
    better = [metric for metric, each in scored if each.outcome == "better"]
    worse = [metric for metric, each in scored if each.outcome == "worse"]
    broken = [metric for metric, each in scored if each.guardrail == "broken"]
    unresolved = [metric for metric, each in scored if each.guardrail == "unresolved"]
    harm = ""
    if broken:
        harm = f"broke the guardrail on {named(broken)}"
    elif worse:
        harm = f"did worse on {named(worse)}"
    if not better:
        return f"{arm} {harm or 'made no clear difference to any metric'}{subject.so_far}"
    if unresolved and not harm:
        harm = f"has not cleared the guardrail on {named(unresolved)}"
    return f"{arm} did better on {named(better)}{subject.so_far}" + (f", but {harm}" * bool(harm))
