"""What a chart declares, and the words and marks that several charts share."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from generator import names
from generator.drawing.axes import Scale
from generator.drawing.canvas import Canvas
from generator.drawing.rows import PlotRow, ReferenceLine
from generator.model.results import Comparison, Effect
from generator.problems import Problem, ProblemError
from generator.text import numbers
from generator.text.numbers import Format
from generator.text.view import EffectScale, ResultView

UNSOUND = "The test failed a validity check, so these figures cannot be trusted"
DOUBTS = {
    None: "but that could be chance",
    "small-counts": "but on too few events to judge",
    "skew": "but on values too skewed to judge",
}

_DEAD_HEAT = 0.02  # between two chances of being best
_MOST_LISTED = 4  # in alt text


class ChartType(NamedTuple):
    """The `needs` say what evidence, besides each arm's totals, the chart's shown source holds."""

    draw: Callable[[Canvas, ResultView], None]
    applies: Callable[[ResultView], object]
    needs_all_metrics: bool = False
    needs_segments: bool = False
    needs_timeline: bool = False
    needs_periods: bool = False
    shown_if_invalid: bool = False


def known(kind: str, name: str, choices: Collection[str]) -> str:
    """Finds a name among the choices, or raises a problem that suggests the nearest."""
    if (found := names.find(name, choices)) is None:
        cause = f"This result has no {kind} '{name}'."
        raise ProblemError(Problem(cause, names.suggest(name, choices)))
    return found


def recited(items: Iterable[str]) -> str:
    """The first few of a list, for alt text."""
    found = list(items)
    rest = len(found) - _MOST_LISTED
    return "; ".join(found[:_MOST_LISTED]) + (f"; and {rest} more" if rest > 0 else "")


def recited_arms(view: ResultView, figures: dict[str, str]) -> str:
    """Arms with their figures, for alt text. The leader is never among those left out."""
    arms = sorted(view.in_order(figures), key=lambda arm: arm != view.leader)
    return recited(f"{view.short_name(arm)} {figures[arm]}" for arm in arms)


def likeliest(chances: list[tuple[str, float]], best: str) -> str:
    """Names the front runner, unless a rival is as good as level with it."""
    (name, chance), *rivals = sorted(chances, key=lambda pair: -pair[1])
    if rivals and chance - rivals[0][1] < _DEAD_HEAT:
        return f"{'Neither' if len(rivals) == 1 else 'None'} stands out as {best}"
    return f"{name} has {a_chance(chance)} of being {best}"


def a_chance(probability: float) -> str:
    """a 93% chance; an 86% chance"""
    chance = numbers.chance(probability)
    return f"{'an' if chance.startswith(('8', '11%', '18%')) else 'a'} {chance} chance"


def compared(view: ResultView, scale: EffectScale) -> str:
    """Relative change in spend for B against A"""
    return f"{view.quantity(scale)} for {view.short_name(view.arm)} against {view.short_control}"


def arm_colour(canvas: Canvas, view: ResultView, arm: str) -> str:
    if arm == view.result.control and not view.invalid:
        return canvas.palette.control
    return canvas.palette.treatment if arm == view.leader else canvas.palette.muted


def intervals(view: ResultView, noun: str, widening: str) -> str:
    """95% anytime-valid intervals, widened for 3 comparisons"""
    one_sided = view.one_sided and view.metric.role != "guardrail"
    kind = view.anytime + "one-sided " * one_sided
    return f"{view.level} {kind}{noun}" + (widening and f", widened for {widening}")


def control_line(canvas: Canvas, view: ResultView) -> ReferenceLine:
    return ReferenceLine(0, view.label(view.result.control), canvas.palette.control)


def change_colour(canvas: Canvas, view: ResultView, effect: Comparison | Effect) -> str:
    return canvas.palette.of_change("unclear" if view.invalid else effect.outcome)


def effect_row(
    canvas: Canvas, view: ResultView, label: str, effect: Comparison | Effect, scale: EffectScale
) -> PlotRow:
    """A row of a forest plot, coloured by its outcome."""
    colour, (value, interval) = change_colour(canvas, view, effect), scale.of(effect)
    hollow = not view.invalid and effect.outcome == "unclear"
    return PlotRow(label, colour, value, interval, scale.number(value, interval), hollow=hollow)


def same_digits(rows: list[PlotRow], number: Format) -> list[PlotRow]:
    number = number.fitted(*(row.interval for row in rows))
    return [
        row if row.value is None else row._replace(text=number(row.value, row.interval))
        for row in rows
    ]


def key_to_marks(canvas: Canvas, rows: Sequence[PlotRow], scale: Scale, *notes: str) -> None:
    """Explains under a forest plot whichever marks it has."""
    shown = [row for row in rows if row.value is not None and scale.covers(row.value)]
    ends = (end for row in shown for end in row.interval or ())
    marks = {
        "Hollow dot: the gap could be chance.": any(row.hollow for row in shown),
        "Arrow: the interval runs on.": any(end is None or not scale.covers(end) for end in ends),
        "Triangle: off the scale.": len(shown) < sum(row.value is not None for row in rows),
    }
    canvas.note(" ".join([*(key for key, used in marks.items() if used), *filter(None, notes)]))
