"""Units that were seen in more than one arm."""

from generator.definition.design import Design
from generator.model.results import Check, Crossover, KeyFigure
from generator.model.summaries import Arms, RowCounts
from generator.text import numbers

_LARGEST_SHARE = 0.01


def measure(arms: Arms, rows: RowCounts | None) -> Crossover | None:
    if not (crossed := rows and rows.units_in_two_arms):
        return None
    share = crossed / (crossed + sum(arm.size for arm in arms.values()))
    return Crossover(crossed, share, share <= _LARGEST_SHARE)


def check(design: Design, found: Crossover | None) -> Check:
    if found is None or found.passed:
        return Check("crossover", "passed")
    share, count = numbers.rate(found.share), f"{numbers.count(found.units)} {design.units}"
    figure = KeyFigure("Seen in more than one arm", share, count, "worse")
    finding = f"{share} of {design.units} were in more than one arm"
    return Check("crossover", "failed", finding, figure=figure)
