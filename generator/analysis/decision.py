"""The decision: the first of invalid, keep-control, ship, promising and inconclusive that holds."""

from collections.abc import Sequence
from dataclasses import replace

from generator.analysis.trial import Trial, rule_threshold
from generator.model.checks import Check
from generator.model.results import Decision, Grounds, Ruling
from generator.stats import chance

RuledOut = dict[str, Grounds]

_PROMISING_PROBABILITY = 0.9
_PROMISING_P = 0.25


def decide(trial: Trial, checks: Sequence[Check] = ()) -> Ruling:
    """A failed check voids the test. A warning holds back any action that rests on its figure."""
    if any(check.status == "failed" for check in checks):
        return Ruling(decision="invalid", variant=None)
    ruled_out = _ruled_out(trial)
    decision, arm = _decision(trial, ruled_out)
    warnings = [check for check in checks if check.status == "warning"]
    if warnings and decision == "ship":
        return Ruling(decision="promising", variant=arm, ruled_out=ruled_out, doubted=decision)
    if warnings and decision == "keep-control":
        doubted = {name for check in warnings for name in check.metrics or trial.inferences}
        firm = {a: why for a, why in ruled_out.items() if _grounds(trial, a) - doubted}
        if len(firm) < len(trial.primary.treatments) and (
            firm != ruled_out or trial.design.primary in doubted
        ):
            return Ruling(decision="inconclusive", variant=None, ruled_out=firm, doubted=decision)
    return Ruling(decision=decision, variant=arm, ruled_out=ruled_out)


def _grounds(trial: Trial, arm: str) -> set[str]:
    """The metrics that each rule this arm out."""
    primary = trial.primary
    lost = _is_harmful(trial, arm) or primary.min_effect_ruled_out(arm)
    broken = {name for name, own in trial.inferences.items() if own.guardrail(arm) == "broken"}
    return broken | {trial.design.primary} if lost else broken


def qualified(trial: Trial, ruling: Ruling) -> Ruling:
    """Adds the chosen arm's close rivals, its open guardrails and the risk of a false alarm."""
    arm = ruling.variant
    return Ruling(
        decision=ruling.decision,
        variant=arm,
        ties=_ties(trial, ruling),
        unresolved_guardrails=() if arm is None else _unresolved_guardrails(trial, arm),
        ruled_out=ruling.ruled_out,
        chance=_false_positive_rate(trial, ruling),
        doubted=ruling.doubted,
    )


def _decision(trial: Trial, ruled_out: RuledOut) -> tuple[Decision, str | None]:
    primary = trial.primary
    if len(ruled_out) == len(primary.treatments):
        return "keep-control", None
    open_arms = [arm for arm in primary.contrasts if arm not in ruled_out]
    winners = [arm for arm in open_arms if _wins(trial, arm)]
    if cleared := [arm for arm in winners if not _unresolved_guardrails(trial, arm)]:
        return "ship", primary.least_loss(cleared)
    if hopefuls := winners or [arm for arm in open_arms if _is_promising(trial, arm)]:
        return "promising", primary.least_loss(hopefuls)
    by_loss = trial.design.decision.rule == "expected-loss" and _risks_little(
        trial, primary.control
    )
    if by_loss and not any(_is_guarded(trial, arm) for arm in open_arms):
        return "keep-control", None
    return "inconclusive", None


def _ruled_out(trial: Trial) -> RuledOut:
    primary = trial.primary
    reasons: RuledOut = {}
    for arm in primary.treatments:
        if _is_harmful(trial, arm):
            reasons[arm] = "margin" if primary.metric.margin else "worse"
        elif any(inference.guardrail(arm) == "broken" for inference in trial.inferences.values()):
            reasons[arm] = "guardrail"
        elif primary.min_effect_ruled_out(arm):
            reasons[arm] = "min-effect"
    return reasons


def _is_harmful(trial: Trial, arm: str) -> bool:
    """Clearly worse on the primary metric, by more than any margin."""
    primary = trial.primary
    if primary.metric.margin:
        return primary.margin(arm) == "broken"
    return primary.significance[arm].outcome == "worse"


def _wins(trial: Trial, arm: str) -> bool:
    primary, decision = trial.primary, trial.design.decision
    if primary.metric.margin:
        return primary.margin(arm) == "cleared"
    if decision.rule == "significance":
        return primary.significance[arm].outcome == "better"
    # A prior alone can favour a small arm, so an opt-in rule still needs a gain in the data.
    if primary.scores[arm] <= 0 or _is_guarded(trial, arm):
        return False
    if decision.rule == "expected-loss":
        return _risks_little(trial, arm)
    gains = {name: primary.sign * each.difference for name, each in primary.contrasts.items()}
    if decision.above_mean_lift and sum(gains[arm] - gain for gain in gains.values()) < 0:
        return False
    return primary.posterior.prob_beats_control[arm] >= rule_threshold(trial.design)


def _is_guarded(trial: Trial, arm: str) -> bool:
    """Under any rule, a handful of events decides nothing unless an exact test agrees."""
    primary = trial.primary
    contrast = primary.contrasts[arm]
    if primary.significance[arm].withheld:
        return True
    return not contrast.has_enough_events and primary.significance[arm].outcome == "unclear"


def _risks_little(trial: Trial, arm: str) -> bool:
    losses = trial.primary.posterior.expected_loss
    return arm in losses and losses[arm] <= min(rule_threshold(trial.design), *losses.values())


def _is_promising(trial: Trial, arm: str) -> bool:
    primary = trial.primary
    return (
        trial.design.status == "finished"
        and not primary.metric.margin
        and primary.scores[arm] > 0
        and primary.contrasts[arm].has_enough_events
        and primary.adjusted(2 if primary.criterion.all_pairs else 1)[arm] <= _PROMISING_P
        and primary.posterior.prob_beats_control[arm] >= _PROMISING_PROBABILITY
    )


def _unresolved_guardrails(trial: Trial, arm: str) -> tuple[str, ...]:
    inferences = trial.inferences.items()
    return tuple(name for name, inference in inferences if inference.guardrail(arm) == "unresolved")


def _ties(trial: Trial, ruling: Ruling) -> tuple[str, ...]:
    """The arms still in the running that the chosen one does not beat."""
    primary, chosen = trial.primary, ruling.variant
    if chosen is None:
        return ()
    rivals = [arm for arm in primary.contrasts if arm != chosen and arm not in ruling.ruled_out]
    if trial.design.baseline and rivals:  # so that the choice of a baseline changes nothing
        return tuple(arm for arm in rivals if arm in primary.contenders)
    bar = primary.critical(2)

    def beats(other: str) -> bool:
        contrast = primary.model.contrast(chosen, other)
        return abs(contrast.z) > bar and not contrast.guard(bar)

    return tuple(arm for arm in rivals if not beats(arm))


def _false_positive_rate(trial: Trial, ruling: Ruling) -> float | None:
    """How often identical arms pass the opt-in rule, or else show as strong a lead as this one."""
    primary = trial.primary
    if trial.design.decision.rule != "significance":
        return _rule_error_rate(trial) if primary.contrasts else None
    if primary.metric.margin:
        return None
    if ruling.decision != "promising" or ruling.doubted or ruling.variant is None:
        return None
    exact = replace(primary.criterion, correction="dunnett")
    tails = exact.adjusted(list(primary.scores.values()), primary.loadings, sides=1)
    return tails[list(primary.scores).index(ruling.variant)]


def _rule_error_rate(trial: Trial) -> float:
    primary, decision = trial.primary, trial.design.decision
    runs = primary.model.null_simulation(primary.model.testable)
    runs = runs if primary.sign > 0 else runs.mirrored()
    runs = runs.worst_first() if primary.criterion.all_pairs else runs
    threshold = rule_threshold(trial.design)
    if decision.rule == "probability":
        return chance.probability_rule_rate(runs, threshold, decision.above_mean_lift)
    return chance.expected_loss_rule_rate(runs, threshold)
