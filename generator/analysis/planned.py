"""What a definition says of a test before it has any data."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from generator.analysis.arms import describe_arms, find_control
from generator.analysis.experiment import SCHEMA
from generator.analysis.metrics import metric_label
from generator.analysis.plan import plan, power_curve
from generator.analysis.trial import rule_threshold
from generator.definition.design import Metric
from generator.definition.schema import Experiment
from generator.definition.sizing import named_arms, planned_weights, question_of
from generator.model.life import Plan
from generator.model.planned import PlannedMetric, PlannedSettings, PlannedTest, PlannedVerdict
from generator.model.plans import SizePlan
from generator.model.results import Provenance
from generator.model.summaries import Arm
from generator.problems import amending
from generator.text.planned import planned_step, planned_text
from generator.version import VERSION


def size_plan(experiment: Experiment, arms: Sequence[str]) -> SizePlan | None:
    """Sizes a test with these arms, the control first, as its `plan` asks."""
    if not experiment.plan:
        return None
    with amending(lambda problem: dataclasses.replace(problem, key=problem.key or ("plan",))):
        return plan(*question_of(experiment, arms))


def planned_test(experiment: Experiment, seen: Sequence[str] = ()) -> PlannedTest:
    """`seen` are the arms in its data, if it has any."""
    names = list(seen) if len(seen) > 1 else _arm_names(experiment)
    arms = {name: Arm(0, {}) for name in names}
    control = names[0] if experiment.baseline else find_control(experiment, arms)
    names.sort(key=lambda name: name != control)
    sizing, weights = size_plan(experiment, names), planned_weights(experiment, names)
    primary = experiment.primary
    test = PlannedTest(
        schema=SCHEMA,
        title=experiment.title,
        control=control,
        primary=primary,
        verdict=PlannedVerdict("planned", None, "", ""),
        arms=describe_arms(experiment, {name: arms[name] for name in names}),
        metrics={k: _metric(k, each, k == primary) for k, each in experiment.metrics.items()},
        settings=_settings(experiment, sizing),
        provenance=Provenance(VERSION),
        plan=Plan(sizing),
        shares={name: weight / sum(weights) for name, weight in zip(names, weights, strict=False)},
        power_curve=power_curve(sizing) if sizing else None,
    )
    step = planned_step(test, has_totals=any(arm.totals for arm in experiment.variants.values()))
    verdict = PlannedVerdict("planned", None, planned_text(test), step)
    return replace(test, verdict=verdict)


def _arm_names(experiment: Experiment) -> list[str]:
    """Stand-ins make up for arms that only the data will name."""
    names, spec = named_arms(experiment), experiment.plan
    if len(names) > 1:
        return names
    if not (experiment.control or experiment.baseline) and [*map(str.lower, names)] != ["control"]:
        names.insert(0, "Control")
    lacking = ((spec and (spec.arms or len(spec.allocation))) or 2) - len(names)
    letters = (f"Variant {len(names) + number}" for number in range(lacking))
    return [*names, *(["Variant"] if lacking == 1 else letters)]


def _metric(name: str, metric: Metric, is_primary: bool) -> PlannedMetric:
    return PlannedMetric(
        label=metric_label(name, metric),
        type=metric.type,
        role="primary" if is_primary else "guardrail" if metric.guardrail else "secondary",
        better=metric.better,
        unit=metric.unit,
        min_effect=metric.min_effect,
        guardrail=metric.guardrail,
        margin=metric.margin,
        labelled=metric.label is not None,
    )


def _settings(experiment: Experiment, sizing: SizePlan | None) -> PlannedSettings:
    return PlannedSettings(
        alpha=experiment.alpha,
        alternative="two-sided" if experiment.baseline == "lowest" else experiment.alternative,
        correction=experiment.correction,
        baseline=experiment.baseline,
        status="planned",
        rule=experiment.decision.rule,
        units=experiment.units,
        planned_size=sizing.answer.size if sizing else experiment.planned_size,
        threshold=rule_threshold(experiment) or None,
        above_mean_lift=experiment.decision.above_mean_lift,
    )
