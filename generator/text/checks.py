"""The checks, and the way that the arms were compared, in a few words."""

from generator.model.checks import Checks
from generator.model.results import Settings
from generator.text import numbers
from generator.text.view import ResultView

STATUS_LABELS = {
    "passed": "Passed",
    "skipped": "Not run",
    "warning": "Warning",
    "failed": "Failed",
    "waived": "Waived",
}


def checks_line(checks: Checks) -> str:
    """Such as "All 5 checks that this data allows passed." A skipped check is never a pass."""
    passed, skipped = (len(checks.having(status)) for status in ("passed", "skipped"))
    allowed = " that this data allows" * bool(skipped)
    if not checks.flagged:
        if passed < 2:
            return f"The one check{allowed} passed." if passed else "This data allows no checks."
        return f"{'Both' if passed == 2 else f'All {passed}'} checks{allowed} passed."
    counts = {
        "failed": len(checks.failed),
        "gave a warning": len(checks.having("warning")),
        "was waived" if len(checks.having("waived")) == 1 else "were waived": len(
            checks.having("waived")
        ),
        "passed": passed,
    }
    found = numbers.joined(f"{count} {verb}" for verb, count in counts.items() if count)
    return f"Of the {numbers.counted(len(checks.all) - skipped, 'check')}{allowed}, {found}."


def design_notes(view: ResultView) -> list[str]:
    """What a reader must know of how the arms were compared."""
    settings, note = view.settings, ""
    aside = "" if view.control.lower() == "baseline" else f", {view.control},"
    if settings.baseline == "lowest":
        note = (
            f"No arm was marked as the control, so the worst performer{aside} serves as the "
            "baseline. Choosing it by its result flatters every other arm."
        )
        note += view.corrected * (
            " The test therefore allows for every possible pair; the observed lifts and the "
            "probabilities do not."
        )
    elif settings.baseline:
        note = f"No arm was marked as the control, so the first{aside} serves as the baseline."
    return list(filter(None, (comparison_note(settings), note)))


def comparison_note(settings: Settings) -> str:
    """Says how strata or clusters were allowed for; empty where there are none."""
    if (design := settings.stratification) is None:
        return ""
    notes = []
    if design.within:
        groups = numbers.joined(design.within)
        notes.append(f"The arms are compared within {groups}, so that like is set against like.")
    if design.unshared and design.within:
        count = numbers.of_units(design.unshared, settings.units)
        notes.append(
            f"This leaves out {count} from {numbers.joined(design.within)} that the arms did not "
            "share."
        )
    if design.clusters:
        notes.append(
            f"The test assigned {numbers.count(design.clusters)} whole clusters rather than single "
            f"{settings.units}, and the intervals allow for that."
        )
    return " ".join(notes)
