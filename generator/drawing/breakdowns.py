"""One arm against the control, broken down by metric or by segment."""

from generator.drawing.arms import forest
from generator.drawing.canvas import Canvas
from generator.drawing.rows import Row
from generator.model.results import Comparison, Effect
from generator.text import chart_leader as words
from generator.text import numbers
from generator.text.charts import Measure, Subject
from generator.text.labels import capitalised
from generator.text.numbers import Format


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
    limits = any(row.mark for row in rows)
    absolute = any(row.value is None and row.text != numbers.UNAVAILABLE for row in rows)
    notes = (
        "Tick: the most harm that the guardrail allows." * limits,
        "No dot: a difference with no relative size." * absolute,
    )
    forest(canvas, subject, _same_digits(rows, numbers.lift), numbers.lift, *notes)


def segments(canvas: Canvas, subject: Subject, column: str) -> None:
    breakdown, arm = subject.metric.segments[column], subject.featured
    overall, units = subject.metric.comparisons[arm], subject.units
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
    hidden = numbers.counted(breakdown.unpublished, "segment")
    note = f"Not shown: {hidden} too small to publish." if breakdown.unpublished else ""
    forest(canvas, subject, _same_digits(rows, measure.number.bare), measure.number, note)


def _same_digits(rows: list[Row], number: Format) -> list[Row]:
    number = number.fitted(*(row.interval for row in rows))
    return [
        row if row.value is None else row._replace(text=number(row.value, row.interval))
        for row in rows
    ]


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
