"""Whether the test was sound. A new check is a module here and an entry in `CHECKS`."""

from msgspec.structs import replace

from generator.analysis.checks import (
    balance,
    crossover,
    cut_file,
    missing_values,
    outliers,
    sample_ratio,
    split_by_segment,
    split_over_time,
    surprising_lift,
    uncontrolled,
)
from generator.analysis.checks.inspection import CheckType, Inspection
from generator.analysis.trial import Trial
from generator.model.checks import Check, Checks
from generator.model.summaries import Evidence
from generator.names import find, suggest
from generator.problems import Problem, raise_any

# In the order of the report. Each name is also a key of `waive`.
CHECKS: dict[str, CheckType] = {
    "sample_ratio": sample_ratio.CHECK,
    "crossover": crossover.CHECK,
    "split_over_time": split_over_time.CHECK,
    "split_by_segment": split_by_segment.CHECK,
    "balance": balance.CHECK,
    "missing_values": missing_values.CHECK,
    "cut_file": cut_file.CHECK,
    "outliers": outliers.CHECK,
    "surprising_lift": surprising_lift.CHECK,
    "uncontrolled": uncontrolled.CHECK,
}


def run_checks(trial: Trial, evidence: Evidence) -> Checks:
    """`evidence` is whole: no date has been thinned out, and no small group hidden."""
    if evidence.checks:
        return evidence.checks
    inspection, waivers = Inspection(trial, evidence, CHECKS), _waivers(trial)
    found = tuple(_waived(inspection.check(name), waivers.get(name)) for name in CHECKS)
    found = tuple(c for c in found if CHECKS[c.name].is_routine or c.status != "skipped")
    return Checks(sample_ratio.measure(inspection), crossover.measure(inspection), found)


def is_sound(trial: Trial, evidence: Evidence) -> bool:
    """Whether no check fails, which is quicker to tell than all that they find."""
    inspection, waivers = Inspection(trial, evidence, CHECKS), _waivers(trial)
    decisive = (name for name, check in CHECKS.items() if check.can_fail and name not in waivers)
    return all(inspection.check(name).status != "failed" for name in decisive)


def _waivers(trial: Trial) -> dict[str, str]:
    reasons = trial.design.waive
    names = {typed: find(typed.replace("-", "_").replace(" ", "_"), CHECKS) for typed in reasons}
    raise_any(
        Problem(f"There is no check called '{typed}'.", suggest(typed, CHECKS), ("waive", typed))
        for typed, name in names.items()
        if name is None
    )
    return {name: reasons[typed] for typed, name in names.items() if name}


def _waived(check: Check, reason: str | None) -> Check:
    if reason is None or check.status in ("passed", "skipped"):
        return check
    return replace(check, status="waived", waiver=reason)
