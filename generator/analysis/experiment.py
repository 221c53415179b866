"""From a design and its evidence to the one result that everything else shows."""

from msgspec.structs import replace

from generator.analysis.arms import describe_arms
from generator.analysis.decision import (
    Ruling,
    decide,
    false_positive_rate,
    ties,
    unresolved_guardrails,
)
from generator.analysis.metrics import MetricAnalysis
from generator.analysis.power import with_expected_follow_up
from generator.analysis.privacy import publishable
from generator.analysis.robustness import robustness
from generator.analysis.shrinkage import with_shrinkage
from generator.analysis.trial import Trial, rule_threshold, set_up_trial
from generator.analysis.worth import worths
from generator.definition.design import Design
from generator.model.reports import Report
from generator.model.results import CollectionPrior, Provenance, Result, Settings, Verdict
from generator.model.summaries import Evidence
from generator.text.next_step import next_step
from generator.text.verdict import verdict_text
from generator.version import VERSION

SCHEMA = 1


def analyze(
    design: Design,
    evidence: Evidence,
    *,
    digest: str | None = None,
    prior: CollectionPrior | None = None,
) -> Report:
    evidence = publishable(design, evidence)
    trial = set_up_trial(design, evidence)
    ruling = decide(trial)
    primary, *others = design.metrics
    analyses = {primary: MetricAnalysis(trial, primary, ruling.variant)}
    leader = analyses[primary].leader
    analyses |= {name: MetricAnalysis(trial, name, ruling.variant) for name in others}
    metrics = {name: analysis.result(evidence) for name, analysis in analyses.items()}
    worth = worths(trial, metrics, leader)
    result = Result(
        schema=SCHEMA,
        title=design.title,
        control=trial.primary.control,
        primary=primary,
        verdict=_verdict(trial, ruling),
        arms=describe_arms(design, trial.arms),
        checks=trial.checks,
        metrics=metrics,
        settings=_settings(trial),
        provenance=Provenance(VERSION, digest, evidence.rows),
        worth=next(iter(worth), None),
        further_worth=tuple(worth[1:]),
        curves={name: analysis.curves() for name, analysis in analyses.items()},
    )
    return Report(_concluded(with_shrinkage(result, trial, prior), trial, ruling), evidence)


def _concluded(result: Result, trial: Trial, ruling: Ruling) -> Result:
    """Adds what draws on all the other figures, and last the verdict's words."""
    primary = with_expected_follow_up(trial, result.metrics[result.primary])
    metrics = result.metrics | {result.primary: primary}
    result = replace(result, metrics=metrics, robustness=robustness(trial, ruling, primary))
    verdict = replace(result.verdict, text=verdict_text(result), next_step=next_step(result))
    return replace(result, verdict=verdict)


def _verdict(trial: Trial, ruling: Ruling) -> Verdict:
    variant = ruling.variant
    return Verdict(
        decision=ruling.decision,
        variant=variant,
        text="",
        next_step="",
        ties=ties(trial, ruling),
        unresolved_guardrails=() if variant is None else unresolved_guardrails(trial, variant),
        ruled_out=ruling.ruled_out,
        chance=false_positive_rate(trial, ruling),
    )


def _settings(trial: Trial) -> Settings:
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
        threshold=rule_threshold(design) or None,
        above_mean_lift=design.decision.above_mean_lift,
    )
