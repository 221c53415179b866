"""One arm against the control, broken down by metric or by segment."""

from generator.figures.arms import control_line, dots_key
from generator.figures.canvas import Canvas
from generator.figures.rows import Row, interval_plot
from generator.model.results import Comparison, Effect
from generator.wording import chart_leader as words
from generator.wording import numbers
from generator.wording.charts import Measure, Subject, capitalised


def scorecard(canvas: Canvas, subject: Subject) -> None:
    subject = Subject(subject.result)  # every row follows the primary metric's leader
    rows, stated = [], {}
    for key, metric in subject.result.metrics.items():
        comparison = metric.comparisons.get(subject.featured)
        row = Row(capitalised(metric.label), canvas.palette.muted, text=numbers.UNAVAILABLE)
        if comparison and comparison.difference is not None:
            measure = Subject(subject.result, key).measure([comparison])
            stated[metric.label] = measure.stated(comparison)
            row = _row(canvas, subject, row.label, comparison, measure)
            if not measure.relative:  # it has no place on an axis of lifts
                row = row._replace(value=None, interval=None)
            elif metric.guardrail is not None:
                row = row._replace(mark=metric.guardrail * (1 if metric.better == "lower" else -1))
        note = words.standing(subject, metric, comparison)
        rows.append(row._replace(note=note, bold=metric.role == "primary"))
    canvas.heading(words.scorecard(subject, stated))
    interval_plot(canvas, rows, numbers.lift, control_line(canvas, subject))
    notes = (
        dots_key(subject, rows),
        any(row.mark for row in rows) and "A tick marks the most harm that a guardrail allows.",
        any(row.value is None and row.text != numbers.UNAVAILABLE for row in rows)
        and "A row with no dot has a difference but no relative change.",
    )
    canvas.note(" ".join(filter(None, notes)))


def segments(canvas: Canvas, subject: Subject, column: str) -> None:
    breakdown, arm = subject.metric.segments[column], subject.featured
    overall, units = subject.metric.comparisons[arm], subject.result.settings.units
    effects = [each.effects[arm] for each in breakdown.segments.values() if arm in each.effects]
    measure = subject.measure([overall, *effects])
    canvas.heading(words.segments(subject, column, breakdown, measure))
    rows = [_row(canvas, subject, f"All {units}", overall, measure)._replace(bold=True)]
    for name, segment in breakdown.segments.items():
        row = Row(name, canvas.palette.muted, text=numbers.UNAVAILABLE)
        if arm in segment.effects:
            row = _row(canvas, subject, name, segment.effects[arm], measure)
        if segment.sample_ratio.passed is False:
            row = row._replace(note="Failed the split check", colour=canvas.palette.muted)
        rows.append(row)
    interval_plot(canvas, rows, measure.number, control_line(canvas, subject))
    hidden = numbers.counted(breakdown.unpublished, "segment")
    left_out = f" Not shown: {hidden} too small to publish." if breakdown.unpublished else ""
    canvas.note(dots_key(subject, rows) + left_out)


def _row(
    canvas: Canvas, subject: Subject, label: str, effect: Comparison | Effect, measure: Measure
) -> Row:
    palette, (value, interval) = canvas.palette, measure.of(effect)
    outcome = "unclear" if subject.invalid else effect.outcome
    colour = palette.treatment if outcome == "worse" else palette.difference
    return Row(
        label,
        palette.muted if subject.invalid else colour,
        value,
        interval,
        measure.number(value, interval),
        hollow=outcome == "unclear",
    )
