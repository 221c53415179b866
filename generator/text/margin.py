"""A non-inferiority test in words. It asks whether an arm is safe, never whether it is better."""

from generator.model.checks import KeyFigure
from generator.text import numbers
from generator.text.view import ResultView

STATES = {
    "cleared": "within the margin",
    "broken": "beyond the margin",
    "unresolved": "may be beyond the margin",
}


def margin_size(view: ResultView) -> str:
    return numbers.percent(view.margin or 0)


def harm(view: ResultView) -> str:
    """a fall of more than 5% in purchases"""
    way = "fall" if view.toward > 0 else "rise"
    return f"a {way} of more than {margin_size(view)} in {view.metric_name}"


def state(view: ResultView, arm: str | None = None) -> str | None:
    found = view.metric.comparisons[arm or view.arm].margin
    return found.state if found else None


def arms_that_are(view: ResultView, wanted: str) -> list[str]:
    return [arm for arm in view.metric.comparisons if state(view, arm) == wanted]


def worst_case(view: ResultView) -> str | None:
    """2.0% lower: the end of the interval on the side of harm, if it is on that side."""
    scale = view.scale_for([view.comparison])
    end = (scale.of(view.comparison)[1] or (None, None))[view.toward < 0]
    if end is None or view.toward * end >= 0:
        return None
    interval = scale.of(view.comparison)[1]
    return f"{scale.number.unsigned(end, interval)} {'lower' if end < 0 else 'higher'}"


def margin_figure(view: ResultView) -> KeyFigure | None:
    """How sure we are that the harm is tolerable."""
    found = view.comparison.margin
    if not found or found.probability is None or view.no_events:
        return None
    test = f"Non-inferiority test: {view.p(found.p_adjusted)}"
    return KeyFigure(
        f"Chance that {view.arm_name} is within the {margin_size(view)} margin",
        numbers.probability(found.probability),
        "Too few events, or too much skew, to trust that" if found.withheld else test,
    )


def frequentist_reading(view: ResultView) -> str:
    found, arm = view.comparison.margin, view.arm_name
    if not found or found.p_adjusted is None:
        return "The test could not be run on this data."
    if found.withheld:
        return (
            f"The interval for {arm} stops short of the margin, but there are too few events, or "
            "the values are too skewed, to rely on that."
        )
    if found.state == "broken":
        return f"The whole interval for {arm} lies beyond the margin: it shows {harm(view)}."
    does = "rules out" if found.state == "cleared" else "cannot rule out"
    level = numbers.percent(view.settings.alpha)
    said = f"For {arm}, the test {does} {harm(view)} at the {level} level"
    said += f" ({view.p(found.p_adjusted)}, {view.settings.alternative})."
    if view.comparison.outcome == "worse":
        return f"{said} It does show some harm."
    if found.state == "unresolved":
        return f"{said} Nor does it show that there is any harm."
    return f"{said} That does not show that the arms are equal."


def bayesian_reading(view: ResultView) -> str:
    found = view.comparison.margin
    if not found or found.probability is None:
        return "No probability can be given from this data."
    said = (
        f"The chance that {view.arm_name} is no more than {margin_size(view)} worse than the "
        f"{view.reference} is {numbers.chance(found.probability)}."
    )
    if found.state == "cleared" or found.withheld or found.probability < 0.9:
        return said
    bar = numbers.percent(1 - view.settings.alpha / (1 if view.one_sided else 2))
    more = view.corrected or view.settings.anytime_valid
    return f"{said} The test asks for the equivalent of {'more than ' * more}{bar}."


def power_reading(view: ResultView) -> str:
    power, units = view.metric.power, view.settings.units
    if power is None or power.power is None:
        return "With this data, there is no telling what margin the test could have cleared."
    target, has = numbers.percent(power.target), "has" if view.running else "had"
    said = (
        f"If {view.arm_name} is truly level with the {view.reference}, a test of "
        f"{numbers.count(power.size)} {units} {has} a chance of {numbers.chance(power.power)} of "
        f"clearing the {margin_size(view)} margin."
    )
    if power.needed_size and power.power < power.target:
        said += f" Reaching {target} would take {numbers.about(power.needed_size)} {units} in all."
    if power.tightest_margin:
        tightest = numbers.lift.unsigned(power.tightest_margin)
        said += f" The tightest margin that it could clear with {target} power is {tightest}."
    return said


def arm_title(view: ResultView, arm: str) -> str:
    verb = {"cleared": "is no", "broken": "is"}.get(state(view, arm) or "", "could be")
    worse = f"more than {margin_size(view)} worse than {view.short_control}"
    return f"{view.short_name(arm)} {verb} {worse}"


def chart_title(view: ResultView) -> str:
    safe, harmful = arms_that_are(view, "cleared"), arms_that_are(view, "broken")
    size, control = margin_size(view), view.short_control
    if view.challengers == 1 or len(safe) == 1:
        return arm_title(view, next(iter(safe), view.arm))
    if safe:
        return f"{len(safe)} arms are no more than {size} worse than {control}"
    verb = "is" if len(harmful) == view.challengers else "could be"
    return f"Every arm {verb} more than {size} worse than {control}"
