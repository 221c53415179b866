"""A report's tables as text, for the page and the terminal alike.

None has more than four columns, so that each fits a phone; an interval goes under its value.
"""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from generator.model.frozen import Frozen
from generator.model.results import Alternative, Comparison, Effect, Estimate, Interval
from generator.model.summaries import EventCounts
from generator.text import adjustment, margin, numbers
from generator.text.differences import printed_difference
from generator.text.headline import GUARDRAIL_TONES, WITHHELD, decision_label
from generator.text.labels import capitalised, quoted
from generator.text.segments import small_groups_note
from generator.text.view import ResultView, with_interval
from generator.text.windows import window


class Cell(Frozen, frozen=True):
    text: str
    detail: str = ""
    tone: str = ""  # "better", "worse" or "caution"; the words always say so too


class Table(Frozen, frozen=True):
    caption: str
    columns: tuple[str, ...]
    rows: Sequence[tuple[Cell, ...]]
    note: str = ""


def results_table(view: ResultView) -> Table:
    metric, variants = view.metric, view.metric.variants
    counted = all(arm.events is not None for arm in variants.values())
    rows = [
        (
            _arm(view, name),
            Cell(numbers.count(arm.size)),
            *_recorded(view, name, counted),
            _ranged(view.estimates, arm.estimate, arm.interval),
        )
        for name, arm in view.in_order(variants).items()
    ]
    measure = adjustment.quantile_name(metric) or metric.kind.heading
    basis = adjustment.basis(metric)
    figures = ("Recorded", basis.capitalize()) if basis else (*["Events"] * counted, measure)
    columns = ("Arm", capitalised(metric.of or view.settings.units), *figures)
    kind = "anytime-valid " * view.settings.anytime_valid
    note = f"Each range is the {view.level} {kind}interval."
    note += adjustment.basis_note(view, [metric])
    reasons = _reasons(variants.values(), "estimate", "interval")
    return Table(f"{capitalised(metric.label)} by arm", columns, rows, note + reasons)


def _recorded(view: ResultView, arm: str, counted: bool) -> list[Cell]:
    """An arm's events; and its plain figure, where its estimate is another."""
    events = view.metric.variants[arm].events or 0
    if not adjustment.basis(view.metric):
        return [Cell(numbers.count(events))] * counted
    return [Cell(adjustment.recorded(view, arm), numbers.counted(events, "event") * counted)]


def frequentist_table(view: ResultView) -> Table:
    comparisons = view.metric.comparisons
    difference = view.difference.fitted(*(c.difference_interval for c in comparisons.values()))
    lift = numbers.lift.fitted(*(c.lift_interval for c in comparisons.values()))
    rows = [
        (
            Cell(view.result.arms[name].label, _finding(each)),
            replace(_ranged(lift, each.lift, each.lift_interval), tone=_tone(each)),
            _ranged(difference.bare, printed_difference(view, name), each.difference_interval),
            _p_values(view, each),
        )
        for name, each in view.in_order(comparisons).items()
    ]
    unit = f", {difference.unit}" if difference.unit else ""
    reasons = _reasons(comparisons.values(), "difference", "lift", "lift_interval", "p_value")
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
            _ranged(style, *scale.of(each)),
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
            _arm(view, name),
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
        note + _reasons(variants.values(), "prob_best", "expected_loss"),
    )


def scorecard_table(view: ResultView) -> Table:
    """Every metric, for the view's arm."""
    stories = [ResultView(view.result, name, view.arm) for name in view.result.metrics]
    rows = [
        (
            Cell(capitalised(each.metric.label), _role(each)),
            Cell(
                each.estimate(each.arm), f"v\N{NO-BREAK SPACE}{each.estimate(each.result.control)}"
            ),
            Cell(*each.change(), _tone(each.comparison)),
            _reading(each),
        )
        for each in stories
    ]
    named: dict[str, list[str]] = {}
    for each in stories:
        named.setdefault(each.interval_name, []).append(each.metric_name)
    first, *others = named
    note = f"Each range is the {first}"
    note += (
        "".join(f"; for {numbers.joined(named[name])}, it is the {name}" for name in others) + "."
    )
    note += adjustment.basis_note(view, list(view.result.metrics.values()))
    return Table(
        f"{view.arm_name} against {view.control}",
        ("Metric", "Result", "Change", "Reading"),
        rows,
        note + _reasons((each.comparison for each in stories), "difference", "p_value"),
    )


def other_scorecards(view: ResultView, *, broken: bool) -> dict[str, Table]:
    """By name, the other arms that broke a guardrail, or else those that broke none."""
    return {
        other.arm_name: scorecard_table(other)
        for other in view.others()
        if broken == any(each.comparison.guardrail == "broken" for each in other.guardrails())
    }


def segments_table(view: ResultView, column: str) -> Table:
    view, breakdown = view.in_segments(column), view.metric.segments[column]
    effects = {name: segment.effects[view.arm] for name, segment in breakdown.segments.items()}
    scale, label = view.segment_scale, view.segment_label(column)
    style = scale.number.fitted(*(scale.of(each)[1] for each in effects.values()))
    rows = [
        (
            Cell(name),
            Cell(numbers.count(breakdown.segments[name].size)),
            replace(_ranged(style, *scale.of(effect)), tone=_tone(effect)),
        )
        for name, effect in effects.items()
    ]
    kind = "anytime-valid " * view.settings.anytime_valid
    note = (
        f"The {view.level} {kind}intervals are widened for every segment looked at. "
        f"{small_groups_note(breakdown)}"
    )
    return Table(
        f"{view.arm_name} against {view.control}, by {label}",
        (capitalised(label), capitalised(view.settings.units), "Change"),
        rows,
        note.strip() + _reasons(effects.values(), "difference", "difference_interval"),
    )


def robustness_table(view: ResultView) -> Table:
    result = view.result
    lift = numbers.lift.fitted(view.comparison.lift_interval)
    verdict, found, seeks_gain = view.verdict, view.comparison, not view.margin
    published = Alternative(
        "As published",
        verdict.decision,
        verdict.variant,
        found.lift,
        found.prob_beats_control,
        True,
    )
    rows = [
        (
            Cell(each.change),
            Cell(
                decision_label(result, each.decision),
                "" if each.variant in (None, view.arm) else result.arms[str(each.variant)].label,
                "" if each.holds else "caution",
            ),
            Cell(lift(each.lift)),
            *[Cell(numbers.probability(each.prob_beats_control))] * seeks_gain,
        )
        for each in (published, *result.robustness)
    ]
    columns: tuple[str, ...] = ("Analysis", "Verdict", "Change")
    if seeks_gain:
        columns = ("Analysis", "Verdict", "Lift", f"Beats {view.reference}")
    doubts = any(each.uses_prior for each in result.robustness)
    notes = [f"The figures are those of {view.arm_name}."] * (view.challengers > 1)
    notes += ["A sceptical prior takes large effects to be rare."] * doubts
    return Table("The verdict under other choices", columns, rows, " ".join(notes))


def traffic_table(view: ResultView) -> Table:
    result, ratio = view.result, view.result.checks.sample_ratio
    share = replace(numbers.rate, decimals=1)
    rows = [
        (
            _arm(view, name),
            Cell(numbers.count(arm.size)),
            Cell(share(ratio.observed.get(name, arm.size / view.size))),
            *([Cell(share(ratio.planned[name]))] if ratio.planned else []),
        )
        for name, arm in result.arms.items()
    ]
    plan = ["Assumed" if ratio.assumed_equal else "Planned"] if ratio.planned else []
    return Table("Traffic by arm", ("Arm", capitalised(view.settings.units), "Share", *plan), rows)


def rows_table(view: ResultView) -> Table | None:
    """What became of every row read; None for typed totals."""
    counts = view.result.provenance.rows
    if counts is None:
        return None
    steps = {
        "Read": counts.read,
        "Empty, or totals of other rows": -counts.skipped,
        "Filtered out": -counts.filtered,
        "With no arm or no id": -counts.no_arm,
        "Merged with another row": -counts.merged,
        "Seen in more than one arm": -counts.in_two_arms,
        "Analysed": counts.analysed,
    }
    steps |= {
        f"Of those, with no value for {view.result.metrics[name].label}": missing
        for name, missing in counts.missing.items()
    }
    for name, waiting in counts.open.items():
        metric = view.result.metrics[name]
        span = f" ({window(metric)})" * bool(metric.window)
        steps[f"Of those, with the window for {metric.label} still open{span}"] = waiting
    for name, blank in counts.partly_missing.items():
        steps[f"Blank {view.result.metrics[name].label} in a unit with other values"] = blank
    for name, log in counts.events.items():
        steps |= _log_steps(quoted(name), log, view.settings.units)
    rows = [(Cell(step), Cell(numbers.count(count))) for step, count in steps.items() if count]
    return Table("What became of the rows", ("Rows", "Number"), rows)


def _log_steps(name: str, log: EventCounts, units: str) -> dict[str, int]:
    others = log.read - log.undated - log.earlier - log.since
    return {
        f"Read from the log {name}": log.read,
        f"Of {name}, filtered out or of other {units}": -others,
        f"Of {name}, with no date": -log.undated,
        f"Of {name}, before exposure": -log.earlier,
        f"Of {name}, from exposure on": log.since,
    }


def _arm(view: ResultView, name: str) -> Cell:
    label = view.result.arms[name].label
    marked = name == view.result.control and label.casefold() != view.reference
    return Cell(label, view.reference if marked else "")


def _ranged(style: numbers.Format, value: float | None, interval: Interval | None) -> Cell:
    return Cell(*with_interval(style, value, interval))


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


def _tone(found: Comparison | Effect) -> str:
    return "" if found.outcome == "unclear" else found.outcome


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


def _role(view: ResultView) -> str:
    roles = [] if view.metric.role == "secondary" else [view.metric.role]
    return "; ".join([*roles, "lower is better"] if view.metric.better == "lower" else roles)


def _reading(view: ResultView) -> Cell:
    comparison, beats = view.comparison, view.comparison.prob_beats_control
    if comparison.margin:
        found, limit = comparison.margin.state, f"margin: {margin.margin_size(view)} worse"
        return Cell(found.capitalize(), limit, GUARDRAIL_TONES[found])
    if state := comparison.guardrail:
        limit = f"limit: {numbers.percent(view.metric.guardrail or 0)} worse"
        return Cell(state.capitalize(), limit, GUARDRAIL_TONES[state])
    if comparison.withheld:
        return Cell("Unclear", WITHHELD[comparison.withheld])
    detail = ""
    if beats is not None:
        chance, way = max((beats, "better"), (1 - beats, "worse"))
        likely = "likely" if way == comparison.outcome else f"likely {way}"
        detail = f"{numbers.probability(chance)} {likely}"
    return Cell(comparison.outcome.capitalize(), detail, _tone(comparison))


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


def _reasons(records: Iterable[Estimate | Comparison | Effect], *fields: str) -> str:
    """Why figures in these fields are missing, each reason once."""
    reasons = (record.unavailable.get(field) for record in records for field in fields)
    distinct = " ".join(dict.fromkeys(filter(None, reasons)))
    return distinct and f" {numbers.UNAVAILABLE}: {distinct}"
