"""What the segments of one column show, in words."""

from collections.abc import Iterator

from generator.model.results import Breakdown, Effect
from generator.text import numbers
from generator.text.labels import quoted
from generator.text.view import ResultView

_MOST_NAMED = 3


def is_notable(view: ResultView, column: str) -> bool:
    return view.metric.segments[column].differs or bool(_harmed(view, column))


def harm_notes(view: ResultView) -> Iterator[str]:
    """The segments where the featured arm did clear harm that the whole test does not show."""
    guardrails = (each for each in view.guardrails() if each.name != view.name)
    for each in (view, *guardrails):
        for column in each.metric.segments:
            if not (harmed := _harmed(each, column)):
                continue
            scale = each.scale_for(harmed.values())
            named = [f"{quoted(name)} ({scale.number(*scale.of(e))})" for name, e in harmed.items()]
            if len(named) > _MOST_NAMED:
                named[2:] = [f"{len(named) - 2} others"]
            yield (
                f"By {each.segment_label(column)}, {view.arm_name} did clearly worse on "
                f"{each.metric_name} for {numbers.joined(named)}."
            )


def _harmed(view: ResultView, column: str) -> dict[str, Effect]:
    """On a guardrail, harm counts only where the estimate is past the limit."""
    limit = 0 if view.metric.role == "primary" else view.metric.guardrail or 0
    whole = view.comparison
    if whole.guardrail == "broken" or (whole.outcome == "worse" and not limit):
        return {}
    effects = {
        name: segment.effects.get(view.arm)
        for name, segment in view.metric.segments[column].segments.items()
    }
    return {
        name: effect
        for name, effect in effects.items()
        if effect
        and effect.outcome == "worse"
        and (effect.lift is None or abs(effect.lift) > limit)
    }


def segments_finding(view: ResultView, column: str) -> str:
    view, breakdown = view.in_segments(column), view.metric.segments[column]
    label = view.segment_label(column)
    if breakdown.p_adjusted is None:
        return f"There is too little data to test whether the effect differs by {label}."
    p = view.p(breakdown.p_adjusted)
    if not (breakdown.differs and breakdown.segment):
        return f"There is no clear sign that the effect differs by {label} ({p})."
    scale, whose = view.segment_scale, f" of {view.arm_name}" * (view.challengers > 1)
    own = scale.number(*scale.of(breakdown.segments[breakdown.segment].effects[view.arm]))
    return (
        f"The effect{whose} differs by {label} ({p}): it was {own} for "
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
