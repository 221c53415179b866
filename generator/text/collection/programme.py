"""The sentences and figures of a programme."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from generator.model.checks import KeyFigure
from generator.model.collection import MIN_PRIOR_TESTS
from generator.model.metric_types import METRIC_TYPES
from generator.model.programme import LEVEL, Amount, LaunchTotal, Omission, Programme
from generator.text import numbers
from generator.text.collection.findings import share, verdict_name
from generator.text.labels import capitalised
from generator.text.numbers import count, counted

_MOST_NAMED = 3  # metrics in the name of a total
_MOST_SOURCES = 5
OMISSIONS: dict[Omission, str] = {
    "undecided": "Won, but no launch is recorded",
    "invalid": "Launched on a test that failed a check",
    "doubted": "Launched on a result that a check warns about",
    "unmeasured": "Launched, but the data cannot give a lift to add",
    "no-audience": "Counted in the lifts only, for want of an audience or an amount that adds up",
}


class TotalLine(NamedTuple):
    what: str
    launches: str
    observed: KeyFigure
    expected: KeyFigure | None


def _found_safe(programme: Programme) -> int:
    rows = programme.overview.rows
    return sum(row.is_safe and row.is_valid for row in rows)


def tally(programme: Programme) -> list[tuple[str, str, int]]:
    """Each verdict with its name and count. A change that is only safe is apart from winners."""
    overview, safe = programme.overview, _found_safe(programme)
    found = [("ship", "Ship", overview.verdicts.get("ship", 0) - safe)]
    found += [("safe", "Safe to ship", safe)]
    found += [
        (d, verdict_name(d, overview), n) for d, n in overview.verdicts.items() if d != "ship"
    ]
    return [(decision, name, tests) for decision, name, tests in found if tests]


def finding(programme: Programme) -> str:
    rows, wins = programme.overview.rows, programme.overview.wins
    finished = sum(programme.overview.verdicts.values())
    if not finished:
        return "No test has finished yet."
    winners = count(wins.found) if wins and wins.found else "none"
    text = f"Of {counted(finished, 'finished test')}, {winners} found a winner."
    if safe := _found_safe(programme):
        text += f" Another {count(safe)} found a change safe to ship."
    if launched := sum(bool(row.decided and row.decided.launched) for row in rows):
        text += f" The team launched {counted(launched, 'change')}."
    now = Counter(row.status for row in rows)
    states = [f"{count(now[status])} {status}" for status in ("running", "planned") if now[status]]
    return f"{text} Still to come: {numbers.joined(states)}." if states else text


def key_figures(programme: Programme) -> Iterator[KeyFigure]:
    if wins := programme.overview.wins:
        detail = f"{count(wins.found)} of the {counted(wins.valid, 'test')} that can be trusted"
        if any(row.margin for row in programme.overview.rows):
            detail += " and sought a winner"
        if doubtful := wins.found - wins.surviving:
            detail += f". With so many tests, {count(doubtful)} of those wins could be luck"
        yield KeyFigure("Win rate", share(wins.found, wins.valid), detail)
    # Nothing uncorrected is put in large type.
    if total := next((total for total in programme.totals if total.expected), None):
        line = total_line(total)
        assert line.expected
        yield KeyFigure(
            f"{line.what}, expected from {counted(len(total.launches), 'launch', 'launches')}",
            line.expected.value,
            f"{numbers.percent(LEVEL)} interval: {line.expected.detail}. "
            f"The tests themselves showed {line.observed.value}",
            line.expected.tone,
        )


def sources(credits: Iterable[str | None]) -> str:
    """Credits the data, so that a total of simulated tests cannot pass for a real one."""
    names = list(dict.fromkeys(filter(None, credits)))
    more = [f"{count(len(names) - _MOST_SOURCES)} more"] * (len(names) > _MOST_SOURCES)
    return "; ".join(names[:_MOST_SOURCES] + more)


def total_line(total: LaunchTotal) -> TotalLine:
    quantity = total.quantity
    style = numbers.unit_format(quantity.unit, signed=True)
    style = numbers.lift if quantity.kind == "lift" else style

    def figure(amount: Amount, judged: bool) -> KeyFigure:
        low, high = amount.interval
        tone = "better" if (low > 0) == (quantity.better == "higher") else "worse"
        interval = style.interval(amount.interval)
        return KeyFigure(
            "", style(amount.value, amount.interval), interval, tone * (judged and low * high > 0)
        )

    expected = figure(total.expected, True) if total.expected else None
    return TotalLine(
        _name(total), count(len(total.launches)), figure(total.observed, False), expected
    )


def on_correction(programme: Programme) -> str:
    text = (
        "A change is usually launched because its test looked good, and part of looking good is "
        "luck. So the observed totals are likely to flatter: this is the winner’s curse."
    )
    corrected = [total.expected is not None for total in programme.totals]
    if any(corrected):
        text += (
            " The expected totals correct for it, by weighing each result against what other "
            "tests of the same metric found, launched or not."
        )
    if not all(corrected):
        which = "The other metrics have" if any(corrected) else "There are"
        text += (
            f" {which} too few tests to correct for it: that takes {MIN_PRIOR_TESTS} finished, "
            "sound tests of one metric."
        )
    return text


def assumptions(programme: Programme) -> str:
    """Empty where each total is of a single launch."""
    if all(len(total.launches) == 1 for total in programme.totals):
        return ""
    mixed = any(len(total.labels) > 1 for total in programme.totals)
    return (
        "Adding assumes that each effect lasts, and that the changes neither overlap nor get in "
        "one another’s way. Combined lifts also assume that the changes reach the same people. "
        "Only each test’s deciding metric counts, and different metrics, currencies and periods "
        "have totals of their own."
        + " Money in one currency is added whichever metric brings it."
        * mixed
    )


def _name(total: LaunchTotal) -> str:
    quantity, labels = total.quantity, total.labels
    label = numbers.joined(labels) if len(labels) <= _MOST_NAMED else f"{len(labels)} metrics"
    per = f" per {quantity.per}" if quantity.per else ""
    lower = " (lower is better)" * (quantity.better == "lower")
    if quantity.kind == "money" or not quantity.metric:
        return f"Value{per} of the change in {label}{lower}"
    if quantity.kind == "lift":
        opening = "Combined lift" if len(total.launches) > 1 else "Lift"
        return f"{opening} in {label} among {quantity.metric.units}{lower}"
    if METRIC_TYPES[quantity.metric.type].is_rate:  # its label may name the rate, not the events
        return f"{'Events' if lower else 'Conversions'}{per} ({label}){lower}"
    return f"{capitalised(label)}{per}{lower}"
