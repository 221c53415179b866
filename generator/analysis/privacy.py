"""Cuts the evidence down to what is safe to publish, before anything is computed from it.

No group of under ten units is shown, nor can one be had by subtracting what is shown: segments from
their arm's total, or one date from the next. Cutting a second time changes nothing.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from generator.model.limits import MIN_PUBLISHED_CELL
from generator.model.summaries import Arm, Arms, Evidence, Look

_MOST_LOOKS = 120


def publishable(evidence: Evidence) -> Evidence:
    segments, unpublished = {}, dict(evidence.unpublished)
    for column, values in evidence.segments.items():
        segments[column] = _safe_segments(values, evidence.arms)
        if dropped := len(values) - len(segments[column]):
            unpublished[column] = unpublished.get(column, 0) + dropped
    return replace(
        evidence,
        arms={name: _without_lone_values(arm) for name, arm in evidence.arms.items()},
        segments=segments,
        timeline=_safe_looks(evidence.timeline, evidence.arms),
        unpublished=unpublished,
    )


def _exposes(units: int) -> bool:
    return 0 < abs(units) < MIN_PUBLISHED_CELL


def _without_lone_values(arm: Arm) -> Arm:
    """A tiny arm's order statistics are its rows."""
    if not any(each.order and _exposes(each.size) for each in arm.samples.values()):
        return arm
    samples = {k: replace(s, order=()) if _exposes(s.size) else s for k, s in arm.samples.items()}
    return replace(arm, samples=samples)


def _safe_segments(values: dict[str, Arms], totals: Arms) -> dict[str, Arms]:
    safe: dict[str, Arms] = {value: {} for value in values}
    for name, total in totals.items():
        cells = {value: arms[name] for value, arms in values.items() if name in arms}
        shown = _shown({value: cell.size for value, cell in cells.items()}, total.size)
        shown_for = {
            metric: _shown({value: _size(cells[value], metric) for value in shown}, sample.size)
            for metric, sample in total.samples.items()
        }
        for value in shown:
            samples = cells[value].samples.items()
            kept = {k: sample for k, sample in samples if value in shown_for.get(k, ())}
            safe[value][name] = replace(cells[value], samples=kept)
    return {value: arms for value, arms in safe.items() if arms}


def _shown(sizes: dict[str, int], total: int) -> list[str]:
    """The large cells, less the smallest of them if the remainder would give a small one away."""
    shown = [value for value, size in sizes.items() if size >= MIN_PUBLISHED_CELL]
    if shown and 0 < total - sum(sizes[value] for value in shown) < MIN_PUBLISHED_CELL:
        shown.remove(min(shown, key=lambda value: (sizes[value], value)))
    return shown


def _size(arm: Arm | None, metric: str | None) -> int:
    """The arm's units, or those with a value of the metric."""
    if arm is None or metric is None:
        return arm.size if arm else 0
    return arm.samples[metric].size if metric in arm.samples else 0


def _safe_looks(looks: Sequence[Look], totals: Arms) -> tuple[Look, ...]:
    if len(looks) > _MOST_LOOKS:
        looks = [looks[(step + 1) * len(looks) // _MOST_LOOKS - 1] for step in range(_MOST_LOOKS)]
    counted = [(name, metric) for name, arm in totals.items() for metric in (None, *arm.samples)]
    final = [_size(totals[name], metric) for name, metric in counted]
    kept, previous = [], [0] * len(counted)
    for look in looks:
        sizes = [_size(look.arms.get(name), metric) for name, metric in counted]
        steps = zip(previous, sizes, final, strict=True)
        if not any(_exposes(now - before) or _exposes(end - now) for before, now, end in steps):
            kept.append(look)
            previous = sizes
    return tuple(kept)
