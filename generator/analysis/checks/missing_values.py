"""Whether a deciding metric leaves out the same share of every arm."""

from generator.analysis.checks.inspection import Answer, CheckType, Inspection, fault, passed
from generator.analysis.checks.splits import shares_text
from generator.model.summaries import Sample
from generator.text import numbers


def _run(inspection: Inspection) -> Answer:
    units, measured = (
        inspection.units,
        {name: _measured(inspection, name) for name in inspection.design.deciding_metrics},
    )
    partial = {
        name: own for name, own in measured.items() if any(s.total < s.size for s in own.values())
    }
    gaps = {
        name: gap
        for name, own in partial.items()
        if (gap := inspection.imbalance(own, len(partial), is_share=True))
    }
    if not partial:
        metrics = (inspection.design.metrics[name] for name in measured)
        timed = " whose window has closed" * any(m.within or m.after for m in metrics)
        return passed(f"No deciding metric leaves out any {units}{timed}.")
    uneven = [name for name, gap in gaps.items() if gap.p_value < inspection.alpha]
    if not uneven:
        p = min((gap.p_value for gap in gaps.values()), default=1.0)
        return passed(
            f"The deciding metrics leave out a similar share of each arm ({inspection.p(p)}).",
            p,
        )
    name = min(uneven, key=lambda name: gaps[name].p_value)
    gap, label = gaps[name], inspection.metric_label(name)
    own, base = shares_text(1 - gap.value, 1 - gap.base)
    cause = "Logging may have failed in one arm, or the change may affect who has a value."
    remedy = "Find out why the values are missing. If a blank means none, set “blank: zero”."
    if inspection.design.metrics[name].of:
        cause = "The change seems to affect who reaches this step of the funnel."
        remedy = (
            f"Decide on a metric that counts all {units}, and keep this step as a secondary one."
        )
    return fault(
        "warning",
        f"The figure for {label} leaves out {own} of the {units} in {inspection.name(gap.arm)} "
        f"and {base} of those in {inspection.name(inspection.control)} "
        f"({inspection.p(gap.p_value)}), so it compares different kinds of {units}. {cause}",
        f"the arms differ in how many {units} have a value for "
        f"{numbers.joined(map(inspection.metric_label, uneven))}",
        remedy,
        p_value=gap.p_value,
        metrics=tuple(uneven),
    )


def _measured(inspection: Inspection, name: str) -> dict[str, Sample]:
    """For each arm, the rate at which its units have a value."""
    found = {}
    for arm, own in inspection.arms.items():
        if sample := own.samples.get(name):
            plain = Sample(own.size, float(min(sample.size, own.size)))
            # A quantile is not weighted over days, so neither is this.
            known = sample.measured
            has_windows = inspection.design.metrics[name].log
            found[arm] = known if known and (known.weighted or has_windows) else plain
    return found


CHECK = CheckType("Missing values", _run)
