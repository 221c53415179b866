"""Which charts an overview can give, what each needs of it, and what each says."""

import datetime
from collections.abc import Callable, Iterable

from generator.collection.model import FaultTimeline, Histogram, Overview, Period
from generator.model.results import Decision
from generator.text import numbers
from generator.text.numbers import count, counted, lift

ChartHeading = tuple[str, str, str]  # the finding, what is plotted, and details for the alt text


def overview_charts(overview: Overview) -> tuple[str, ...]:
    """In reading order."""
    pooled = any(trait.lift is not None for trait in overview.traits.values())
    return tuple(
        name for name in _CHARTS if getattr(overview, name) and (pooled or name != "traits")
    )


def needed_for(name: str, overview: Overview) -> Overview:
    """No more of an overview than one chart draws."""
    _, fields = _CHARTS[name]
    return Overview(**{field: getattr(overview, field) for field in (name, *fields)})


def chart_heading(name: str, overview: Overview) -> ChartHeading:
    heading, _ = _CHARTS[name]
    return heading(overview)


def verdict_name(decision: Decision | None, overview: Overview) -> str:
    if decision == "keep-control":
        return f"Keep {overview.reference}"
    return (decision or "not analysed").capitalize()


def share(part: int, whole: int) -> str:
    return numbers.rate(part / whole)


def failure_shares(faults: FaultTimeline) -> tuple[str, str]:
    """Within the cluster, and outside it."""
    assert faults.stretch
    run = slice(faults.stretch[0], faults.stretch[1] + 1)
    failed, checked = sum(faults.failed[run]), sum(faults.checked[run])
    return share(failed, checked), share(sum(faults.failed) - failed, sum(faults.checked) - checked)


def stretch_span(faults: FaultTimeline) -> str:
    """from June 2013 to January 2014; in March 2025"""
    assert faults.stretch
    first, last = (_period_name(faults.starts[index], faults.period) for index in faults.stretch)
    if first != last:
        return f"from {first} to {last}"
    return f"{'on' if faults.period == 'day' else 'in'} {first}"


def _period_name(start: str, period: Period) -> str:
    day = datetime.date.fromisoformat(start)
    return {
        "day": numbers.date(day),
        "week": f"the week of {numbers.date(day)}",
        "month": f"{numbers.MONTHS[day.month - 1]} {day.year}",
        "quarter": f"Q{(day.month + 2) // 3} {day.year}",
        "year": str(day.year),
    }[period]


def _verdicts(overview: Overview) -> ChartHeading:
    most = max(overview.verdicts.values())
    names = [f"“{verdict_name(d, overview)}”" for d, n in overview.verdicts.items() if n == most]
    return _heading(
        f"The commonest {'verdict was' if len(names) == 1 else 'verdicts were'} "
        + numbers.joined(names),
        f"{counted(sum(overview.verdicts.values()), 'test')}, by verdict",
        (f"{verdict_name(each, overview)}: {count(n)}" for each, n in overview.verdicts.items()),
    )


def _effects(overview: Overview) -> ChartHeading:
    assert overview.effects
    observed, shrunk = overview.effects.observed, overview.effects.shrunk
    return _heading(
        f"The median leader showed a lift of {lift(observed.median)}"
        + (f"; expect {lift(shrunk.median)}" if shrunk else ""),
        f"Number of sound tests, by the leading variant’s lift in {overview.metric} over the "
        f"{overview.reference}{_left_out(observed)}",
        [f"Eight in ten observed lifts lie from {_range(overview.effects.middle)}"],
    )


def _curse(overview: Overview) -> ChartHeading:
    decision, first = next(iter(overview.curse.items()))
    subject = {"ship": "Winners", "promising": "Promising variants"}.get(
        decision, "Leading variants"
    )
    return _heading(
        f"{subject} showed {lift(first.observed)}; expect {lift(first.shrunk)} after launch",
        f"Average lift in {overview.metric} of leading variants that were ahead of the "
        f"{overview.reference}, by verdict",
        (
            f"{verdict_name(each, overview)}: {lift(group.observed)} observed, "
            f"{lift(group.shrunk)} expected"
            for each, group in overview.curse.items()
        ),
    )


def _sensitivity(overview: Overview) -> ChartHeading:
    assert overview.sensitivity
    found = overview.sensitivity
    detectable, change = found.detectable, f"a change of {lift.unsigned(found.wanted)}"
    return _heading(
        f"{share(found.too_small, detectable.total)} of tests were too small to detect {change}"
        if found.too_small
        else f"Every test was large enough to detect {change}",
        f"Number of sound tests, by the smallest change in {overview.metric} that each had an 80% "
        f"chance of detecting{_left_out(detectable)}",
        [f"The median test could detect {lift.unsigned(detectable.median)}"],
    )


def _faults(overview: Overview) -> ChartHeading:
    assert overview.faults
    faults = overview.faults
    failed, checked = sum(faults.failed), sum(faults.checked)
    return _heading(
        f"{failure_shares(faults)[0]} of tests {stretch_span(faults)} had a faulty split"
        if faults.stretch
        else f"{share(failed, checked)} of tests had a faulty split",
        f"Number of tests each {faults.period}, by the result of the sample-ratio check",
        [f"In all, {count(failed)} of {count(checked)} failed"],
    )


def _traits(overview: Overview) -> ChartHeading:
    pooled = {name: trait for name, trait in overview.traits.items() if trait.lift is not None}
    clear = {name: trait.lift for name, trait in pooled.items() if trait.lift and trait.is_clear}
    title = "No trait makes a clear difference"
    if clear:
        name = max(clear, key=lambda name: abs(clear[name]))
        size = lift.fitted(*(each.interval for each in pooled.values())).unsigned(clear[name])
        way = "higher" if clear[name] > 0 else "lower"
        title = f"Arms with the trait “{name}” came out {size} {way}"
    return _heading(
        title,
        f"Lift in {overview.metric} of arms with a trait over arms without it in the same test, "
        f"with {numbers.percent(1 - overview.alpha)} intervals",
        (
            f"{name}: {lift(trait.lift, trait.interval)} ({lift.interval(trait.interval)})"
            for name, trait in pooled.items()
        ),
    )


def _heading(title: str, subtitle: str, details: Iterable[str]) -> ChartHeading:
    return title, subtitle, "; ".join(details)


def _range(ends: tuple[float, float]) -> str:
    return " to ".join(map(lift, ends))


def _left_out(histogram: Histogram) -> str:
    tests = histogram.total - sum(histogram.counts)
    return f" ({count(tests)} off the scale)" if tests else ""


# Each chart's heading, and the fields that it needs besides the one that it is named after.
_CHARTS: dict[str, tuple[Callable[[Overview], ChartHeading], tuple[str, ...]]] = {
    "verdicts": (_verdicts, ("reference",)),
    "effects": (_effects, ("metric", "reference")),
    "curse": (_curse, ("metric", "reference")),
    "sensitivity": (_sensitivity, ("metric",)),
    "traits": (_traits, ("metric", "better", "alpha")),
    "faults": (_faults, ()),
}
