"""A collection's table of tests: as plain pages, as data for the script, and as CSV."""

from typing import NamedTuple

import msgspec

from generator.collection.model import Overview, ResultRow
from generator.collection.text import verdict_name
from generator.pages.downloads import BULK_DIGITS, csv_bytes
from generator.pages.page import Page
from generator.text import numbers
from generator.text.labels import capitalised

_CSV_COLUMNS = (
    "id", "title", "date", "decision", "arms", "size", "sample_ratio_p", "leader", "lift",
    "lift_low", "lift_high", "shrunk_lift", "p_adjusted", "q_value", "detectable_lift", "reason",
)  # fmt: skip


class TableLine(NamedTuple):
    """A row as it is shown, then the values it sorts by. static/archive.js reads this order."""

    href: str
    id: str
    title: str
    note: str
    decision: str
    verdict: str
    date: str
    size: str
    lift: str
    shrunk: str
    by_date: str | None
    by_size: int | None
    by_lift: float | None
    by_shrunk: float | None


def columns(overview: Overview, units: str) -> dict[str, str]:
    """Each heading by its field of a line, leaving out columns that would be empty."""
    headings = {
        "title": "Test",
        "verdict": "Verdict",
        "date": "Date" if any(row.date for row in overview.rows) else "",
        "size": capitalised(units),
        "lift": "Lift",
        "shrunk": "Expect" if overview.prior else "",
    }
    return {field: heading for field, heading in headings.items() if heading}


def lines(page: Page, overview: Overview, urls: dict[str, str]) -> list[TableLine]:
    """The newest first, and otherwise in the data's order."""
    rows = sorted(overview.rows, key=lambda row: row.date or "", reverse=True)
    return [_line(row, page.link(urls[row.id]) if row.decision else "", overview) for row in rows]


def lines_script(table: list[TableLine]) -> bytes:
    """A script and not JSON, which a page opened from disk may not fetch."""
    return b"window.archiveTests=" + msgspec.json.encode(table) + b";\n"


def overview_csv(overview: Overview) -> bytes:
    rows = (
        (
            *(row.id, row.title, row.date, row.decision, row.arms, row.size, row.sample_ratio_p),
            *(row.leader, row.lift, *(row.lift_interval or (None, None)), row.shrunk_lift),
            *(row.p_value, row.q_value, row.detectable_lift, row.reason),
        )
        for row in overview.rows
    )
    return csv_bytes([_CSV_COLUMNS, *rows], BULK_DIGITS)


def _line(row: ResultRow, href: str, overview: Overview) -> TableLine:
    # An invalid test's estimates stay in the downloads, and off the page.
    lift = None if row.decision == "invalid" else row.lift
    shrunk = row.shrunk_lift
    doubtful = row.q_value is not None and row.q_value > overview.alpha
    return TableLine(
        href=href,
        id=row.id,
        title=row.title,
        note=row.reason or ("Does not survive the correction for many tests" if doubtful else ""),
        decision=row.decision or "skipped",
        verdict=verdict_name(row.decision, overview),
        date=numbers.date(row.date, short=True) if row.date else "",
        size="" if row.size is None else numbers.count(row.size),
        lift="" if lift is None else numbers.lift(lift, row.lift_interval),
        shrunk="" if shrunk is None else numbers.lift(shrunk, row.lift_interval),
        by_date=row.date,
        by_size=row.size,
        by_lift=None if lift is None else round(lift, 5),
        by_shrunk=None if shrunk is None else round(shrunk, 5),
    )
