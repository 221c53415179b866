"""Titles and alt text for figures of Beta distributions."""

from collections.abc import Sequence

from msgspec.structs import replace

from generator.model.drawings import BetaChart, Heading
from generator.model.results import Interval
from generator.text import numbers
from generator.text.chart_arms import a_chance, likeliest
from generator.text.charts import in_sentence, recited

_DENSITY = "Probability density of the true rate"


def formula(shapes: tuple[float, float]) -> str:
    return "Beta({}, {})".format(*(numbers.exact(shape).replace(",", "") for shape in shapes))


def densities(request: BetaChart, intervals: Sequence[Interval], prob_best: list[float]) -> Heading:
    names = [in_sentence(name) for name in request.curves]
    if len(names) == 1:
        span = numbers.rate.interval(intervals[0]).replace(" to ", " and ")
        finding = f"There is a 95% chance that the rate lies between {span}"
    else:
        highest = "the higher" if len(names) == 2 else "the highest"
        finding = likeliest(list(zip(names, prob_best, strict=True)), highest)
    each = recited(
        f"{name} is {formula(shapes)}, with 95% interval {numbers.rate.interval(interval)}"
        for name, shapes, interval in zip(names, request.curves.values(), intervals, strict=True)
    )
    return Heading(request.title or finding, _DENSITY, f"{finding}. {each}.")


def difference(request: BetaChart, chance: float, interval: Interval) -> tuple[Heading, list[str]]:
    """The heading, and the lines of the box."""
    first, second = map(in_sentence, request.curves)
    finding = f"There is {a_chance(chance)} that {second} is above {first}"
    subtitle = f"{second} minus {first}, in percentage points"
    if request.show == "histogram":
        subtitle += f": {numbers.count(request.draws)} random draws"
    exact = f"= {chance:.1%}" if 0.001 <= chance <= 0.999 else numbers.probability(chance)
    bounds = numbers.points.fitted(interval)
    bounds = replace(bounds, decimals=bounds.decimals or 1)  # a worked example shows its decimal
    box = [f"P({second} > {first}) {exact}", f"95% credible interval: {bounds.interval(interval)}"]
    return Heading(request.title or finding, subtitle, f"{finding}. {box[1]}."), box
