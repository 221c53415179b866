"""The charts that show every arm: traffic, estimates, lifts and posteriors."""

from generator.drawing.canvas import Canvas
from generator.drawing.densities import Density, can_overlay, overlay, ridges, visible_span
from generator.drawing.rows import Reference, Row, bar_plot, interval_plot
from generator.text import chart_arms as words
from generator.text import numbers
from generator.text.charts import Measure, Subject
from generator.text.numbers import Format


def traffic(canvas: Canvas, subject: Subject) -> None:
    canvas.heading(words.traffic(subject))
    bar_plot(canvas, list(traffic_rows(canvas, subject).values()), numbers.rate)
    check = subject.result.checks.sample_ratio
    if check.passed is not None:
        plan = "an even split" if check.assumed_equal else "the plan"
        canvas.note(f"Ticks mark {plan}. Sample-ratio check: {words.split_p(check)}")


def traffic_rows(canvas: Canvas, subject: Subject) -> dict[str, Row]:
    check, share = subject.result.checks.sample_ratio, words.share_format(subject)
    amiss = words.furthest_from_plan(subject) if check.passed is False else None
    picked = () if subject.invalid else (subject.result.control, subject.leader)
    return {
        arm: Row(
            subject.label(arm),
            canvas.tint(_colour(canvas, subject, arm), 1 if arm in picked else 0.6),
            value,
            text=share(value),
            bold=arm == amiss,
            mark=None if check.passed is None else check.planned.get(arm),
        )
        for arm, value in words.shares(subject).items()
    }


def estimates(canvas: Canvas, subject: Subject) -> None:
    variants, control = subject.metric.variants, subject.result.control
    number = numbers.value_format(subject.metric).fitted(*(v.interval for v in variants.values()))
    canvas.heading(words.estimates(subject, number))
    rows = [
        Row(
            subject.label(arm),
            _colour(canvas, subject, arm),
            each.estimate,
            each.interval,
            number.bare(each.estimate),
            bold=arm == subject.leader,
        )
        for arm, each in variants.items()
    ]
    level = variants[control].estimate
    reference = None
    if level is not None:
        reference = Reference(level, subject.role.capitalize(), canvas.palette.control, dashed=True)
    interval_plot(canvas, rows, number, reference)


def lifts(canvas: Canvas, subject: Subject) -> None:
    measure = subject.measure(subject.metric.comparisons.values())
    canvas.heading(words.lifts(subject, measure))
    rows = list(lift_rows(canvas, subject, measure).values())
    forest(canvas, subject, rows, measure.number)


def lift_rows(canvas: Canvas, subject: Subject, measure: Measure) -> dict[str, Row]:
    comparisons = subject.metric.comparisons
    number = measure.number.bare.fitted(*(measure.of(each)[1] for each in comparisons.values()))
    rows = {}
    for arm, comparison in comparisons.items():
        value, interval = measure.of(comparison)
        rows[arm] = Row(
            subject.label(arm),
            _colour(canvas, subject, arm),
            value,
            interval,
            number(value, interval),
            bold=arm == subject.leader,
            hollow=subject.invalid or comparison.outcome == "unclear",
        )
    return rows


def posteriors(canvas: Canvas, subject: Subject) -> None:
    canvas.heading(words.posteriors(subject))
    number, curves = numbers.value_format(subject.metric), subject.curves
    densities = []
    for arm, curve in curves.posteriors.items():
        chance = subject.metric.variants[arm].prob_best if subject.ranked else None
        detail = "" if chance is None else numbers.probability(chance)
        colour = _colour(canvas, subject, arm)
        densities.append(Density(subject.label(arm), colour, curve, detail, arm == subject.leader))
    span = visible_span(list(curves.posteriors.values()))
    muted = canvas.palette.muted
    prior = [Density("Prior", muted, curves.prior, dashed=True)] if curves.prior else []
    if len(densities) <= 2 and subject.ranked and can_overlay(densities):
        labelled = [
            each._replace(detail=each.detail and f"Chance best: {each.detail}")
            for each in densities
        ]
        overlay(canvas, labelled + prior, number, span)
    else:
        column = "Chance best" if any(each.detail for each in densities) else ""
        ridges(canvas, densities + prior, number, span, column)


def control_line(canvas: Canvas, subject: Subject) -> Reference:
    return Reference(0, subject.label(subject.result.control), canvas.palette.control)


def forest(canvas: Canvas, subject: Subject, rows: list[Row], number: Format, *notes: str) -> None:
    """Intervals against the control's line, with a key to whichever marks they need."""
    arrows = interval_plot(canvas, rows, number, control_line(canvas, subject))
    hollow = not subject.invalid and any(row.hollow and row.value is not None for row in rows)
    key = (
        "Hollow dot: the gap could be chance." * hollow,
        "Arrow: the interval runs on." * arrows,
        *notes,
    )
    canvas.note(" ".join(filter(None, key)))


def _colour(canvas: Canvas, subject: Subject, arm: str) -> str:
    palette = canvas.palette
    if subject.invalid:
        return palette.muted
    if arm == subject.result.control:
        return palette.control
    return palette.treatment if arm == subject.leader else palette.muted
