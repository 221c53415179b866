"""Whether the effect is too large to believe. Such results are nearly always faults in the data."""

import math

from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Inspection,
    fault,
    passed,
    skipped,
)
from generator.analysis.inference import Inference
from generator.text.labels import capitalised

_TIMES = 5


def _run(inspection: Inspection) -> Answer:
    primary = inspection.trial.primary
    if not primary.contrasts:
        return skipped("It needs arms that can be compared.")
    ways = {arm: way for arm in primary.contrasts if (way := _beyond(primary, arm))}
    # One arm that collapsed says nothing against another's modest win.
    if ways and inspection.ruling.decision == "ship":
        ways = {arm: way for arm, way in ways.items() if arm in inspection.deciding_arms}
    if not ways:
        return passed("The effect is of a believable size.")
    name, (arm, way) = inspection.design.primary, next(iter(ways.items()))
    return fault(
        "warning",
        f"{capitalised(inspection.name(arm))} came out {way} "
        f"{inspection.name(inspection.control)} on {inspection.metric_label(name)}. Real effects "
        "are almost never so large. The usual causes are events that were logged in one arm "
        "only, a file that was cut short, and a mistyped number.",
        "the change is over fivefold (which usually means a fault in the data)",
        "Check each arm’s figures against their source before acting on them.",
        metrics=(name,),
    )


def _beyond(primary: Inference, arm: str) -> str | None:
    """Says which way the whole interval lies beyond a fivefold change, if it does."""
    contrast = primary.contrasts[arm]
    value, base = contrast.base + contrast.difference, contrast.base
    if min(value, base) < 0 or max(value, base) <= _TIMES * min(value, base):
        return None
    # The smaller over the larger is bounded even where the smaller is zero.
    if value > base:
        contrast = primary.model.contrast(primary.control, arm)
    _, (_, most) = contrast.intervals(primary.critical(2))
    if math.isnan(most) or 1 + most >= 1 / _TIMES:
        return None
    return "more than five times as high as" if value > base else "less than a fifth as high as"


CHECK = CheckType("Size of the effect", _run)
