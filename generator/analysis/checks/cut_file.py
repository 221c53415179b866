"""Whether a data file seems to stop inside its last number, as a broken download can."""

from generator.analysis.checks.inspection import Answer, CheckType, Inspection, fault, skipped


def _run(inspection: Inspection) -> Answer:
    rows = inspection.evidence.rows
    if not (rows and rows.seems_cut):
        return skipped("It applies only to a file that stops on an unusually low number.")
    return fault(
        "warning",
        "A data file stops with no line break, on a number far below those above it. A download "
        "or a copy may have cut off its last digits.",
        "a data file seems to be cut off inside its last number",
        "Export the file again. If its last number is right, add a line break after it.",
    )


CHECK = CheckType("End of the data file", _run, is_routine=False)
