"""Each arm's change against the control, with its interval."""

from generator.charts import common
from generator.charts.common import DOUBTS, UNSOUND, ChartType
from generator.drawing.axes import Scale
from generator.drawing.canvas import Canvas
from generator.drawing.forest import interval_plot, label_sides
from generator.drawing.rows import PlotRow, ReferenceLine, Spacing
from generator.text import margin, numbers
from generator.text.view import ResultView


def applies(view: ResultView) -> bool:
    return any(each.difference is not None for each in view.metric.comparisons.values())


def draw(canvas: Canvas, view: ResultView) -> None:
    scale, comparisons = view.scale, view.metric.comparisons
    change = f"{view.quantity(scale)} against {view.short_control}"
    each = common.recited_arms(view, {arm: scale.stated(c) for arm, c in comparisons.items()})
    named = common.intervals(
        view, "intervals" if len(comparisons) > 1 else "interval", view.widening
    )
    subtitle = change
    if any(scale.of(comparison)[1] for comparison in comparisons.values()):
        subtitle += f", with {'its ' * (len(comparisons) == 1)}{named}"
    canvas.heading(title(view), subtitle, f"{change}: {each}")
    rows = [row._replace(note=_note(view, arm)) for arm, row in lift_rows(canvas, view).items()]
    axis = plot(canvas, view, rows)
    if view.margin:
        limit = view.toward_better(-view.margin, view.scale.relative)
        label_sides(canvas, axis(limit), view.toward, "Beyond", "Within the margin")
    else:
        label_sides(canvas, axis(0), view.toward, "Worse", "Better")
    common.key_to_marks(canvas, rows, axis, _rule(view))


def lift_rows(canvas: Canvas, view: ResultView) -> dict[str, PlotRow]:
    arms, comparisons = view.in_order(view.metric.comparisons), view.metric.comparisons
    rows = [
        common.effect_row(canvas, view, view.label(a), comparisons[a], view.scale) for a in arms
    ]
    # With the digits that the title and the page give the leading arm.
    number = view.scale.number.bare.fitted(view.scale.of(view.comparison)[1])
    rows = [row._replace(text=number(row.value, row.interval)) for row in rows]
    return {a: row._replace(bold=a == view.leader) for a, row in zip(arms, rows, strict=True)}


def plot(
    canvas: Canvas, view: ResultView, rows: list[PlotRow], spacing: Spacing | None = None
) -> Scale:
    """Draws the rows against the control's line and the thresholds that decide."""
    limits, zero = _thresholds(canvas, view), common.control_line(canvas, view)
    zero = zero._replace(label="") if limits else zero  # their names need the room
    return interval_plot(canvas, rows, view.scale.number, zero, spacing, limits)


def _thresholds(canvas: Canvas, view: ResultView) -> list[ReferenceLine]:
    metric, palette = view.metric, canvas.palette
    stated = (
        ("Smallest gain worth having", metric.min_effect, 1, palette.better),
        ("Most harm allowed", metric.guardrail, -1, palette.worse),
        ("Margin", metric.margin, -1, palette.worse),
    )
    return [
        ReferenceLine(at, f"{name}: {numbers.percent(share)}", colour, dashed=True)
        for name, share, side, colour in stated
        if share and (at := view.toward_better(side * share, view.scale.relative))
    ]


def _note(view: ResultView, arm: str) -> str:
    """Says what decides an arm's fate, where its interval does not show that."""
    if view.metric.role != "primary" or not view.ranked:
        return ""
    if arm in view.metric.unranked and not view.margin:
        return "Too small to rank"
    if view.margin and view.verdict.ruled_out.get(arm) != "guardrail":
        return margin.STATES[margin.state(view, arm) or ""].capitalize()
    if view.one_sided and view.metric.comparisons[arm].outcome == "worse":
        return "Worse, by a two-sided test"
    if view.verdict.ruled_out.get(arm) == "guardrail":
        return "Broke a guardrail"
    chance = view.metric.comparisons[arm].prob_beats_control
    if view.settings.rule == "probability" and chance is not None:
        return f"Chance: {numbers.probability(chance)}"
    loss = view.metric.variants[arm].expected_loss
    if view.settings.rule == "expected-loss" and loss is not None:
        return f"Loss: {view.difference.unsigned(loss)}"
    return ""


def _rule(view: ResultView) -> str:
    """States the threshold of a rule that the author chose in place of the intervals."""
    threshold = view.settings.threshold
    if view.metric.role != "primary" or view.settings.rule == "significance" or not threshold:
        return ""
    if view.settings.rule == "probability":
        chance = f"chance of beating {view.short_control}"
        return (
            f"The chosen rule asks only that an arm’s {chance} reach {numbers.percent(threshold)}."
        )
    limit = view.difference.unsigned(threshold)
    return (
        f"The chosen rule asks only that an arm’s expected loss be the least, and within {limit}."
    )


def title(view: ResultView) -> str:
    comparisons, control, so_far = view.metric.comparisons, view.short_control, view.so_far
    if not view.ranked:
        return UNSOUND if view.invalid else f"No arm recorded a single event{so_far}"
    if view.margin:
        safe = margin.arms_that_are(view, "cleared")
        catch = _catch(view, safe[0]) if len(safe) == 1 else ""
        return margin.chart_title(view) + (catch and f", but {catch}")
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
    did = "did" if not so_far else "are doing" if len(worse) > 1 else "is doing"
    harm = f", and {len(worse) if len(worse) > 1 else 'one'} {did} worse" if worse else ""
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
    if view.verdict.doubted:
        return "drew a warning from a check"
    return ""


CHART = ChartType(draw, applies)
