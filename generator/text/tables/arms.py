"""Tables of one metric, with a row for each arm."""

import math

from msgspec.structs import replace

from generator.model.results import Comparison
from generator.text import adjustment, margin, numbers
from generator.text.differences import printed_difference
from generator.text.headline import WITHHELD
from generator.text.labels import capitalised
from generator.text.tables.cells import Cell, Table, arm_cell, ranged, reasons_missing, tone_of
from generator.text.view import ResultView

_LOPSIDED = 1.5  # times as far


def results_table(view: ResultView) -> Table:
    metric, variants = view.metric, view.metric.variants
    counted = all(arm.events is not None for arm in variants.values())
    rows = [
        (
            arm_cell(view, name),
            Cell(numbers.count(arm.size)),
            *_recorded(view, name, counted),
            ranged(view.estimates, arm.estimate, arm.interval),
        )
        for name, arm in view.in_order(variants).items()
    ]
    measure = adjustment.quantile_name(metric) or metric.kind.heading
    basis = adjustment.basis(metric)
    figures = ("Recorded", basis.capitalize()) if basis else (*["Events"] * counted, measure)
    columns = ("Arm", capitalised(metric.of or view.settings.units), *figures)
    note = f"Each range is the {view.level} {view.anytime}interval."
    note += _skew_note(view) + adjustment.basis_note(view, [metric])
    reasons = reasons_missing(variants.values(), "estimate", "interval")
    return Table(f"{capitalised(metric.label)} by arm", columns, rows, note + reasons)


def frequentist_table(view: ResultView) -> Table:
    comparisons = view.metric.comparisons
    difference = view.difference.fitted(*(c.difference_interval for c in comparisons.values()))
    lift = numbers.lift.fitted(*(c.lift_interval for c in comparisons.values()))
    rows = [
        (
            Cell(view.result.arms[name].label, _finding(each)),
            replace(ranged(lift, each.lift, each.lift_interval), tone=tone_of(each)),
            ranged(difference.bare, printed_difference(view, name), each.difference_interval),
            _p_values(view, each),
        )
        for name, each in view.in_order(comparisons).items()
    ]
    unit = f", {difference.unit}" if difference.unit else ""
    reasons = reasons_missing(
        comparisons.values(), "difference", "lift", "lift_interval", "p_value"
    )
    return Table(
        f"Against the {view.reference}",
        ("Arm", "Lift", f"Difference{unit}", "p-value"),
        rows,
        _interval_note(view) + reasons,
    )


def margin_table(view: ResultView) -> Table:
    scale, alpha = view.scale, view.settings.alpha
    style = scale.number.fitted(*(scale.of(each)[1] for each in view.metric.comparisons.values()))
    rows = [
        (
            Cell(view.label(name), margin.STATES[each.margin.state]),
            ranged(style, *scale.of(each)),
            Cell(numbers.p_value(each.margin.p_adjusted, alpha)),
            Cell(numbers.probability(each.margin.probability)),
        )
        for name, each in view.in_order(view.metric.comparisons).items()
        if each.margin
    ]
    caption = f"Against a margin of {margin.margin_size(view)}"
    note = _interval_note(view)
    return Table(caption, ("Arm", "Change", "p-value", "Chance within"), rows, note)


def bayesian_table(view: ResultView) -> Table:
    variants, comparisons, risks = view.metric.variants, view.metric.comparisons, losses(view)
    beats = {name: numbers.probability(c.prob_beats_control) for name, c in comparisons.items()}
    rows = [
        (
            arm_cell(view, name),
            Cell(beats.get(name, "–")),
            Cell(numbers.probability(arm.prob_best)),
            Cell(risks[name]),
        )
        for name, arm in view.in_order(variants).items()
    ]
    unit = f", {view.difference.unit}" if view.difference.unit else ""
    note = "Expected loss is what choosing an arm gives up, on average, against the true best."
    return Table(
        "Chances and risks",
        ("Arm", f"Beats {view.reference}", "Best of all", f"Expected loss{unit}"),
        rows,
        note + reasons_missing(variants.values(), "prob_best", "expected_loss"),
    )


def losses(view: ResultView) -> dict[str, str]:
    """To two figures of the largest, without the run of zeros that a sure winner's loss has."""
    found = {name: arm.expected_loss for name, arm in view.metric.variants.items()}
    largest = max(loss or 0 for loss in found.values()) or 1
    least = 10.0 ** (math.floor(math.log10(largest)) - 1)
    least = min(least, 0.001) if view.metric.kind.is_rate else least  # never "1 points"
    style = replace(view.difference.bare, signed=False).fitted((-10 * least, 10 * least))
    least = min(least, 0.01) if style.money and least < 1 else least
    return {
        name: f"< {style(least)}" if loss is not None and loss < least else style(loss)
        for name, loss in found.items()
    }


def _skew_note(view: ResultView) -> str:
    """Explains a mean's interval that reaches much further on one side than its posterior."""
    for arm in view.metric.variants.values():
        (low, high), (least, most) = arm.interval or (0, 0), arm.credible_interval or (0, 0)
        if view.metric.kind.is_rate or not (low and high and least and most and arm.estimate):
            continue
        short, long = sorted((arm.estimate - low, high - arm.estimate))
        if long > _LOPSIDED * max(short, most - arm.estimate, arm.estimate - least):
            return (
                " A lopsided range allows for rare, extreme values that its arm may have missed by "
                "chance. The Bayesian curves do not."
            )
    return ""


def _recorded(view: ResultView, arm: str, counted: bool) -> list[Cell]:
    """An arm's events; and its plain figure, where its estimate is another."""
    events = view.metric.variants[arm].events or 0
    if not adjustment.basis(view.metric):
        return [Cell(numbers.count(events))] * counted
    return [Cell(adjustment.recorded(view, arm), numbers.counted(events, "event") * counted)]


def _finding(comparison: Comparison) -> str:
    if comparison.margin:
        return margin.STATES[comparison.margin.state]
    if comparison.withheld:
        return WITHHELD[comparison.withheld]
    if comparison.outcome != "unclear":
        return f"significantly {comparison.outcome}"
    return "gain too small to matter" if comparison.min_effect_ruled_out else ""


def _p_values(view: ResultView, comparison: Comparison) -> Cell:
    alpha = view.settings.alpha
    adjusted = numbers.p_value(comparison.p_adjusted, alpha)
    alone = numbers.p_value(comparison.p_value, alpha)
    return Cell(adjusted, f"{alone} alone" if view.corrected and alone != adjusted else "")


def _interval_note(view: ResultView) -> str:
    settings = view.settings
    note = f"Each range is the {view.interval_name}."
    if not view.widening:
        return note
    if settings.correction == "holm" and not settings.anytime_valid:
        return (
            f"{note} The p-values are Holm’s, and can be significant where this "
            "wider interval includes zero."
        )
    return f"{note} The p-values are corrected to match ({view.correction})."
