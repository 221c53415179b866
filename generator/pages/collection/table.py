"""The table of tests: as rows for a page, as data for its script, and as CSV."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from generator.model.collection import Overview, ResultRow
from generator.model.site import Entry
from generator.pages.downloads import BULK_DIGITS, csv_bytes
from generator.text import numbers
from generator.text.collection.findings import verdict_name
from generator.text.collection.rows import (
    check_note,
    decision_note,
    featured_arm,
    leader_name,
    row_note,
)
from generator.text.labels import capitalised

_CSV_COLUMNS = (
    "id", "title", "date", "decision", "arms", "size", "sample_ratio_p", "leader", "lift",
    "lift_low", "lift_high", "shrunk_lift", "p_adjusted", "q_value", "detectable_lift", "reason",
)  # fmt: skip
_SHARE_ON_SCALE = 0.9  # of the lifts, so that a freak cannot flatten the rest


class TableLine(NamedTuple):
    """A row as it is shown, found and sorted. static/archive.js reads this order."""

    href: str
    id: str
    title: str
    arm: str  # the winning or leading one, after the metric where tests differ in that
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

    def __init__(
        self, overview: Overview, size: str = "", entries: Mapping[str, Entry] | None = None
    ) -> None:
        """`size` heads a column of sizes. `entries` are those of separate tests, by id."""
        self.entries = entries or {}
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
        menus: dict[str, dict[str, str]] = {"verdict": {}, "decision": {}, "checks": {}}
        for row in self.rows:
            for menu, value, label in self._filters(row):
                menus[menu][value] = label
        order = ["running", "planned", "ship", "safe", *self.overview.verdicts, "skipped"]
        return {
            menu: {
                value: options[value]
                for value in sorted(options, key=order.index if menu == "verdict" else None)
            }
            for menu, options in menus.items()
        }

    def lines(self, href: Callable[[str], str], most: int | None = None) -> list[TableLine]:
        """Formats the rows, or the first few. `href` gives the link for a test's id."""
        return [self._line(row, href(row.id) if not row.reason else "") for row in self.rows[:most]]

    def _filters(self, row: ResultRow) -> Iterator[tuple[str, str, str]]:
        """The menu, value and label of each option that a row matches, the verdict first."""
        if row.status and row.is_under_way:
            yield "verdict", row.status, row.status.capitalize()
        elif row.is_safe:
            yield "verdict", "safe", "Safe to ship"
        else:
            yield (
                "verdict",
                row.decision or "skipped",
                verdict_name(row.decision, self.overview),
            )
        if row.decided:
            yield (
                "decision",
                "launched" if row.decided.launched else "not-launched",
                row.decided.label,
            )
        for check in row.checks:
            yield "checks", check.key, check_note(check)

    def _line(self, row: ResultRow, href: str) -> TableLine:
        # An invalid test's estimates stay in the downloads, and off the page.
        lift = None if row.decision == "invalid" else row.lift
        shrunk, interval = row.shrunk_lift, None if lift is None else row.lift_interval
        entry, filters = self.entries.get(row.id), list(self._filters(row))
        _, decision, verdict = filters[0]
        if entry and entry.verdict and not row.is_under_way:  # it knows a baseline from a control
            verdict = entry.verdict
        arm = featured_arm(row)
        hidden = ["" if arm and not entry else leader_name(row)]
        hidden += [entry.owner or "", entry.hypothesis or "", *entry.tags] if entry else []
        why = row.decided.why if row.decided else None
        tone, marks = self._drawn(row) if lift is not None else ("", ())
        return TableLine(
            href=href,
            id=row.id,
            title=row.title,
            arm=" · ".join(filter(None, (row.metric and capitalised(row.metric), arm))),
            lesson=" · ".join(filter(None, (row.learned, why and f"Why: {why}"))),
            note=row_note(row, self.overview),
            decision=decision,
            verdict=verdict,
            decided=decision_note(row),
            date=numbers.date(row.date, short=True) if row.date else "",
            size="" if row.size is None else numbers.count(row.size),
            lift="" if lift is None else numbers.lift(lift, interval),
            interval=numbers.lift.interval(interval, lift) if interval else "",
            shrunk="" if shrunk is None else numbers.lift(shrunk, interval),
            tone=tone,
            marks=marks,
            words=" ".join(hidden),
            filters=tuple(value for _, value, _ in filters),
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


def rows_csv(rows: Iterable[ResultRow], separate: bool = False) -> bytes:
    """Separate tests have two more columns than a collection's."""
    cells = (
        (
            *(row.id, row.title, row.date, row.status if row.status == "planned" else row.decision),
            *(row.arms, row.size, row.sample_ratio_p),
            *(row.leader, row.lift, *(row.lift_interval or (None, None)), row.shrunk_lift),
            *(row.p_value, row.q_value, row.detectable_lift, row.reason),
            *((row.status, row.decided.arm if row.decided else None) if separate else ()),
        )
        for row in rows
    )
    return csv_bytes([_CSV_COLUMNS + ("status", "decided") * separate, *cells], BULK_DIGITS)


def _reach(rows: Sequence[ResultRow]) -> float:
    """The round lift at each end of the drawn scale: most intervals fit within it."""
    ends = sorted(
        max(abs(value) for value in (row.lift, *(row.lift_interval or ())) if value is not None)
        for row in rows
        if row.lift is not None and row.decision != "invalid"
    )
    wanted = (ends[int(_SHARE_ON_SCALE * (len(ends) - 1))] if ends else 0) or 0.1
    wanted = min(wanted, 1)  # no lift can be below −100%
    power = 10.0 ** math.floor(math.log10(wanted))
    return next(power * step for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if power * step >= wanted)
