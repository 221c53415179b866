"""One metric's cumulative effect at each date, in a band that is valid at all of them at once."""

from dataclasses import replace

from generator.analysis.trial import Trial, progress, settled_size, total_size
from generator.model.results import TimePoint
from generator.model.summaries import Evidence


def timeline(trial: Trial, name: str, evidence: Evidence) -> tuple[TimePoint, ...]:
    points = []
    for look in evidence.timeline:
        size, settled = total_size(look.arms), settled_size(trial.design, look.arms)
        share = progress(trial.design, settled)
        criterion = replace(trial.inferences[name].criterion, progress=share)
        inference = trial.inference_in(name, look.arms, criterion)
        effects = {arm: inference.effect(arm) for arm in inference.treatments}
        points.append(TimePoint(look.at, size, effects))
    return tuple(points)
