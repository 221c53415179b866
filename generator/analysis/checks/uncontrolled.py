"""Where a platform chose the split, whether there are days to measure the noise by."""

from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Inspection,
    fault,
    passed,
    skipped,
)


def _run(inspection: Inspection) -> Answer:
    if not inspection.design.uncontrolled:
        return skipped("It applies only where a platform chose the split.")
    models = {
        name: inspection.trial.inferences[name].model for name in inspection.design.deciding_metrics
    }
    without = tuple(name for name, model in models.items() if not model.days_as_units)
    if not without:
        return passed(
            "The arms are compared day by day, which shows how much the platform’s choices vary."
        )
    return fault(
        "warning",
        f"A platform chose which {inspection.units} saw each arm. Its choices vary more than "
        "chance would, and without several days on which the arms ran together that noise cannot "
        "be measured. The intervals are probably too narrow.",
        "there are no daily figures to show how much the platform’s split varied",
        "Export the results by day, and name that column in “data.date”.",
        metrics=without,
    )


CHECK = CheckType("Platform’s choice of audience", _run, is_routine=False)
