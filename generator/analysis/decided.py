"""The team's decision, set beside the verdict."""

from typing import Literal

from generator.definition.life import DecidedSpec
from generator.model.life import Decided
from generator.model.results import Result
from generator.names import find, suggest
from generator.problems import Problem, ProblemError
from generator.text.decided import decided_label, decided_text
from generator.text.view import ResultView


def judge(decided: DecidedSpec, result: Result) -> Decided:
    arm = _named_arm(decided.arm, result)
    view, evidence = ResultView(result), _evidence(arm, result)
    return Decided(
        arm=arm,
        launched=arm != result.control,
        evidence=evidence,
        label=decided_label(view, arm),
        text=decided_text(view, arm, evidence),
        date=decided.date.isoformat() if decided.date else None,
        why=decided.why,
    )


def _named_arm(name: str, result: Result) -> str:
    """By its name, or else by the label that the report shows."""
    by_label = {info.label: arm for arm, info in result.arms.items()}
    if (arm := find(name, result.arms) or by_label.get(find(name, by_label) or "")) is None:
        remedy = f"{suggest(name, result.arms)} If nothing was launched, name the control."
        raise ProblemError(Problem(f"The test has no arm '{name}'.", remedy, ("decided", "arm")))
    return arm


def _evidence(arm: str, result: Result) -> Literal["agrees", "unclear", "disagrees"]:
    """Keeping the control needs no evidence; a launch does."""
    verdict, primary = result.verdict, result.metrics[result.primary]
    if arm == result.control:  # that a change is safe is no reason to make it
        return "disagrees" if verdict.decision == "ship" and not primary.margin else "agrees"
    if verdict.decision == "keep-control" or arm in verdict.ruled_out:
        return "disagrees"
    if verdict.decision != "ship":
        return "unclear"
    if arm == verdict.variant:
        return "agrees"
    own = primary.comparisons[arm]
    if arm not in verdict.ties and not own.margin:
        return "disagrees"
    won = own.margin.state == "cleared" if own.margin else own.outcome == "better"
    guardrails = (metric.comparisons[arm].guardrail for metric in result.metrics.values())
    return "agrees" if won and "unresolved" not in guardrails else "unclear"
