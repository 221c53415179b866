"""An experiment set up for judging: its arms in order, and the inference on each metric."""

from dataclasses import dataclass, replace

from generator.analysis.allocation import planned_splits
from generator.analysis.arms import find_control, match_variants, require_two_arms
from generator.analysis.criterion import UNPLANNED_SIZE, Criterion
from generator.analysis.estimators import build_model
from generator.analysis.inference import Inference
from generator.analysis.models import MetricModel
from generator.definition.design import Design
from generator.definition.events import awaits_windows
from generator.model.summaries import Arms, Evidence
from generator.problems import Problem, ProblemError, Problems

_USUAL_PROBABILITY = 0.95


@dataclass(frozen=True)
class Trial:
    design: Design
    arms: Arms  # the control first
    inferences: dict[str, Inference]  # the primary metric first

    @property
    def primary(self) -> Inference:
        return self.inferences[self.design.primary]

    @property
    def size(self) -> int:
        return total_size(self.arms)

    @property
    def models(self) -> dict[str, MetricModel]:
        return {name: inference.model for name, inference in self.inferences.items()}

    def changed(
        self, design: Design | None = None, models: dict[str, MetricModel] | None = None
    ) -> "Trial":
        """The same arms under other settings or other models."""
        design = design or self.design
        inferences = _inferences(design, self.arms, models or self.models)
        return Trial(design, self.arms, inferences)

    def inference_in(self, name: str, arms: Arms, criterion: Criterion) -> Inference:
        """One metric in part of the data: a segment, or everything up to a date."""
        metric = self.design.metrics[name]
        present = {arm: arms[arm] for arm in self.arms if arm in arms}
        model = build_model(name, metric, present, self.design.uncontrolled)
        absent = "An arm has too few units here to publish, or none."
        model.untestable |= {arm: absent for arm in self.arms if arm not in present}
        return Inference(metric, model, list(self.arms), criterion)


def set_up_trial(design: Design, evidence: Evidence) -> Trial:
    require_two_arms(evidence.arms)
    problems, arms = Problems(), evidence.arms
    with problems.gathering():
        control = find_control(design, arms)
        arms = {control: arms[control]} | arms
    with problems.gathering():
        planned_splits(design, arms)
    with problems.gathering():
        match_variants(design, arms)
    with problems.gathering():
        rule_threshold(design)
    problems.raise_any()
    return Trial(design, arms, _inferences(design, arms, build_models(design, arms)))


def build_models(design: Design, arms: Arms) -> dict[str, MetricModel]:
    metrics = design.metrics.items()
    return {name: build_model(name, metric, arms, design.uncontrolled) for name, metric in metrics}


def total_size(arms: Arms) -> int:
    return sum(arm.size for arm in arms.values())


def settled_size(design: Design, arms: Arms) -> int:
    """The units that count towards the planned size: not those whose window is still open."""
    name, metric = design.primary, design.primary_metric
    if not awaits_windows(metric):
        return total_size(arms)
    return sum(arm.samples[name].size for arm in arms.values() if name in arm.samples)


def progress(design: Design, size: float) -> float:
    return max(size, 1) / (design.planned_size or UNPLANNED_SIZE)


def rule_threshold(design: Design) -> float:
    """The opt-in rule's threshold; the default rule has none, and gives 0."""
    rule, threshold = design.decision.rule, design.decision.threshold
    is_rate = design.primary_metric.kind.is_rate
    if rule == "significance":
        if threshold is None and not design.decision.above_mean_lift:
            return 0.0
        cause = "`decision` has a condition, but no rule that uses it."
        remedy = "Add `rule: probability` or `rule: expected-loss`, or set `alpha` instead."
    elif rule == "probability":
        if threshold is None or 0.5 < threshold < 1:
            return threshold or _USUAL_PROBABILITY
        cause = f"A threshold of {threshold:g} is not a probability between 0.5 and 1."
        remedy = "Write the chance that a winner must reach, such as 0.95 or 95%."
    elif threshold is None or (is_rate and threshold >= 1):
        cause = "The expected-loss rule needs a `threshold` in the primary metric’s own terms."
        remedy = "Write the loss that you would accept. For a rate, 0.0001 is 0.01 points."
    else:
        return threshold
    raise ProblemError(Problem(cause, remedy, ("decision", "threshold")))


def _inferences(design: Design, arms: Arms, models: dict[str, MetricModel]) -> dict[str, Inference]:
    size, lowest = settled_size(design, arms), design.baseline == "lowest"
    anytime = design.status == "running" or size < (design.planned_size or 0)
    criterion = Criterion(
        alpha=design.alpha,
        sides=1 if design.alternative == "one-sided" and not lowest else 2,
        correction=design.correction,
        all_pairs=lowest,
        progress=progress(design, size) if anytime else None,
    )
    inferences: dict[str, Inference] = {}
    for name, metric in design.metrics.items():
        own = criterion
        if inferences:  # not the primary
            sides = criterion.sides if metric.guardrail is None else 2
            own = replace(criterion, sides=sides, families=len(design.metrics) - 1)
        inferences[name] = Inference(metric, models[name], list(arms), own)
    family = list(inferences.values())[1:]
    for inference in family:
        inference.family = family
    return inferences
