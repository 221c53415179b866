"""The table of tests: as rows for a page, as data for its script, and as CSV."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import msgspec

from generator.collection import text as words
from generator.collection.model import Overview, ResultRow
from generator.pages.downloads import BULK_DIGITS, csv_bytes
from generator.text import numbers

CSV_COLUMNS = (
    "id", "title", "date", "decision", "arms", "size", "sample_ratio_p", "leader", "lift",
    "lift_low", "lift_high", "shrunk_lift", "p_adjusted", "q_value", "detectable_lift", "reason",
)  # fmt: skip
_SHARE_ON_SCALE = 0.9  # of the lifts, so that a freak cannot flatten the rest


class TableLine(NamedTuple):
    """A row as it is shown, found and sorted. static/archive.js reads this order."""

    href: str
    id: str
    title: str
    arm: str  # the winning or leading one
    lesson: str
    note: str  # what stands against it
    decision: str
    verdict: str
    decided: str  # what the team did
    date: str
    size: str
    lift: str
    interval: str
    shrunk: str
    tone: str  # the classes of the drawn interval
    marks: tuple[int, ...]  # its low end, the lift and its high end, in percent of the scale
    words: str  # searched, but not shown
    filters: tuple[str, ...]  # the values of the menus that it matches
    by_date: str | None
    by_size: int | None
    by_lift: float | None
    by_shrunk: float | None


class ResultTable:
    """An overview's rows, the newest first and otherwise in the data's order."""

    def __init__(self, overview: Overview, size: str = "") -> None:
        """`size` heads the column of sizes, if there is to be one."""
        self.overview = overview
        self.rows = sorted(overview.rows, key=lambda row: row.date or "", reverse=True)
        self.reach = _reach(self.rows)
        headings = {
            "title": "Test",
            "verdict": "Verdict",
            "date": "Date" * any(row.date for row in self.rows),
            "size": size,
            "lift": "Lift",
            "shrunk": "Expect" * any(row.shrunk_lift is not None for row in self.rows),
        }
        self.columns = {field: heading for field, heading in headings.items() if heading}

    @property
    def scale(self) -> str:
        return f"{numbers.MINUS}{numbers.percent(self.reach)} to +{numbers.percent(self.reach)}"

    def menus(self) -> dict[str, dict[str, str]]:
        """Each filter's options, by value, leaving out those that no test matches."""
        present = {row.decision for row in self.rows}
        decisions = [each for each in (*self.overview.verdicts, None) if each in present]
        return {
            "verdict": {d or "skipped": words.verdict_name(d, self.overview) for d in decisions},
        }

    def lines(self, href: Callable[[str], str], most: int | None = None) -> list[TableLine]:
        """Formats the rows, or the first few. `href` gives the link for a test's id."""
        return [self._line(row, href(row.id) if row.decision else "") for row in self.rows[:most]]

    def _line(self, row: ResultRow, href: str) -> TableLine:
        # An invalid test's estimates stay in the downloads, and off the page.
        lift = None if row.decision == "invalid" else row.lift
        shrunk, interval = row.shrunk_lift, None if lift is None else row.lift_interval
        arm = words.featured_arm(row)
        tone, marks = self._drawn(row) if lift is not None else ("", ())
        return TableLine(
            href=href,
            id=row.id,
            title=row.title,
            arm=arm,
            lesson="",
            note=words.row_note(row, self.overview),
            decision=row.decision or "skipped",
            verdict=words.verdict_name(row.decision, self.overview),
            decided="",
            date=numbers.date(row.date, short=True) if row.date else "",
            size="" if row.size is None else numbers.count(row.size),
            lift="" if lift is None else numbers.lift(lift, interval),
            interval=numbers.lift.interval(interval, lift) if interval else "",
            shrunk="" if shrunk is None else numbers.lift(shrunk, interval),
            tone=tone,
            marks=marks,
            words="" if arm else words.leader_name(row),
            filters=(row.decision or "skipped",),
            by_date=row.date,
            by_size=row.size,
            by_lift=None if lift is None else round(lift, 5),
            by_shrunk=None if shrunk is None else round(shrunk, 5),
        )

    def _drawn(self, row: ResultRow) -> tuple[str, tuple[int, ...]]:
        """Places a lift and its interval on the scale that every row shares."""
        lift = row.lift or 0
        low, high = row.lift_interval or (lift, lift)
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        beyond = {"below": low < -self.reach, "above": high > self.reach}
        beyond["off"] = abs(lift) > self.reach
        classes = [row.outcome or "unclear", *filter(beyond.get, beyond)]
        places = (max(-1, min(1, value / self.reach)) for value in (low, lift, high))
        return " ".join(classes), tuple(round(50 + 50 * place) for place in places)


def lines_script(lines: list[TableLine]) -> bytes:
    """A script and not JSON, which a page opened from disk may not fetch."""
    return b"window.archiveTests=" + msgspec.json.encode(lines) + b";\n"


def rows_csv(rows: Iterable[ResultRow]) -> bytes:
    cells = (
        (
            *(row.id, row.title, row.date, row.decision, row.arms, row.size, row.sample_ratio_p),
            *(row.leader, row.lift, *(row.lift_interval or (None, None)), row.shrunk_lift),
            *(row.p_value, row.q_value, row.detectable_lift, row.reason),
        )
        for row in rows
    )
    return csv_bytes([CSV_COLUMNS, *cells], BULK_DIGITS)


def _reach(rows: Sequence[ResultRow]) -> float:
    """The round lift at each end of the drawn scale: most intervals fit within it."""
    ends = sorted(
        max(abs(value) for value in (row.lift, *(row.lift_interval or ())) if value is not None)
        for row in rows
        if row.lift is not None and row.decision != "invalid"
    )
    wanted = (ends[int(_SHARE_ON_SCALE * (len(ends) - 1))] if ends else 0) or 0.1
    power = 10.0 ** math.floor(math.log10(wanted))
    return next(power * step for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if power * step >= wanted)
