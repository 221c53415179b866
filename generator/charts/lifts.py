"""Each arm's change against the control, with its interval."""

from generator.charts.common import DOUBTS, UNSOUND, ChartType, arm_colour, forest, recited_arms
from generator.drawing.canvas import Canvas
from generator.drawing.rows import PlotRow
from generator.text.view import ResultView


def applies(view: ResultView) -> bool:
    return any(each.difference is not None for each in view.metric.comparisons.values())


def draw(canvas: Canvas, view: ResultView) -> None:
    scale, change = view.scale, view.quantity(view.scale)
    each = recited_arms(view, {arm: scale.stated(c) for arm, c in view.metric.comparisons.items()})
    canvas.heading(title(view), f"{change}, with {_intervals(view)}", f"{change}: {each}")
    forest(canvas, view, list(lift_rows(canvas, view).values()), scale.number)


def lift_rows(canvas: Canvas, view: ResultView) -> dict[str, PlotRow]:
    comparisons, scale = view.metric.comparisons, view.scale
    number = scale.number.bare.fitted(*(scale.of(each)[1] for each in comparisons.values()))
    return {
        arm: PlotRow(
            view.label(arm),
            arm_colour(canvas, view, arm),
            *scale.of(each),
            number(*scale.of(each)),
            bold=arm == view.leader,
            hollow=view.invalid or each.outcome == "unclear",
        )
        for arm, each in comparisons.items()
    }


def title(view: ResultView) -> str:
    comparisons, control, so_far = view.metric.comparisons, view.short_control, view.so_far
    if not view.ranked:
        return UNSOUND if view.invalid else f"No arm recorded a single event{so_far}"
    better = [arm for arm, each in comparisons.items() if each.outcome == "better"]
    worse = [arm for arm, each in comparisons.items() if each.outcome == "worse"]
    if better:
        arm = max(better, key=lambda arm: abs(view.scale.of(comparisons[arm])[0] or 0))
        name, number = view.short_name(arm), view.scale.number
        change, catch = view.scale.of(comparisons[arm]), _catch(view, arm)
        if len(better) > 1:
            beat = f"{len(better)} arms {'are beating' if so_far else 'beat'} {control}"
            return f"{beat}, led by {name} at {number(*change)}" + (catch and f", which {catch}")
        verb, gap = "is beating" if so_far else "beat", number.unsigned(*change)
        return f"{name} {verb} {control} by {gap}" + (catch and f", but {catch}")
    if len(comparisons) == 1:
        return _gap(view, view.arm)
    if len(worse) == len(comparisons):
        return f"Every arm did worse than {control}{so_far}"
    if (named := view.verdict.variant) and view.name == view.result.primary:
        return _gap(view, named)
    harm = f", and {len(worse) if len(worse) > 1 else 'one'} did worse" if worse else ""
    return f"No arm {'has clearly beaten' if so_far else 'clearly beat'} {control}{harm}"


def _gap(view: ResultView, arm: str) -> str:
    """Describes an arm that is not clearly better than the control."""
    name, control = view.short_name(arm), view.short_control
    comparison = view.metric.comparisons[arm]
    (value, interval), was = view.scale.of(comparison), "is" if view.running else "was"
    if value is None:
        return f"{name} could not be compared with {control}"
    if not value:
        return f"{name} {was} level with {control}{view.so_far}"
    gap = f"{view.scale.number.unsigned(value, interval)} {'higher' if value > 0 else 'lower'}"
    ending = "a clear loss" if comparison.outcome == "worse" else DOUBTS[comparison.withheld]
    return f"{name} {was} {gap} than {control}{view.so_far}, {ending}"


def _catch(view: ResultView, arm: str) -> str:
    """Says what keeps a winner on this metric from being the choice."""
    if view.verdict.ruled_out.get(arm) == "guardrail":
        return "broke a guardrail"
    if view.metric.comparisons[arm].min_effect_ruled_out:
        return "fell short of a gain worth having"
    if arm == view.verdict.variant and view.verdict.unresolved_guardrails:
        return "has not cleared a guardrail"
    return ""


def _intervals(view: ResultView) -> str:
    """Names the intervals, with whatever sets them apart from the plain kind."""
    words = {
        "its": view.challengers == 1,
        view.level: True,
        "anytime-valid": view.settings.anytime_valid,
        "one-sided": view.one_sided and view.metric.role != "guardrail",
        "simultaneous" if view.settings.correction == "dunnett" else "Bonferroni": view.corrected,
        "intervals" if view.challengers > 1 else "interval": True,
    }
    return " ".join(word for word, needed in words.items() if needed)


CHART = ChartType(draw, applies)
