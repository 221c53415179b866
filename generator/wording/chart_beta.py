"""Titles and alt text for figures of Beta distributions."""

from generator.model.drawings import BetaChart, Heading
from generator.model.results import Interval
from generator.wording import numbers
from generator.wording.chart_arms import article
from generator.wording.charts import in_sentence, recited

_DENSITY = "Probability density: the higher the curve, the more plausible that rate"


def formula(shapes: tuple[float, float]) -> str:
    return "Beta({}, {})".format(*(numbers.exact(shape).replace(",", "") for shape in shapes))


def densities(request: BetaChart, intervals: list[Interval], prob_best: list[float]) -> Heading:
    names = [in_sentence(name) for name in request.curves]
    if len(names) == 1:
        span = numbers.rate.interval(intervals[0]).replace(" to ", " and ")
        finding = f"There is a 95% chance that the rate lies between {span}"
    else:
        name, chance = max(zip(names, prob_best, strict=True), key=lambda pair: pair[1])
        highest = "higher" if len(names) == 2 else "highest"
        finding = f"{name} has {article(numbers.chance(chance))} chance of the {highest} rate"
    each = recited(
        f"{name} is {formula(shapes)}, with 95% interval {numbers.rate.interval(interval)}"
        for name, shapes, interval in zip(names, request.curves.values(), intervals, strict=True)
    )
    return Heading(request.title or finding, _DENSITY, f"{finding}. {each}.")


def difference(request: BetaChart, chance: float, interval: Interval) -> tuple[Heading, list[str]]:
    """The heading, and the lines of the box."""
    first, second = map(in_sentence, request.curves)
    finding = f"There is {article(numbers.chance(chance))} chance that {second} is above {first}"
    subtitle = f"{second} minus {first}, in percentage points"
    if request.show == "histogram":
        subtitle += f": {numbers.count(request.draws)} random draws"
    exact = f"= {chance:.1%}" if 0.001 <= chance <= 0.999 else numbers.probability(chance)
    bounds = numbers.points.fitted(interval, (0, 0.1) if _is_wide(interval) else None)
    box = [f"P({second} > {first}) {exact}", f"95% credible interval: {bounds.interval(interval)}"]
    return Heading(request.title or finding, subtitle, f"{finding}. {box[1]}."), box


def _is_wide(interval: Interval) -> bool:
    """Whether whole points would do, where a worked example wants its first decimal."""
    low, high = interval
    return (high or 0) - (low or 0) > 0.1
