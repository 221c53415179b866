"""The leading arm's change on every metric."""

from generator.charts import common
from generator.charts.common import UNSOUND, ChartType, effect_row, recited
from generator.drawing.canvas import Canvas
from generator.drawing.forest import interval_plot
from generator.drawing.rows import PlotRow
from generator.text import margin, numbers
from generator.text.labels import capitalised
from generator.text.view import ResultView


def draw(canvas: Canvas, view: ResultView) -> None:
    views = [ResultView(view.result, name) for name in view.result.metrics]
    measured = [each for each in views if each.comparison.difference is not None]
    pair = f"{view.short_name(view.arm)} against {view.short_control}"
    several = {"arms": view.corrected, "metrics": len(views) > 2 and views[-1].widening}
    widening = " and ".join(what for what, allowed in several.items() if allowed)
    named = common.intervals(view, "intervals", widening and f"several {widening}")
    subtitle = f"Relative change for {pair}, with {named}"
    each = recited(
        f"{v.metric.label} {v.scale_for([v.comparison]).stated(v.comparison)}" for v in measured
    )
    canvas.heading(UNSOUND if view.invalid else _title(views), subtitle, f"{subtitle}: {each}")
    rows = [_row(canvas, each) for each in views]
    absolute = any(each.comparison.lift is None for each in measured)
    harm = any(each.metric.guardrail or each.margin for each in measured)
    gain = any(each.metric.min_effect and not each.metric.guardrail for each in measured)
    ticks = ("the most harm allowed" * harm, "the smallest gain worth having" * gain)
    notes = (
        f"Tick: {', or '.join(filter(None, ticks))}." * any(row.mark for row in rows),
        "No dot: a difference with no relative size." * absolute,
    )
    zero = common.control_line(canvas, view)
    common.key_to_marks(canvas, rows, interval_plot(canvas, rows, numbers.lift, zero), *notes)


def _row(canvas: Canvas, view: ResultView) -> PlotRow:
    metric, comparison = view.metric, view.comparison
    row = PlotRow(capitalised(metric.label), canvas.palette.muted, text=numbers.UNAVAILABLE)
    if comparison.difference is not None:
        row = effect_row(canvas, view, row.label, comparison, view.scale_for([comparison]))
        if comparison.lift is None:  # it has no place on an axis of lifts
            row = row._replace(value=None, interval=None)
        elif limits := [each for each in (metric.guardrail, metric.margin) if each]:
            row = row._replace(mark=-view.toward * min(limits))
        elif metric.min_effect:
            row = row._replace(mark=view.toward * metric.min_effect)
    state = "" if view.invalid else comparison.guardrail or ""
    limit = numbers.percent(metric.guardrail or 0)
    notes = (
        "Primary" * (metric.role == "primary"),
        f"{limit} guardrail {state}".strip() * (metric.guardrail is not None),
        "" if view.invalid else margin.STATES.get(margin.state(view) or "", ""),
        "lower is better" * (view.toward < 0),
    )
    note = ", ".join(filter(None, notes)).capitalize()
    return row._replace(note=note, bold=metric.role == "primary")


def _title(views: list[ResultView]) -> str:
    def metrics(state: str) -> str:
        found = [v for v in views if state in (v.comparison.outcome, v.comparison.guardrail)]
        if len(found) > 2:
            return f"{len(found)} metrics"
        return numbers.joined(each.short_metric for each in found) if found else ""

    arm, so_far = views[0].short_name(views[0].arm), views[0].so_far
    better, worse, broken, unresolved = map(metrics, ("better", "worse", "broken", "unresolved"))
    harm = f"broke the guardrail on {broken}" if broken else worse and f"did worse on {worse}"
    if views[0].margin and not broken:
        harm = unresolved and f"the guardrail on {unresolved} is not cleared"
        return margin.arm_title(views[0], views[0].arm) + (harm and f", and {harm}")
    if not better:
        return f"{arm} {harm or 'made no clear difference to any metric'}{so_far}"
    harm = harm or (unresolved and f"has not cleared the guardrail on {unresolved}")
    return f"{arm} did better on {better}{so_far}" + (harm and f", but {harm}")


CHART = ChartType(draw, lambda view: len(view.result.metrics) > 1, needs_all_metrics=True)
