"""Tables of the same comparison made again: in each segment, and under other choices."""

from msgspec.structs import replace

from generator.model.results import Alternative
from generator.text import numbers
from generator.text.headline import decision_label
from generator.text.labels import capitalised
from generator.text.segments import small_groups_note
from generator.text.tables.cells import Cell, Table, ranged, reasons_missing, tone_of
from generator.text.view import ResultView


def segments_table(view: ResultView, column: str) -> Table:
    view, breakdown = view.in_segments(column), view.metric.segments[column]
    effects = {name: segment.effects[view.arm] for name, segment in breakdown.segments.items()}
    scale, label = view.segment_scale, view.segment_label(column)
    style = scale.number.fitted(*(scale.of(each)[1] for each in effects.values()))
    rows = [
        (
            Cell(name),
            Cell(numbers.count(breakdown.segments[name].size)),
            replace(ranged(style, *scale.of(effect)), tone=tone_of(effect)),
        )
        for name, effect in effects.items()
    ]
    note = (
        f"The {view.level} {view.anytime}intervals are widened for every segment looked at. "
        f"{small_groups_note(breakdown)}"
    )
    return Table(
        f"{view.arm_name} against {view.control}, by {label}",
        (capitalised(label), capitalised(view.settings.units), "Change"),
        rows,
        note.strip() + reasons_missing(effects.values(), "difference", "difference_interval"),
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
