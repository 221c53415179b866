"""Tells running totals, where each row includes the last, from rows that each stand alone.

Only falls rule out running totals. So rows are in doubt unless some count goes down as well as
up, by more than the corrections that a running total suffers when bots or refunds are taken out.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from itertools import pairwise
from statistics import median
from typing import Any

from generator.data.guards.labelled_rows import Label, LabelledRow, grouped, summed
from generator.data.parse.dates import Moment, read_dates, shown
from generator.data.plan import ReadPlan
from generator.problems import Problem, ProblemError

_MOST_LOST = 0.2  # corrections, as a share of all that a count gains, and of its steps
_FEW_UNITS, _SLIGHT = 2, 0.001  # a fall of so many units, or of this share, shows nothing
_LEAST_RESTATED = 0.95
_LEAST_STEADY_STEPS = 4
_LEAST_DATES_OF_ONE_ARM = 7
_LEAST_NUMBERED, _LEAST_LISTED = 3, 5  # values that a column needs to be taken for time
CountSeries = list[tuple[float | None, ...]]  # one group's counts, in order of time
RowKey = Callable[[LabelledRow], Any]


def may_be_running(all_series: list[CountSeries]) -> bool:
    """Whether the counts leave open that each row includes the one before it."""
    runs = [run for series in all_series for run in _between_resets(series) if len(run) > 1]
    if not runs:
        return False
    if all(len(set(_known(run, place))) < 2 for place in range(len(runs[0][0])) for run in runs):
        # The totals of a test that has ended stay the same; round ones are a quota.
        return any(size % 10 for run in runs for size in _known(run, 0))
    counts = ([_known(run, place) for run in runs] for place in range(len(runs[0][0])))
    sizes = next(counts)
    return _keeps_rising(sizes) and (all(map(_keeps_rising, counts)) or all(map(_soars, sizes)))


def _known(series: CountSeries, place: int) -> list[float]:
    return [count for counts in series if (count := counts[place]) is not None]


def _between_resets(series: CountSeries) -> list[CountSeries]:
    """The series, cut where it falls to about one step's worth, as month-to-date totals do."""
    steps = list(pairwise(counts[0] or 0 for counts in series))
    gains = [later - earlier for earlier, later in steps if later > earlier]
    if 3 * len(gains) < 2 * len(steps) or not gains:
        return [series]
    most = 2 * median(gains)
    resets = [n for n, (earlier, later) in enumerate(steps, 1) if later <= min(earlier / 2, most)]
    return [series[start:end] for start, end in pairwise([0, *resets, len(series)])]


def _keeps_rising(runs: list[list[float]]) -> bool:
    steps = [step for run in runs for step in pairwise(run)]
    gained = sum(later - earlier for earlier, later in steps if later > earlier)
    falls = [(earlier - later, _slack(earlier)) for earlier, later in steps if later < earlier]
    slack = sum(_slack(max(run, default=0)) for run in runs)
    if sum(fall for fall, _ in falls) > _MOST_LOST * gained + slack:
        return False
    return sum(fall > slack for fall, slack in falls) <= max(len(runs), _MOST_LOST * len(steps))


def _slack(count: float) -> float:
    return max(_FEW_UNITS, _SLIGHT * count)


def _soars(sizes: list[float]) -> bool:
    """Whether a size is a running total on its own evidence, whatever the outcomes do."""
    steady = len(sizes) > _LEAST_STEADY_STEPS and all(a <= b for a, b in pairwise(sizes))
    return steady and sizes[-1] > 2 * sizes[0]


def _series(
    rows: list[LabelledRow], group: Callable[[LabelledRow], Hashable], time: RowKey
) -> list[CountSeries]:
    timed = sorted((row for row in rows if time(row) is not None), key=time)
    return [list(map(summed, grouped(own, time))) for own in grouped(timed, group)]


def _runs_along(rows: list[LabelledRow], time: RowKey, within: RowKey, labels: RowKey) -> bool:
    """Looks at each arm's sums, then at each label's own rows, since a label may skip a date."""
    if may_be_running(_series(rows, lambda row: (row.arm, within(row)), time)):
        return True
    own = _series(rows, lambda row: (row.arm, within(row), row.subgroup, labels(row)), time)
    return 3 * len(own) <= 2 * len(rows) and may_be_running(own)


def runs_over_dates(rows: list[LabelledRow]) -> bool:
    by_arm = [_known(own, 0) for own in _series(rows, lambda row: row.arm, lambda row: row.moment)]
    for sizes in by_arm:  # one arm alone may come from another kind of export
        rises = len(sizes) >= _LEAST_DATES_OF_ONE_ARM and all(a < b for a, b in pairwise(sizes))
        if rises and sizes[-1] > sizes[0] * len(sizes) / 2:
            return True
    return _runs_along(rows, lambda row: row.moment, lambda _: None, LabelledRow.labels_except)


def undeclared_running_totals() -> Problem:
    cause = "The totals hardly ever fall from one date to the next, so they may be running totals."
    remedy = "Set `data.cumulative: true` if they are, or `false` if each date stands alone."
    return Problem(cause, remedy, ("data", "date"))


def refuse_other_running_totals(plan: ReadPlan, rows: list[LabelledRow]) -> None:
    for label, order in running_labels(plan, rows):
        raise ProblemError(_running_along(plan, label, order))


def running_labels(
    plan: ReadPlan, rows: list[LabelledRow]
) -> Iterator[tuple[Label, dict[str, Any]]]:
    """The columns besides the date, or its times of day, along which the totals may run."""
    times = [label for label in rows[0].labels if label.is_time]
    for label in sorted(rows[0].labels, key=lambda label: not label.is_time):
        is_date = plan.date is not None and label.name == plan.date.name
        if (label.is_declared and not label.is_time) or (is_date and plan.data.cumulative):
            continue
        for order in _orders(plan, label, [row.labels[label] for row in rows]):
            may_be_time = label.is_time or _only_grows(rows, label, order)
            if may_be_time and _runs_in_order(rows, label, order, times):
                yield label, order


def _only_grows(rows: list[LabelledRow], label: Label, order: dict[str, Any]) -> bool:
    all_series = _series(rows, lambda row: row.arm, lambda row: order.get(row.labels[label]))
    steps = [step for series in all_series for step in pairwise(_known(series, 0))]
    grows = 2 * sum(earlier < later for earlier, later in steps) > len(steps)
    return grows and all(earlier - later <= _slack(earlier) for earlier, later in steps)


def _runs_in_order(
    rows: list[LabelledRow], label: Label, order: dict[str, Any], times: list[Label]
) -> bool:
    return _runs_along(
        rows,
        lambda row: order.get(row.labels[label]),
        lambda row: row.moment,
        lambda row: row.labels_except(label, *times),
    )


def _orders(plan: ReadPlan, label: Label, texts: list[str]) -> list[dict[str, Any]]:
    """The orders in which a column's values may follow each other in time."""
    listed = [text for text in dict.fromkeys(texts) if text]
    if label.is_time:
        for date_format in (plan.data.date_format, "DD/MM/YYYY"):
            with suppress(ProblemError):
                if len(moments := read_dates(listed, label.name, date_format)) == len(listed):
                    return [moments]
    if not label.is_time and not label.is_shared:
        return []
    numbered = {text: [int(n) for n in re.findall("[0-9]{1,30}", text)] for text in listed}
    places = {text: place for place, text in enumerate(listed)}
    if len({re.sub("[0-9]+", "0", text) for text in listed}) == 1:  # like 'W1' or '09:00'
        enough = label.is_time or len(listed) >= _LEAST_NUMBERED
        return [{text: tuple(numbers) for text, numbers in numbered.items()}] * enough
    if label.is_time:
        return [places, {text: -place for text, place in places.items()}]
    return [places] * (len(listed) >= _LEAST_LISTED)


def _running_along(plan: ReadPlan, label: Label, order: dict[str, Any]) -> Problem:
    cause = f"The totals hardly ever fall from one '{label.name}' to the next, "
    cause += "so they may be running totals."
    last = max(order, key=order.__getitem__)
    remedy = f"If they are, keep the last with `data.keep: {{{label.name}: '{last}'}}`."
    if plan.date:
        remedy = "If they are, set `data.duplicates: largest` to count each date's last"
        remedy += ", and `data.cumulative: true` if they run on from date to date."
    elif not isinstance(order[last], int | tuple):
        remedy = f"If they are, set `data.date: {label.name}` and `data.cumulative: true`."
    alone = "data.duplicates: keep" if plan.data.cumulative else "data.cumulative: false"
    return Problem(cause, f"{remedy} If each row stands alone, set `{alone}`.", ("data", "size"))


def refuse_falling_totals(rows: list[LabelledRow], moments: list[Moment]) -> None:
    """Refuses rows that are declared running totals but cannot be, since all but one would go."""
    remedy = "If each row is its own date alone, set `data.cumulative: false`."
    key = ("data", "cumulative")
    groups = grouped(sorted(rows, key=lambda row: row.moment or 0), lambda r: (r.arm, r.subgroup))
    all_series = []
    for own in groups:
        dates = grouped(own, lambda row: row.moment)
        all_series.append(series := list(map(summed, dates)))
        sizes = [counts[0] for counts in series]
        for date, (before, size) in zip(dates[1:], pairwise(sizes), strict=True):
            if before is None or size is None or size >= _LEAST_RESTATED * before - _FEW_UNITS:
                continue
            if size <= before / 2 or (sizes[-1] or 0) < _LEAST_RESTATED * before:
                at = shown(moments[date[0].moment or 0])
                cause = f"The running total of units in arm '{own[0].arm}' falls at {at}."
                again = "If totals start again, name a column for the period under `segments`."
                raise ProblemError(Problem(cause, f"Check that row. {remedy} {again}", key))
    units, *outcomes = (
        [_known(series, place) for series in all_series] for place in range(len(rows[0].counts))
    )
    # A closed group may shrink a little as its outcomes grow.
    shrinks = bool(outcomes) and _keeps_rising([run[::-1] for run in units])
    if not all(map(_keeps_rising, outcomes)) or not (shrinks or _keeps_rising(units)):
        cause = "The totals go up and down from date to date, which running totals do not."
        raise ProblemError(Problem(cause, remedy, key))
