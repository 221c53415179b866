"""What is said of one test among many: in its row of the table, and on its own report."""

from generator.model.collection import FlaggedCheck, Overview, ResultRow
from generator.text.checks import STATUS_LABELS
from generator.text.collection.faults import stretch_span
from generator.text.collection.findings import verdict_name


def leader_name(row: ResultRow) -> str:
    return ": ".join(filter(None, (row.leader_label, row.leader_description)))


def featured_arm(row: ResultRow) -> str:
    """Names the arm that won or leads, since a test's title may be that of an arm that lost."""
    role = {"ship": "Winner", "promising": "Ahead"}.get(row.decision or "")
    if row.margin:
        role = "Safe" if row.is_safe else None
    if not role:
        return ""
    if row.status or not row.leader_description:  # a separate test's description is prose
        return f"{role}: {row.leader_label}"
    return f"{role}: {row.leader_description} ({row.leader_label})"


def decision_note(row: ResultRow) -> str:
    """Where a test stands, or what the team did, naming an arm that is not the leader."""
    if not (decided := row.decided):
        clear = row.is_under_way and row.decision not in (None, "inconclusive")
        if row.is_safe:
            return "So far: safe to ship" * clear
        return f"So far: {verdict_name(row.decision, Overview()).lower()}" * clear
    other = f" “{decided.arm}”" * (decided.launched and row.leader not in (None, decided.arm))
    return decided.label + other + ", against the evidence" * (decided.evidence == "disagrees")


def check_note(check: FlaggedCheck) -> str:
    return f"{STATUS_LABELS[check.status]}: {check.label[:1].lower()}{check.label[1:]}"


def reservations(row: ResultRow, overview: Overview) -> tuple[str, ...]:
    """What the collection holds against one test, for that test's own report.

    They quote no totals, so that one more test does not change every report.
    """
    found = []
    if _is_doubtful_win(row, overview):
        found.append(
            "This win could be luck. It is one of many tests in its collection, and it does not "
            "survive the correction for their number."
        )
    if row.in_suspect_period and overview.faults:
        found.append(
            "This test ran in a suspect period: many tests in its collection split their traffic "
            f"wrongly {stretch_span(overview.faults)}. It passed that check itself, but the same "
            "fault may have touched it."
        )
    return tuple(found)


def row_note(row: ResultRow, overview: Overview) -> str:
    """What stands against a test, in the few words that its row has room for."""
    notes = [
        row.reason,
        *(f"{check_note(c)}{f' ({c.waiver})' * bool(c.waiver)}." for c in row.checks),
        *row.cautions,
        "Does not survive the correction for many tests." * _is_doubtful_win(row, overview),
        "Ran in a suspect period." * row.in_suspect_period,
    ]
    return " ".join(filter(None, notes))


def _is_doubtful_win(row: ResultRow, overview: Overview) -> bool:
    return row.q_value is not None and row.q_value > overview.alpha
