"""Cuts the evidence down to what is safe to publish, before anything is computed from it.

No segment or date shows a group of under ten units, nor can one be had by subtracting what is
shown: segments from their arm's total, or one date from the next. No arm shows the amounts of its
only one or two units. Cutting a second time changes nothing.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from generator.definition.design import Design, Metric
from generator.model.limits import MIN_PUBLISHED_CELL
from generator.model.summaries import Adjustment, Arm, Arms, Evidence, Look, Paired, Sample, thinned
from generator.stats.quantiles import has_enough_beyond


def publishable(design: Design, evidence: Evidence) -> Evidence:
    def without_rows(arms: Arms) -> Arms:
        typed = evidence.rows is None
        return {name: _without_rows(arm, design.metrics, typed) for name, arm in arms.items()}

    segments, unpublished = {}, dict(evidence.unpublished)
    for column, values in evidence.segments.items():
        safe = _safe_segments(values, evidence.arms)
        segments[column] = {value: without_rows(arms) for value, arms in safe.items()}
        if dropped := len(values) - len(segments[column]):
            unpublished[column] = unpublished.get(column, 0) + dropped
    looks = safe_looks(evidence.timeline, evidence.arms)
    return replace(
        evidence,
        arms=without_rows(evidence.arms),
        segments=segments,
        timeline=tuple(Look(look.at, without_rows(look.arms)) for look in looks),
        by_entry=tuple(replace(own, arms=without_rows(own.arms)) for own in evidence.by_entry),
        since_exposure=tuple(
            replace(own, arms=without_rows(_large(own.arms))) for own in evidence.since_exposure
        ),
        timing=without_rows(_large(evidence.timing)),
        unpublished=unpublished,
        recorded_segments={},
        intake=(),
        outliers={},
    )


def _large(arms: Arms) -> Arms:
    """An arm is split by time only if each of its metrics has ten units."""
    return {
        name: arm
        for name, arm in arms.items()
        if all(own.size >= MIN_PUBLISHED_CELL for own in arm.samples.values())
    }


def _exposes(units: int) -> bool:
    return 0 < abs(units) < MIN_PUBLISHED_CELL


def _without_rows(arm: Arm, metrics: dict[str, Metric], typed: bool) -> Arm:
    samples = {name: _as_analysed(sample) for name, sample in arm.samples.items()}
    for name, sample in samples.items():
        # Too few to judge a quantile by, order statistics would only show the rows.
        if sample.order and not has_enough_beyond(sample.size, metrics[name].q or 0.5):
            samples[name] = replace(sample, order=())
        if 0 < sample.size < 3 and not typed and _has_amounts(metrics[name], sample):
            samples[name] = _cut(sample)
    return replace(arm, samples=samples, strata={})


def _has_amounts(metric: Metric, sample: Sample) -> bool:
    return not metric.kind.is_rate and metric.model != "poisson" and sample.days is None


def _as_analysed(sample: Sample) -> Sample:
    """Without the forms that only the checks need. Outliers would show beside their capped form."""
    if not (sample.is_weighted or sample.trimmed or sample.measured or sample.adjustment):
        return sample
    left_out = sample.adjustment and sample.adjustment.left_out
    others: dict[str, object] = {"clusters": None, "trimmed": None, "measured": None}
    others |= {"covariates": {}, "adjustment": Adjustment(left_out=left_out) if left_out else None}
    forms = {
        key: _as_analysed(own) for key in ("adjusted", "uncapped") if (own := getattr(sample, key))
    }
    return replace(sample, **others, **forms)


def _cut(sample: Sample) -> Sample:
    """One unit's mean is its value, and two units' mean and spread give both of theirs."""
    if sample.size == 1:
        return Sample(1, 0.0, withheld=True)
    return Sample(
        2, sample.total, paired=sample.paired and Paired(sample.paired.total), withheld=True
    )


def _safe_segments(values: dict[str, Arms], totals: Arms) -> dict[str, Arms]:
    safe: dict[str, Arms] = {value: {} for value in values}
    for name, total in totals.items():
        cells = {value: arms[name] for value, arms in values.items() if name in arms}
        cells = {value: cells[value] for value in _shown(cells, total)}
        shown_for = {metric: _shown(cells, total, metric) for metric in total.samples}
        for value, cell in cells.items():
            kept = {k: own for k, own in cell.samples.items() if value in shown_for.get(k, ())}
            safe[value][name] = replace(cell, samples=kept)
    return {value: arms for value, arms in safe.items() if arms}


def _shown(cells: dict[str, Arm], whole: Arm, metric: str | None = None) -> dict[str, int]:
    """The large cells, less the smallest of them if the remainder would give a small one away."""
    shown = {
        value: size
        for value, cell in cells.items()
        if (size := _size(cell, metric)) >= MIN_PUBLISHED_CELL
    }
    if shown and 0 < _size(whole, metric) - sum(shown.values()) < MIN_PUBLISHED_CELL:
        del shown[min(shown, key=lambda value: (shown[value], value))]
    return shown


def _size(arm: Arm | None, metric: str | None) -> int:
    """The arm's units, or those with a value of the metric."""
    if arm is None or metric is None:
        return arm.size if arm else 0
    return arm.samples[metric].size if metric in arm.samples else 0


def safe_looks(looks: Sequence[Look], totals: Arms) -> tuple[Look, ...]:
    counted = [(name, metric) for name, arm in totals.items() for metric in (None, *arm.samples)]
    final = [_size(totals[name], metric) for name, metric in counted]
    kept, previous = [], [0] * len(counted)
    for look in thinned(looks):  # those given through the API may be too many
        sizes = [_size(look.arms.get(name), metric) for name, metric in counted]
        steps = zip(previous, sizes, final, strict=True)
        if not any(_exposes(now - before) or _exposes(end - now) for before, now, end in steps):
            kept.append(look)
            previous = sizes
    return tuple(kept)
