"""Which of a collection's tests were skipped or flagged, and when its failures cluster."""

import datetime
from typing import NamedTuple

from generator.model.collection import CalendarUnit, FaultTimeline, FlaggedCheck, Overview
from generator.names import listed
from generator.text import numbers
from generator.text.collection.findings import share
from generator.text.numbers import counted

_MOST_REASONS = 10
_FLAGGED = {"failed": "failed in", "warning": "a warning in", "waived": "waived in"}


class CheckGroup(NamedTuple):
    check: FlaggedCheck
    text: str
    ids: list[str]


def reasons_skipped(overview: Overview) -> list[tuple[str, str]]:
    """Why tests could not be analysed, the commonest reason first, and which they are."""
    ids: dict[str, list[str]] = {}
    for row in overview.rows:
        if row.reason:
            ids.setdefault(row.reason, []).append(row.id)
    groups = sorted(ids.items(), key=lambda group: -len(group[1]))
    if rest := [id for _, which in groups[_MOST_REASONS:] for id in which]:
        groups[_MOST_REASONS:] = [("Other reasons, which the table of tests gives.", rest)]
    return [(reason, f"{counted(len(which), 'test')}: {listed(which)}") for reason, which in groups]


def tests_by_check(overview: Overview) -> list[CheckGroup]:
    """The tests that each check failed, warned of or was waived for: the gravest first."""
    ids: dict[FlaggedCheck, list[str]] = {}
    for row in overview.rows:
        for check in row.checks:
            ids.setdefault(check, []).append(row.id)
    ordered = sorted(ids, key=lambda c: (list(_FLAGGED).index(c.status), -len(ids[c])))
    return [
        CheckGroup(
            check,
            f"{check.label}: {_FLAGGED[check.status]} {counted(len(ids[check]), 'test')}"
            + f" ({check.waiver})" * bool(check.waiver),
            ids[check],
        )
        for check in ordered
    ]


def failure_shares(faults: FaultTimeline) -> tuple[str, str]:
    """The shares of tests that failed within the cluster, and outside it."""
    assert faults.stretch
    run = slice(faults.stretch[0], faults.stretch[1] + 1)
    failed, checked = sum(faults.failed[run]), sum(faults.checked[run])
    return share(failed, checked), share(sum(faults.failed) - failed, sum(faults.checked) - checked)


def stretch_span(faults: FaultTimeline) -> str:
    """When the failures cluster: "from June 2013 to January 2014", or "in March 2025"."""
    assert faults.stretch
    first, last = (_period_name(faults.starts[index], faults.period) for index in faults.stretch)
    if first != last:
        return f"from {first} to {last}"
    return f"{'on' if faults.period == 'day' else 'in'} {first}"


def _period_name(start: str, period: CalendarUnit) -> str:
    day = datetime.date.fromisoformat(start)
    return {
        "day": numbers.date(day),
        "week": f"the week of {numbers.date(day)}",
        "month": f"{numbers.MONTHS[day.month - 1]} {day.year}",
        "quarter": f"Q{(day.month + 2) // 3} {day.year}",
        "year": str(day.year),
    }[period]
