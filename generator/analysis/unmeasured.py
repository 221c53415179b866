"""The site's guardrails that a test's data does not hold."""

from generator.analysis.metrics import metric_label
from generator.definition.design import Design
from generator.model.summaries import Evidence


def unmeasured(design: Design, evidence: Evidence) -> dict[str, str]:
    """Each one's label by its name."""
    measured = {name for arm in evidence.arms.values() for name in arm.samples}
    lacking = (name for name in design.guardrails if name not in measured)
    return {name: metric_label(name, design.metrics[name]) for name in lacking}
