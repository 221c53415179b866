"""Units that were seen in more than one arm."""

from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Inspection,
    fault,
    passed,
    skipped,
)
from generator.model.checks import Crossover, KeyFigure
from generator.text import numbers

_LARGEST_SHARE = 0.01


def measure(inspection: Inspection) -> Crossover | None:
    rows = inspection.evidence.rows
    if not (crossed := rows and rows.units_in_two_arms):
        return None
    share = crossed / (crossed + inspection.trial.size)
    return Crossover(crossed, share, share <= _LARGEST_SHARE)


def _run(inspection: Inspection) -> Answer:
    found, units = measure(inspection), inspection.units
    if found is None:
        if inspection.evidence.has_ids:
            return passed(f"None of the {units} was in more than one arm.")
        return skipped("It needs rows with an id for each unit.")
    share, count = numbers.rate(found.share), numbers.count(found.units)
    who = "belonged to a cluster that was" if inspection.is_clustered else "turned up"
    seen, limit = (
        f"{count} of the {units} ({share}) {who} in more than one arm",
        numbers.percent(_LARGEST_SHARE),
    )
    if found.passed:
        return passed(
            f"{seen}, and {'was' if found.units == 1 else 'were'} left out. The limit is {limit}."
        )
    return fault(
        "failed",
        f"{seen}, which is above the limit of {limit}. The usual causes are assignment by cookie "
        "or device while the id is a login, and a change to the assignment during the test.",
        f"{share} of {units} were in more than one arm",
        "Find out why the assignment did not hold, then test again.",
        figure=KeyFigure(
            "Seen in more than one arm", share, numbers.of_units(found.units, units), "worse"
        ),
    )


CHECK = CheckType("One arm each", _run, can_fail=True)
