"""One test's analysis, with its plan before it and the team's decision after it."""

from msgspec.structs import replace

from generator.analysis.arms import require_two_arms
from generator.analysis.decided import judge
from generator.analysis.experiment import analyze
from generator.analysis.planned import size_plan
from generator.analysis.progress import progress_of
from generator.cores import TaskMap
from generator.definition.schema import Experiment
from generator.model.life import Plan
from generator.model.reports import Report
from generator.model.results import CollectionPrior
from generator.model.summaries import Evidence
from generator.names import find


def analyze_test(
    experiment: Experiment,
    evidence: Evidence,
    *,
    digest: str | None = None,
    prior: CollectionPrior | None = None,
    map_metrics: TaskMap = map,
) -> Report:
    require_two_arms(evidence.arms)
    control = find(experiment.control_name, evidence.arms)
    sizing = size_plan(experiment, sorted(evidence.arms, key=lambda arm: arm != control))
    planned = sizing.answer.size if sizing else experiment.planned_size
    sized = experiment.model_copy(update={"planned_size": planned})
    report = analyze(sized, evidence, digest=digest, prior=prior, map_metrics=map_metrics)
    under_way = experiment.status == "running" and not experiment.decided
    daily = sizing.assumptions.daily if sizing else None
    progress = None
    if under_way and planned:
        progress = progress_of(experiment, evidence, planned, daily)
    result = replace(
        report.result,
        plan=sizing and Plan(sizing),
        progress=progress,
        decided=experiment.decided and judge(experiment.decided, report.result),
    )
    return replace(report, result=result)
