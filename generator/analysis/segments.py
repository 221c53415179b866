"""One metric broken down by segment. Nothing here reaches the verdict."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from generator.analysis.allocation import Shares, compare_split, planned_splits
from generator.analysis.contrasts import NormalEffect
from generator.analysis.criterion import Criterion
from generator.analysis.inference import Inference
from generator.analysis.trial import Trial, total_size
from generator.analysis.unavailable import explained
from generator.model.checks import SampleRatio
from generator.model.results import Breakdown, Segment
from generator.model.summaries import Arms, Evidence
from generator.stats.homogeneity import same_effects_p
from generator.stats.normal import beyond, reportable

_Effects = dict[str, tuple[NormalEffect | None, NormalEffect]]  # by arm: log ratio and difference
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
    inferences = {
        value: trial.inference_in(name, arms, criterion) for value, arms in segments.items()
    }
    usable = {value: _usable_effects(inference) for value, inference in inferences.items()}
    p = _same_effect_p(list(usable.values()))
    if p is not None and whole.progress is not None:
        p = whole.p_value(beyond(p / 2), 2)
    adjusted = None if p is None else min(1.0, p * len(evidence.segments) * whole.families)
    differs = adjusted is not None and adjusted < whole.alpha
    arm, segment = _most_different(inferences, usable) if differs else (None, None)
    breakdown = Breakdown(
        segments={
            value: Segment(
                size=total_size(segments[value]),
                effects={arm: inference.effect(arm) for arm in inference.treatments},
                sample_ratio=splits[value],
            )
            for value, inference in inferences.items()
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
    inferences: dict[str, Inference], usable: dict[str, _Effects]
) -> tuple[str, str]:
    """The arm whose effect varies most, and the segment without which it would vary least."""

    def p(arm: str, without: str | None = None) -> float:
        others = (own for name, own in usable.items() if name != without)
        found = _same_effect_p([{arm: own[arm]} for own in others if arm in own])
        return 1.0 if found is None else found

    arm = min(next(iter(inferences.values())).treatments, key=p)
    tested = {name: own.contrasts[arm] for name, own in inferences.items() if arm in own.contrasts}
    tested = {name: own for name, own in tested.items() if own.has_enough_events} or tested
    return arm, max(tested, key=lambda name: (p(arm, name), tested[name].error))


def _usable_effects(inference: Inference) -> _Effects:
    contrasts = inference.contrasts.items()
    return {
        arm: (c.log_ratio(), c.plain_difference()) for arm, c in contrasts if c.has_enough_events
    }


def _same_effect_p(usable: Sequence[_Effects]) -> float | None:
    """Whether the effects differ: as lifts, which the chart shows, or else as differences."""
    seen = Counter(arm for own in usable for arm in own)
    if not (arms := [arm for arm, times in seen.items() if times > 1]):
        return None
    as_lifts = all(log for own in usable for log, _ in own.values())
    scale, unseen = 0 if as_lifts else 1, NormalEffect(np.nan, np.nan, 0.0)
    terms = np.array(
        [[own[arm][scale] if arm in own else unseen for arm in arms] for own in usable]
    )
    effects, variances, shared = terms.transpose(2, 0, 1)
    return reportable(same_effects_p(effects, variances, shared.max(axis=1)))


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
