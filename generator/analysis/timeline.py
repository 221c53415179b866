"""One metric's cumulative effect at each date, in a band that is valid at all of them at once."""

from dataclasses import replace

from generator.analysis.inference import Inference
from generator.analysis.parts import Parts
from generator.analysis.trial import Trial, progress, settled_size, total_size
from generator.model.results import TimePoint
from generator.model.summaries import Evidence, Look


def timeline(trial: Trial, name: str, evidence: Evidence) -> tuple[TimePoint, ...]:
    def inference(look: Look) -> Inference:
        share = progress(trial.design, settled_size(trial.design, look.arms))
        criterion = replace(trial.inferences[name].criterion, progress=share)
        return trial.inference_in(name, look.arms, criterion)

    effects = Parts([inference(look) for look in evidence.timeline]).effects()
    return tuple(
        TimePoint(look.at, total_size(look.arms), own)
        for look, own in zip(evidence.timeline, effects, strict=True)
    )
