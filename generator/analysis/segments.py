"""One metric broken down by segment. Nothing here reaches the verdict."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from generator.analysis.allocation import Shares, compare_split, planned_splits
from generator.analysis.criterion import Criterion
from generator.analysis.inference import Inference
from generator.analysis.parts import Parts
from generator.analysis.trial import Trial, total_size
from generator.analysis.unavailable import explained
from generator.model.checks import SampleRatio
from generator.model.results import Breakdown, Segment
from generator.model.summaries import Arms, Evidence
from generator.stats.arrays import Array
from generator.stats.homogeneity import same_effects_p
from generator.stats.normal import beyond, reportable

SegmentSplits = dict[str, dict[str, SampleRatio]]  # by column and value


def segment_splits(trial: Trial, evidence: Evidence) -> SegmentSplits:
    """Each segment's sample ratio, which is the same for every metric."""
    if not evidence.segments:
        return {}
    samples = (own for arm in trial.arms.values() for own in arm.samples.values())
    is_weighted = any(own.is_weighted for own in samples)
    planned = {} if is_weighted else planned_splits(trial.design, trial.arms)[0].shares
    found = {}
    for column, segments in evidence.segments.items():
        unseen = {arm: _most_unseen(arm, own.size, segments) for arm, own in trial.arms.items()}
        found[column] = {
            value: _sample_ratio(trial, arms, planned, unseen) for value, arms in segments.items()
        }
    return found


def breakdowns(
    trial: Trial, name: str, evidence: Evidence, splits: SegmentSplits
) -> dict[str, Breakdown]:
    whole = trial.inferences[name].criterion
    looked_at = sum(len(column) for column in evidence.segments.values())
    criterion = whole.among(whole.families * looked_at)
    return {
        column: _breakdown(trial, name, criterion, evidence, column, splits[column])
        for column in evidence.segments
    }


def _breakdown(
    trial: Trial,
    name: str,
    criterion: Criterion,
    evidence: Evidence,
    column: str,
    splits: dict[str, SampleRatio],
) -> Breakdown:
    segments, whole = evidence.segments[column], trial.inferences[name].criterion
    inferences = [trial.inference_in(name, arms, criterion) for arms in segments.values()]
    parts = Parts(inferences)
    usable = parts.normal_effects()
    p = _same_effect_p(usable)
    if p is not None and whole.progress is not None:
        p = whole.p_value(beyond(p / 2), 2)
    adjusted = None if p is None else min(1.0, p * len(evidence.segments) * whole.families)
    differs = adjusted is not None and adjusted < whole.alpha
    arm, segment = _most_different(list(segments), inferences, usable) if differs else (None, None)
    breakdown = Breakdown(
        segments={
            value: Segment(total_size(arms), effects, splits[value])
            for (value, arms), effects in zip(segments.items(), parts.effects(), strict=True)
        },
        p_value=p,
        p_adjusted=adjusted,
        differs=differs,
        arm=arm,
        segment=segment,
        regrouped=evidence.regrouped.get(column, ()),
        unpublished=evidence.unpublished.get(column, 0),
        label=trial.design.segment_label(column),
    )
    reason = "Fewer than two segments have enough data to compare."
    return explained(breakdown, dict.fromkeys(("p_value", "p_adjusted"), reason))


def _most_different(
    values: Sequence[str], inferences: Sequence[Inference], usable: Array
) -> tuple[str, str]:
    """The arm whose effect varies most, and the segment without which it would vary least."""
    treatments = inferences[0].treatments

    def p(arm: str, *without: int) -> float:
        found = _same_effect_p(np.delete(usable[..., [treatments.index(arm)]], [*without], axis=2))
        return 1.0 if found is None else found

    arm = min(treatments, key=p)
    tested = {
        row: own.model.contrast(arm, own.control)
        for row, own in enumerate(inferences)
        if arm in own.tested
    }
    tested = {row: own for row, own in tested.items() if own.has_enough_events} or tested
    return arm, values[max(tested, key=lambda row: (p(arm, row), tested[row].error))]


def _same_effect_p(usable: Array) -> float | None:
    """Whether the effects differ: as lifts, which the chart shows, or else as differences.

    `usable` is laid out as `Parts.normal_effects` gives it.
    """
    logs, differences = usable
    seen = ~np.isnan(differences[0])
    if not (arms := seen.sum(axis=0) > 1).any():
        return None
    as_lifts = not np.isnan(logs[0][seen]).any()
    effects, variances, shared = (logs if as_lifts else differences)[:, :, arms]
    return reportable(same_effects_p(effects, variances, np.nan_to_num(shared).max(axis=1)))


def _most_unseen(arm: str, total: int, segments: dict[str, Arms]) -> int:
    """The most that an unpublished cell can hold: it is small, or the next smallest to one."""
    shown = [arms[arm].size for arms in segments.values() if arm in arms]
    return min(total - sum(shown), min(shown, default=total))


def _sample_ratio(
    trial: Trial, arms: Arms, planned: Shares, most_unseen: dict[str, int]
) -> SampleRatio:
    design, sizes = trial.design, {arm: arms[arm].size for arm in trial.arms if arm in arms}
    if not planned or len(sizes) == len(planned):
        return compare_split(sizes, planned, design.allocation is None)
    # An unpublished cell is given the size closest to its plan that it could have.
    whole = total_size(arms) / (sum(planned[arm] for arm in sizes) or 1)
    nearest = {arm: min(most_unseen[arm], round(whole * planned[arm])) for arm in planned}
    found = compare_split(nearest | sizes, planned, design.allocation is None)
    return structs.replace(found, observed={})
