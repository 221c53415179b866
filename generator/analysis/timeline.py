"""One metric's cumulative effect at each date, in a band that is valid at all of them at once."""

from dataclasses import replace

from generator.analysis.trial import Trial, progress, total_size
from generator.model.results import TimePoint
from generator.model.summaries import Evidence


def timeline(trial: Trial, name: str, evidence: Evidence) -> tuple[TimePoint, ...]:
    points = []
    for look in evidence.timeline:
        size = total_size(look.arms)
        standard = replace(trial.readings[name].standard, progress=progress(trial.design, size))
        reading = trial.reading_of(name, look.arms, standard)
        effects = {arm: reading.effect(arm) for arm in reading.treatments}
        points.append(TimePoint(look.at, size, effects))
    return tuple(points)
