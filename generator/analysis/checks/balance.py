"""Whether the arms were alike before the test, as far as the covariates show."""

import math
from collections.abc import Iterator
from typing import NamedTuple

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
from generator.model.checks import KeyFigure
from generator.model.limits import MIN_PUBLISHED_CELL
from generator.model.summaries import Adjustment, BalanceTerm, Sample
from generator.stats.normal import beyond, reportable
from generator.text import numbers
from generator.text.labels import capitalised

_SUSPICIOUS = beyond(0.015)  # set with the calibration suite


class _Gap(NamedTuple):
    metric: str
    term: BalanceTerm
    imbalance: Imbalance


def _run(inspection: Inspection) -> Answer:
    if not (gaps := _gaps(inspection)):
        return skipped("It needs a covariate from before the test.")
    # A covariate that can be pointed to says more than the prediction from all of them.
    failed = [gap for gap in gaps if gap.imbalance.p_value < inspection.alpha]
    if failed:
        worst = min(failed, key=lambda gap: (gap.term.covariate is None, -abs(gap.imbalance.z)))
        return _fault(inspection, worst, failed=True)
    primary = [gap for gap in gaps if gap.metric == inspection.design.primary]
    adjusted_by = [gap for gap in primary if gap.term.kind == "prediction"] or [
        gap for gap in primary if gap.term.kind == "value"
    ]
    if adjusted_by and _decides(inspection, adjusted_by[0].imbalance):
        return _fault(inspection, adjusted_by[0], failed=False)
    p = min(gap.imbalance.p_value for gap in gaps)
    return passed(f"The arms were alike before the test ({inspection.p(p)}).", p)


def _gaps(inspection: Inspection) -> list[_Gap]:
    """Every level counts toward the correction, though only the most uneven are tested."""
    names = [name for name, metric in inspection.design.metrics.items() if metric.is_adjusted]
    compared = [(name, *each) for name in names for each in _terms(inspection, name)]
    levels = sum(_adjustment(inspection, name).levels for name in {each[0] for each in compared})
    tests = levels + sum(term.kind != "level" for _, term, _ in compared)
    return [
        _Gap(name, term, gap)
        for name, term, own in compared
        if (gap := inspection.imbalance(own, tests, is_share=term.is_share) or _apart(own))
    ]


def _apart(samples: dict[str, Sample]) -> Imbalance | None:
    """A number that is constant in each arm, and tells them apart, has no spread to test it by."""
    if any(own.variance != 0 or own.size < MIN_PUBLISHED_CELL for own in samples.values()):
        return None
    means = [(arm, own.total / own.size) for arm, own in samples.items()]
    others = (each for each in means[1:] if not math.isclose(each[1], means[0][1], abs_tol=1e-12))
    return next((Imbalance(*each, means[0][1], math.inf, reportable(0)) for each in others), None)


def _samples(inspection: Inspection, name: str) -> dict[str, Sample]:
    return {arm: own.samples[name] for arm, own in inspection.arms.items() if name in own.samples}


def _adjustment(inspection: Inspection, name: str) -> Adjustment:
    found = (own.adjustment for own in _samples(inspection, name).values())
    return next(filter(None, found), Adjustment())


def _terms(inspection: Inspection, name: str) -> Iterator[tuple[BalanceTerm, dict[str, Sample]]]:
    samples = _samples(inspection, name)
    for place, term in enumerate(_adjustment(inspection, name).terms):
        found = {
            arm: own.covariates[place] for arm, own in samples.items() if place in own.covariates
        }
        total, size = sum(s.total for s in found.values()), sum(s.size for s in found.values())
        if not term.is_share or 0 < total < size:
            yield term, found
    if not inspection.design.metrics[name].denominator:
        paired = {
            arm: Sample(own.size, x.total, x.variance, x.xxx)
            for arm, own in samples.items()
            if (x := own.paired) and not own.adjustment
        }
        if paired:
            yield BalanceTerm("value", 0), paired


def _decides(inspection: Inspection, gap: Imbalance) -> bool:
    """Whether the adjustment for an unusual gap is all that makes this arm's result clear."""
    if abs(gap.z) < _SUSPICIOUS or gap.arm not in inspection.deciding_arms:
        return False
    return decide(without_covariates(inspection.trial)).decision != inspection.ruling.decision


def _subject(inspection: Inspection, gap: _Gap) -> str:
    """A covariate goes by its place in the list, since a column's name is never published."""
    metric, label = inspection.design.metrics[gap.metric], inspection.metric_label(gap.metric)
    place, listed = gap.term.covariate, len(metric.covariate)
    if listed + bool(metric.lookback) == 1:
        return f"the covariate of {label}"
    if place is None:
        return f"what the covariates predict of {label}"
    return f"covariate {place + 1} of {label}" if place < listed else f"the lookback of {label}"


def _how(gap: _Gap) -> tuple[str, str]:
    """What is said of the covariate in the arm, and the same in two or three words."""
    value, base = gap.imbalance.value, gap.imbalance.base
    way, often = ("higher", "more often") if value > base else ("lower", "less often")
    if gap.term.kind == "missing":
        return f"was missing {often}", f"missing {often}"
    if gap.term.kind == "level":
        return f"fell in one of its categories {often}", "another mix"
    has_lift = gap.term.kind == "value" and base > 0 and value > 0
    size = f"{numbers.lift.unsigned(value / base - 1)} {way}" if has_lift else way
    return f"was {size}", size


def _fault(inspection: Inspection, gap: _Gap, failed: bool) -> Answer:
    subject, (how, briefly) = _subject(inspection, gap), _how(gap)
    arm, p = inspection.name(gap.imbalance.arm), gap.imbalance.p_value
    seen = (
        f"{capitalised(subject)} should predate the test, but {how} for {arm} than for "
        f"{inspection.name(inspection.control)} ({inspection.p(p)})."
    )
    which = "each covariate" if gap.term.covariate is None else "the covariate"
    remedy = f"Check that {which} was measured before anyone saw the test, and remove it if not."
    if not failed:
        causes = (
            "The result is clear only after adjusting for that. It may be chance, or the "
            "covariate may overlap the test."
        )
        return fault(
            "warning",
            f"{seen} {causes}",
            "the result rests on adjusting for an unusual gap in the covariate",
            f"{remedy} If it was, gather more data.",
            p_value=p,
            metrics=(gap.metric,),
        )
    return fault(
        "failed",
        f"{seen} Either the assignment was not random, or the column was measured after it.",
        f"its arms differ in {subject}, which should predate the test",
        f"{remedy} If it was, find the fault in the assignment and test again.",
        p_value=p,
        figure=KeyFigure(f"Covariate for {arm}", capitalised(briefly), inspection.p(p), "worse"),
    )


CHECK = CheckType("Balance before the test", _run, can_fail=True)
