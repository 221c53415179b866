"""What the segments of one column show, in words."""

from generator.model.results import Breakdown
from generator.text import numbers
from generator.text.labels import quoted
from generator.text.view import ResultView


def segments_finding(view: ResultView, column: str) -> str:
    view, breakdown = view.in_segments(column), view.metric.segments[column]
    if breakdown.p_adjusted is None:
        return f"There is too little data to test whether the effect differs by {column}."
    p = view.p(breakdown.p_adjusted)
    if not (breakdown.differs and breakdown.segment):
        return f"There is no clear sign that the effect differs by {column} ({p})."
    scale, whose = view.segment_scale, f" of {view.arm_name}" * (view.challengers > 1)
    own = scale.number(*scale.of(breakdown.segments[breakdown.segment].effects[view.arm]))
    return (
        f"The effect{whose} differs by {column} ({p}): it was {own} for "
        f"{quoted(breakdown.segment)}, against {scale.number(*scale.of(view.comparison))} overall."
    )


def small_groups_note(breakdown: Breakdown) -> str:
    notes = []
    if breakdown.regrouped:
        homes = numbers.joined(map(quoted, breakdown.regrouped))
        notes.append(f"Groups too small to publish are counted in {homes}.")
    if breakdown.unpublished:
        notes.append(
            f"Not shown: {numbers.counted(breakdown.unpublished, 'group')} too small to publish."
        )
    return " ".join(notes)
