"""Whether a handful of extreme units makes or hides the verdict."""

from msgspec.structs import replace

from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Inspection,
    fault,
    passed,
    skipped,
)
from generator.analysis.decision import decide
from generator.analysis.trial import Trial, build_models
from generator.model.results import Ruling
from generator.text import numbers

# Of a difference, after capping. Both were set with the calibration suite.
_LEAST_KEPT, _MOST_KEPT = 0.25, 0.65
_ACTIONS = ("ship", "keep-control")


def _run(inspection: Inspection) -> Answer:
    design, found, units = inspection.design, inspection.evidence.outliers, inspection.units
    if not found:
        samples = (
            arm.samples.get(name)
            for arm in inspection.arms.values()
            for name in design.deciding_metrics
        )
        if any(
            own and own.third is not None and own.quantile is None for own in samples
        ) and _has_amounts(inspection):
            return passed(f"No handful of {units} stands far apart from the rest.")
        return skipped("It needs a deciding metric with an amount for each unit.")
    capped = _capped(inspection)
    ruling, other = inspection.ruling, decide(capped)
    name = max(found, key=lambda name: found[name].share)
    count, label = found[name].units, inspection.metric_label(name)
    who = f"{numbers.count(count)} of the {units} {'accounts' if count == 1 else 'account'}"
    finding = f"{who} for {_roughly(found[name].share)} of the total for {label}"
    them = "that value" if count == 1 else "those values"
    if _action(ruling) == _action(other) and not _inflated(inspection, capped):
        return passed(f"The verdict is the same with the most extreme values of {label} capped.")
    arm = ruling.variant or other.variant or next(iter(capped.primary.treatments))
    contrast = capped.inferences[name].contrasts.get(arm)
    result = ""
    if contrast and contrast.lift is not None:
        result = (
            f"the lift of {inspection.name(arm)} would be {numbers.lift(contrast.lift)}, and the "
            "verdict "
        )
    return fault(
        "warning",
        f"{finding}. With {them} capped at the next most extreme, "
        f"{result or 'the verdict would be '}“{other.decision.replace('-', ' ')}”. The usual "
        "causes are bots, test accounts, bulk buyers and logging errors.",
        finding,
        "Find out whether those values are real. Filter them out if not, and otherwise set a "
        "“cap” on the metric.",
        metrics=tuple(found),
    )


def _has_amounts(inspection: Inspection) -> bool:
    metrics = (inspection.design.metrics[name] for name in inspection.design.deciding_metrics)
    return any(not (metric.kind.is_rate or metric.q) for metric in metrics)


def _action(ruling: Ruling) -> tuple[str, str | None] | None:
    return (ruling.decision, ruling.variant) if ruling.decision in _ACTIONS else None


def _inflated(inspection: Inspection, capped: Trial) -> bool:
    """Whether outliers are most of a deciding difference, or still make it clear once capped."""
    name, primary = capped.design.primary, capped.primary
    found, before = inspection.evidence.outliers.get(name), inspection.trial.primary.contrasts
    if found is None:
        return False
    for arm in (
        arm for arm in inspection.deciding_arms if arm in before and arm in primary.contrasts
    ):
        after = primary.contrasts[arm]
        size = min(capped.arms[own].samples[name].size for own in (arm, primary.control))
        push = found.excess / size / after.error if primary.metric.kind.additive else 0.0
        is_clear_without = abs(after.z) - push > primary.critical(2)
        least = _LEAST_KEPT if is_clear_without else _MOST_KEPT
        if abs(after.difference) < least * abs(before[arm].difference):
            return True
    return False


def _capped(inspection: Inspection) -> Trial:
    trial, names = inspection.trial, inspection.evidence.outliers
    arms = {
        name: replace(
            arm,
            samples=arm.samples
            | {
                k: own.trimmed
                for k, own in inspection.arms[name].samples.items()
                if k in names and own.trimmed
            },
        )
        for name, arm in trial.arms.items()
    }
    return trial.changed(models=build_models(trial.design, arms))


def _roughly(share: float) -> str:
    """To a whole percent, so that one unit's value cannot be worked out from it."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


CHECK = CheckType("Outliers", _run)
