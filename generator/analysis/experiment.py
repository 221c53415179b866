"""From a design and its evidence to the one result that everything else shows."""

from typing import Any

from msgspec.structs import asdict, replace

from generator.analysis.arms import describe_arms
from generator.analysis.checks import run_checks
from generator.analysis.decision import decide, qualified
from generator.analysis.metrics import MetricAnalysis
from generator.analysis.periods import with_periods
from generator.analysis.power import with_expected_follow_up
from generator.analysis.privacy import publishable
from generator.analysis.robustness import robustness
from generator.analysis.segments import segment_splits
from generator.analysis.shrinkage import SoundTest, log_estimates, with_shrinkage
from generator.analysis.trial import Trial, rule_threshold, set_up_trial
from generator.analysis.unmeasured import unmeasured
from generator.analysis.weighting import with_weighted
from generator.analysis.worth import worths
from generator.cores import TaskMap
from generator.definition.design import Design
from generator.model.reports import Report
from generator.model.results import (
    CollectionPrior,
    Curves,
    Findings,
    MetricResult,
    Provenance,
    Result,
    Settings,
    Verdict,
)
from generator.model.summaries import Evidence
from generator.text.next_step import next_step
from generator.text.verdict import verdict_text
from generator.text.view import ResultView
from generator.version import VERSION

SCHEMA = 1


def analyze(
    design: Design,
    evidence: Evidence,
    *,
    digest: str | None = None,
    prior: CollectionPrior | None = None,
    map_metrics: TaskMap = map,
) -> Report:
    lacking = unmeasured(design, evidence)
    design = design.without(lacking) if lacking else design
    whole = with_weighted(design, with_periods(design, evidence))
    evidence = publishable(design, whole)
    trial = set_up_trial(design, evidence)
    checks = run_checks(trial, whole)
    ruling = decide(trial, checks.all)
    primary = design.primary
    splits = segment_splits(trial, evidence)

    def analysed(name: str) -> tuple[MetricResult, Curves]:
        analysis = MetricAnalysis(trial, name, ruling.variant)
        return analysis.result(evidence, splits), analysis.curves()

    found = dict(zip(design.metrics, map_metrics(analysed, list(design.metrics)), strict=True))
    metrics = {name: metric for name, (metric, _) in found.items()}
    leader = metrics[primary].leader
    shrunk = with_shrinkage(trial, metrics[primary], prior) if prior and not checks.failed else None
    metrics[primary] = with_expected_follow_up(trial, shrunk or metrics[primary])
    worth = [] if checks.failed else worths(trial, metrics, leader, evidence.rows)
    findings = Findings(
        schema=SCHEMA,
        title=design.title,
        control=trial.primary.control,
        primary=primary,
        verdict=qualified(trial, ruling),
        arms=describe_arms(design, trial.arms),
        checks=checks,
        metrics=metrics,
        settings=_settings(trial, evidence),
        provenance=Provenance(VERSION, digest, evidence.rows),
        worth=next(iter(worth), None),
        further_worth=tuple(worth[1:]),
        robustness=robustness(trial, checks, ruling, metrics[primary]),
        archive_prior=prior if shrunk else None,
        curves={name: curves for name, (_, curves) in found.items()},
        period=evidence.period,
        unmeasured=lacking,
    )
    view = ResultView(findings)
    verdict = Verdict(
        **asdict(findings.verdict), text=verdict_text(view), next_step=next_step(view)
    )
    fields: dict[str, Any] = asdict(findings) | {"verdict": verdict}
    logs = log_estimates(SoundTest(trial.arms, trial.primary.control, trial.primary.model))
    return Report(Result(**fields), replace(evidence, checks=checks), logs)


def _settings(trial: Trial, evidence: Evidence) -> Settings:
    """As applied, which is not always as asked: a baseline picked by outcome is two-sided."""
    design, criterion = trial.design, trial.primary.criterion
    comparisons = criterion.comparisons(len(trial.primary.contrasts) or len(trial.arms) - 1)
    return Settings(
        alpha=design.alpha,
        alternative="two-sided" if criterion.sides == 2 else "one-sided",
        correction=criterion.applied_correction,
        baseline=design.baseline,
        status=design.status,
        anytime_valid=criterion.progress is not None,
        rule=design.decision.rule,
        units=design.units,
        comparisons=comparisons,
        uncorrected_error_rate=1 - (1 - design.alpha) ** comparisons,
        planned_size=design.planned_size,
        uncontrolled=design.uncontrolled,
        days_as_units=trial.primary.model.days_as_units,
        stratification=evidence.stratification,
        threshold=rule_threshold(design) or None,
        above_mean_lift=design.decision.above_mean_lift,
    )
