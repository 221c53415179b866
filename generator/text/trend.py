"""Whether the effect wore off, in words."""

from collections.abc import Iterator

from generator.model.results import PeriodEffects, Trend, TrendAxis
from generator.text import numbers
from generator.text.view import EffectScale, ResultView

CLOCKS: dict[TrendAxis, str] = {"entry": "date of entry", "exposure": "time since exposure"}


def label(clock: TrendAxis, period: PeriodEffects) -> str:
    """2–8 March; days 8–14"""
    start, end = period.start, period.end
    if isinstance(start, str) and isinstance(end, str):
        first, last = (numbers.date(day, short=True, year=False) for day in (start, end))
        if start == end:
            return last
        return f"{first.split()[0]}–{last}" if start[:7] == end[:7] else f"{first} – {last}"
    first, last = (numbers.exact(round(float(each), 2)) for each in (start, end))
    if clock == "entry":
        return f"time {last}" if first == last else f"time {first}–{last}"
    first = numbers.exact(round(float(start) + 1, 2))
    return f"day {last}" if first == last else f"days {first}–{last}"


def known(view: ResultView, trend: Trend) -> list[PeriodEffects]:
    """The periods in which the view's arm could be compared."""
    return [each for each in trend.periods if each.effects[view.arm].difference is not None]


def scale(view: ResultView, trend: Trend) -> EffectScale:
    return view.scale_for([view.comparison, *(each.effects[view.arm] for each in trend.periods)])


def course(view: ResultView, trend: Trend) -> str:
    """The gain faded; The harm grew. Empty if there is no clear drift."""
    if trend.drift == "unclear":
        return ""
    first, *_, last = (
        view.toward * (p.effects[view.arm].difference or 0) for p in known(view, trend)
    )
    worsens, running = trend.drift == "worse", view.running
    if view.margin:
        return f"The result {'is getting' if running else 'got'} {'worse' if worsens else 'safer'}"
    is_gain = (first if abs(first) > abs(last) else last) > 0
    fades = ("is fading" if running else "faded", "is growing" if running else "grew")
    return f"The {'gain' if is_gain else 'harm'} {fades[is_gain != worsens]}"


def title(view: ResultView, clock: TrendAxis) -> str:
    trend = view.metric.trends[clock]
    if trend.p_value is None:
        return "There is too little data to tell whether the effect changed"
    when = "as the test went on" if clock == "entry" else "with time since exposure"
    when = "as the test goes on" if clock == "entry" and view.running else when
    steady = "is not clearly rising or falling" if view.running else "did not clearly rise or fall"
    return f"{course(view, trend) or f'The effect {steady}'} {when}"


def _ends(view: ResultView, clock: TrendAxis) -> str:
    trend = view.metric.trends[clock]
    first, *_, last = known(view, trend)
    style = scale(view, trend)
    before, after = (style.number(*style.of(each.effects[view.arm])) for each in (first, last))
    return f"from {before} ({label(clock, first)}) to {after} ({label(clock, last)})"


def drifting(view: ResultView) -> list[TrendAxis]:
    return [clock for clock, trend in view.metric.trends.items() if trend.drift != "unclear"]


def reassurance(view: ResultView) -> str:
    """The line that stands for the section, unless the effect drifted."""
    if drifting(view):
        return ""
    is_tested = any(trend.p_value is not None for trend in view.metric.trends.values())
    return "No clear rise or fall." if is_tested else "This data cannot tell."


def findings(view: ResultView) -> Iterator[str]:
    """A paragraph for each way of telling time."""
    for clock, trend in view.metric.trends.items():
        if trend.p_value is None:
            reason = trend.unavailable["p_value"]
            yield f"By {CLOCKS[clock]}: {reason[0].lower()}{reason[1:]}"
        elif trend.drift == "unclear":
            p = view.p(trend.p_adjusted)
            yield f"By {CLOCKS[clock]}, the differences between periods show no clear trend ({p})."
        else:
            cause = {
                "entry": f"Later {view.settings.units} may differ from the first, or the change "
                "may work differently once it is no longer new.",
                "exposure": f"The same {view.settings.units} are in every period.",
            }
            yield (
                f"By {CLOCKS[clock]}, the change went {_ends(view, clock)}. Chance does not "
                f"easily explain that trend ({view.p(trend.p_adjusted)}). {cause[clock]}"
            )


def advice(view: ResultView) -> str:
    """Warns where a launch would do worse than the test's average, or a loss may not last."""
    if not view.ranked:
        return ""
    is_launch = view.verdict.decision in ("ship", "promising")
    for clock in drifting(view):
        trend = view.metric.trends[clock]
        said = f"{title(view, clock)}, {_ends(view, clock)}"
        if trend.drift == "worse" and is_launch:
            return f"{said}, so the overall figure may not last. Keep a holdout group to check."
        if trend.drift == "worse" and not view.trails:
            return f"{said}."
        if trend.drift == "better" and not is_launch:
            return f"{said}, so a longer test might end differently."
    return ""
