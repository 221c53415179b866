"""Whether the arms were alike before the test, as far as the covariates show."""

from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Imbalance,
    Inspection,
    fault,
    passed,
    skipped,
)
from generator.analysis.decision import decide
from generator.analysis.robustness import without_covariates
from generator.definition.design import Metric
from generator.model.checks import KeyFigure
from generator.model.summaries import Sample
from generator.stats.normal import beyond
from generator.text import numbers
from generator.text.labels import capitalised

_SUSPICIOUS = beyond(0.015)  # set with the calibration suite


def _run(inspection: Inspection) -> Answer:
    names = [name for name, metric in inspection.design.metrics.items() if metric.is_adjusted]
    kind = Metric(type="mean") if names else None
    found = {
        name: gap
        for name in names
        if kind and (gap := inspection.imbalance(_covariates(inspection, name), kind, len(names)))
    }
    if not found:
        return skipped("It needs a covariate from before the test.")
    name = min(found, key=lambda name: found[name].p_value)
    if found[name].p_value < inspection.alpha:
        return _fault(inspection, name, found[name], failed=True)
    primary = next(iter(inspection.design.metrics))
    if primary in found and _decides(inspection, found[primary]):
        return _fault(inspection, primary, found[primary], failed=False)
    p = found[name].p_value
    return passed(f"The arms were alike before the test ({inspection.p(p)}).", p)


def _covariates(inspection: Inspection, name: str) -> dict[str, Sample]:
    found = {}
    for arm, own in inspection.arms.items():
        sample = own.samples.get(name)
        if sample and sample.covariate:
            found[arm] = sample.covariate
        elif sample and (x := sample.paired):
            found[arm] = Sample(sample.size, x.total, x.variance, x.xxx)
    return found


def _decides(inspection: Inspection, gap: Imbalance) -> bool:
    """Whether the adjustment for an unusual gap is all that makes this arm's result clear."""
    if abs(gap.z) < _SUSPICIOUS or gap.arm not in inspection.deciding_arms:
        return False
    return decide(without_covariates(inspection.trial)).decision != inspection.ruling.decision


def _fault(inspection: Inspection, name: str, gap: Imbalance, failed: bool) -> Answer:
    label, arm = inspection.metric_label(name), inspection.name(gap.arm)
    way = "higher" if gap.value > gap.base else "lower"
    has_lift = gap.base > 0 and gap.value > 0
    size = f"{numbers.lift.unsigned(gap.value / gap.base - 1)} {way}" if has_lift else way
    seen = (
        f"The covariate of {label} should predate the test, but was {size} for {arm} than for "
        f"{inspection.name(inspection.control)} ({inspection.p(gap.p_value)})."
    )
    remedy = (
        "Check that the covariate was measured before anyone saw the test, and remove it if not."
    )
    if not failed:
        causes = (
            "The result is clear only after adjusting for that. It may be chance, or the "
            "covariate may overlap the test."
        )
        finding = "the result rests on adjusting for an unusual gap in the covariate"
        return fault(
            "warning",
            f"{seen} {causes}",
            finding,
            f"{remedy} If it was, gather more data.",
            p_value=gap.p_value,
            metrics=(name,),
        )
    return fault(
        "failed",
        f"{seen} Either the assignment was not random, or the column was measured after it.",
        f"its arms differ in the covariate of {label}, which should predate the test",
        f"{remedy} If it was, find the fault in the assignment and test again.",
        p_value=gap.p_value,
        figure=KeyFigure(
            f"Covariate for {arm}", capitalised(size), inspection.p(gap.p_value), "worse"
        ),
    )


CHECK = CheckType("Balance before the test", _run, can_fail=True)
