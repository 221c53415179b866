"""The split of units between the arms, against its plan."""

from generator.analysis.allocation import PlannedSplit, compare_split
from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Inspection,
    fault,
    passed,
    skipped,
)
from generator.analysis.checks.splits import blank_weights
from generator.model.checks import KeyFigure, SampleRatio
from generator.text import numbers
from generator.text.labels import capitalised

_UNUSUAL = 0.01  # a p-value

PlannedRatio = tuple[PlannedSplit | None, SampleRatio]  # None stands for the whole test


def measure(inspection: Inspection) -> SampleRatio:
    """Of all phases together, with the p-value of the worst of them, corrected for their number."""
    ratios = _each(inspection)
    (_, whole), (_, worst) = ratios[0], _worst(ratios)
    if worst.p_value is None:
        return whole
    p = min(1.0, worst.p_value * len(ratios))
    return SampleRatio(
        worst.statistic,
        p,
        p >= inspection.alpha,
        whole.planned,
        whole.observed,
        whole.assumed_equal,
    )


def _each(inspection: Inspection) -> list[PlannedRatio]:
    """The whole test, and then each plan if there are several."""
    design, splits, arms = inspection.design, inspection.splits, inspection.arms
    assumed = design.allocation is None and not design.typed_allocations
    if len(splits) == 1:
        return [(None, compare_split(splits[0].assigned, splits[0].shares, assumed))]
    sizes = {arm: sum(split.assigned[arm] for split in splits) for arm in arms}
    if design.uncontrolled:
        return [(None, compare_split(sizes, {}, assumed))]
    total = sum(sizes.values()) or 1
    planned = {
        arm: sum(sum(split.assigned.values()) * split.shares[arm] for split in splits) / total
        for arm in arms
    }
    own = [(split, compare_split(split.assigned, split.shares, assumed)) for split in splits]
    return [(None, compare_split(sizes, planned, assumed)), *own]


def _worst(ratios: list[PlannedRatio]) -> PlannedRatio:
    return min(reversed(ratios), key=lambda each: each[1].p_value or 1.0)


def _run(inspection: Inspection) -> Answer:
    ratio, things = measure(inspection), inspection.assigned
    if ratio.p_value is None:
        return skipped("It needs a planned split, and a platform chose this one.")
    if not ratio.passed:
        return _failure(inspection, ratio.p_value)
    count = numbers.count(sum(sum(split.assigned.values()) for split in inspection.splits))
    plan = "an equal split" if ratio.assumed_equal else "the planned split"
    how = f"are consistent with {plan}"
    if ratio.p_value < _UNUSUAL:
        how = f"are further from {plan} than is usual, though not far enough to fail"
    return passed(
        f"The arms’ shares of the {count} {things} {how} ({inspection.p(ratio.p_value)}).",
        ratio.p_value,
    )


def _failure(inspection: Inspection, p: float) -> Answer:
    (split, ratio), things = _worst(_each(inspection)), inspection.assigned
    gaps = {arm: abs(ratio.observed[arm] - share) for arm, share in ratio.planned.items()}
    arm = max(reversed(gaps), key=lambda arm: round(gaps[arm], 12))
    share = numbers.rate.fitted((0, min(0.1, 20 * gaps[arm])))
    where = f" in the phase from {_start(split.period)}" if split and split.period else ""
    how, plan = ("evenly", "an equal split") if ratio.assumed_equal else ("as planned", "the plan")
    diagnosis = (
        f"{capitalised(inspection.name(arm))} got {share(ratio.observed[arm])} of the "
        f"{things}{where} instead of {share(ratio.planned[arm])} ({inspection.p(p)}), so the arms "
        "may hold different kinds of "
        f"{things}.{' No plan was given, so equal shares were assumed.' * ratio.assumed_equal} "
        "The usual causes are a redirect or crash that loses some of one arm, a filter that the "
        "change itself affects, and bots."
    )
    remedy = f"Find the fault in how {things} were assigned or logged, then test again."
    lines = ""
    # A split that moved has no one plan, and stating its average would only hide the fault.
    varies = (
        inspection.check(name).status == "failed"
        for name in ("split_over_time", "split_by_segment")
    )
    if any(varies):
        remedy = ""
    elif ratio.assumed_equal and not inspection.design.phases:
        remedy += (
            " If an uneven split was planned, the author should state that plan under “allocation”."
        )
        lines = f"allocation: {blank_weights(inspection.arms)}"
    gap, detail = numbers.points.unsigned(gaps[arm]), f"Sample-ratio check: {inspection.p(p)}"
    finding = f"{things} were not split {how} between the arms{where}"
    figure = KeyFigure(f"Largest gap from {plan}", gap, detail, "worse")
    return fault("failed", diagnosis, finding, remedy, p_value=p, lines=lines, figure=figure)


def _start(period: str) -> str:
    """A stratum's key holds its period as text, whether that is a date or a number."""
    return numbers.moment(period if period.count("-") == 2 else float(period))


CHECK = CheckType("Split of traffic", _run, can_fail=True)
