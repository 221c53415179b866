"""The sentences of a collection's overview. A topic that the data cannot support has none."""

import datetime
import math
from collections.abc import Iterator
from typing import NamedTuple

from generator.collection.model import (
    MIN_PRIOR_TESTS,
    MIN_TRAIT_TESTS,
    CalendarUnit,
    FaultTimeline,
    FlaggedCheck,
    Overview,
    ResultRow,
    Wins,
)
from generator.model.checks import KeyFigure
from generator.model.results import Decision
from generator.names import listed
from generator.text import numbers
from generator.text.checks import STATUS_LABELS
from generator.text.numbers import count, counted, lift, percent

_MOST_REASONS = 10
_FLAGGED = {"failed": "failed in", "warning": "a warning in", "waived": "waived in"}


class Topic(NamedTuple):
    name: str  # its chart's too, where it has one
    question: str
    text: str


class CheckGroup(NamedTuple):
    check: FlaggedCheck
    text: str
    ids: list[str]


def finding(overview: Overview) -> str:
    invalid = overview.verdicts.get("invalid", 0)
    wins = overview.wins
    failed = (
        f". Another{f' {count(invalid)}' * (invalid > 1)} failed a validity check."
        if invalid
        else "."
    )
    if not wins and (sound := sum(overview.verdicts.values()) - invalid):
        safe = _number(overview.verdicts["ship"]).capitalize()
        return f"{safe} of {counted(sound, 'sound test')} found a change safe to ship{failed}"
    if not wins:
        return "No test passed its validity checks, so none has a result to trust."
    text = f"{_number(wins.found).capitalize()} of {counted(wins.valid, 'sound test')}"
    text += " found a winner"
    if wins.found and wins.valid > 1:
        text += f", {_survivors(wins)} once the number of tests is allowed for"
    return text + failed


def key_figures(overview: Overview) -> Iterator[KeyFigure]:
    if wins := overview.wins:
        detail = f"{share(wins.surviving, wins.valid)} after correcting for the number of tests"
        rate = share(wins.found, wins.valid)
        yield KeyFigure("Sound tests that found a winner", rate, detail if wins.found else "")
    if winners := overview.curse.get("ship"):
        detail = f"Against {lift(winners.observed)} seen in the test"
        yield KeyFigure("Lift to expect from the average winner", lift(winners.shrunk), detail)
    if invalid := overview.verdicts.get("invalid"):
        total = sum(overview.verdicts.values())
        detail = f"{count(invalid)} of {count(total)}"
        yield KeyFigure("Tests that cannot be trusted", share(invalid, total), detail)


def topics(overview: Overview) -> list[Topic]:
    found = (
        Topic("wins", "How many wins are real?", _on_wins(overview)),
        Topic("effects", "How large are the effects?", _on_effects(overview)),
        Topic("curse", "What will a winner deliver?", _on_curse(overview)),
        Topic("sensitivity", "Were the tests large enough?", _on_sensitivity(overview)),
        Topic("traits", "Which traits help?", _on_traits(overview)),
        Topic("faults", "Were the tests sound?", _on_faults(overview)),
    )
    return [topic for topic in found if topic.text]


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


def verdict_name(decision: Decision | None, overview: Overview) -> str:
    if decision == "keep-control":
        return f"Keep {overview.reference}"
    if decision == "ship" and overview.verdicts.get("ship") and not overview.wins:
        return "Safe to ship"  # every test has a margin
    return (decision or "not analysed").capitalize()


def leader_name(row: ResultRow) -> str:
    return ": ".join(filter(None, (row.leader_label, row.leader_description)))


def featured_arm(row: ResultRow) -> str:
    """Names the arm that won or leads, since a test's title may be that of an arm that lost."""
    role = {"ship": "Winner", "promising": "Ahead"}.get(row.decision or "")
    if row.margin:
        role = "Safe" if row.decision == "ship" else None
    if not role:
        return ""
    if row.status or not row.leader_description:  # a separate test's description is prose
        return f"{role}: {row.leader_label}"
    return f"{role}: {row.leader_description} ({row.leader_label})"


def decision_note(row: ResultRow) -> str:
    """Where a test stands, or what the team did, naming an arm that is not the leader."""
    if not (decided := row.decided):
        clear = row.is_under_way and row.decision not in (None, "inconclusive")
        if row.margin and row.decision == "ship":
            return "So far: safe to ship" * clear
        return f"So far: {verdict_name(row.decision, Overview()).lower()}" * clear
    other = f" “{decided.arm}”" * (decided.launched and row.leader not in (None, decided.arm))
    return decided.label + other + ", against the evidence" * (decided.evidence == "disagrees")


def check_note(check: FlaggedCheck) -> str:
    return f"{STATUS_LABELS[check.status]}: {check.label[:1].lower()}{check.label[1:]}"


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


def share(part: int, whole: int) -> str:
    return numbers.rate(part / whole)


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


def _on_wins(overview: Overview) -> str:
    wins = overview.wins
    if not wins or not wins.found or wins.valid < 2:
        return ""
    before, after = share(wins.found, wins.valid), share(wins.surviving, wins.valid)
    rate = (
        f"stays at {before}" if wins.surviving == wins.found else f"falls from {before} to {after}"
    )
    text = (
        f"Each verdict allows for the arms of its own test, but over {count(wins.valid)} tests "
        "some wins can come by luck. The Benjamini–Hochberg correction keeps "
        f"{_part(wins.surviving, wins.found)} of the {counted(wins.found, 'win')}, so the win rate "
        f"{rate}."
    )
    if wins.surviving:
        text += f" On average, at most {percent(overview.alpha)} of the wins it keeps are false."
    return text + " It changes no test’s own verdict."


def _on_effects(overview: Overview) -> str:
    sentences = []
    if effects := overview.effects:
        sentences.append(
            f"In eight sound tests out of ten, the leading variant’s observed lift over the "
            f"{overview.reference} lay between {lift(effects.middle[0])} and "
            f"{lift(effects.middle[1])}."
        )
    if prior := overview.prior:
        centre = prior.mean if overview.better == "higher" else -prior.mean
        low, high = (math.expm1(centre + side * math.sqrt(2) * prior.sd) for side in (-1, 1))
        sentences.append(
            "Some of that spread is noise. Without it, and counting every variant, two true lifts "
            f"in three lie between {lift(low)} and {lift(high)} in a typical test."
        )
    return " ".join(sentences)


def _on_curse(overview: Overview) -> str:
    if not overview.wins:
        return ""
    text = "An arm picked for coming first has usually had some luck, which will not recur. "
    if not overview.prior:
        return text + (
            f"Correcting for that takes at least {MIN_PRIOR_TESTS} sound tests with a measurable "
            "lift. This collection has too few, so its reports show the observed lift alone."
        )
    text += (
        "Each report weighs its own evidence against the spread of true effects in this "
        "collection, to give the lift to expect after launch."
    )
    if winners := overview.curse.get("ship"):
        measurable = " with a measurable lift" * (winners.tests < overview.wins.found)
        subject = f"The {count(winners.tests)} winners" if winners.tests > 1 else "The one winner"
        text += (
            f" {subject}{measurable} showed {lift(winners.observed)}"
            f"{' on average' * (winners.tests > 1)}; expect {lift(winners.shrunk)}."
        )
    return text


def _on_sensitivity(overview: Overview) -> str:
    found = overview.sensitivity
    if not found:
        return ""
    basis = {
        "min-effect": "the smallest worth having",
        "typical": "the typical true gap between two arms here",
        "convention": "a common target",
    }[found.basis]
    return (
        f"Of {count(found.detectable.total)} sound tests with a measurable lift, "
        f"{_part(found.too_small, found.detectable.total)} had less than an 80% chance of "
        f"detecting a change of {lift.unsigned(found.wanted)}, {basis}. The median test could "
        f"detect {lift.unsigned(found.detectable.median)}."
        + (" A small test with no winner is weak evidence of no effect." if found.too_small else "")
    )


def _on_faults(overview: Overview) -> str:
    checked = [row for row in overview.rows if row.sample_ratio_passed is not None]
    failed = sum(not row.sample_ratio_passed for row in checked)
    planned = "equally" if overview.assumed_equal else "as planned"
    if not checked:
        text = "No test’s split of traffic could be checked against a plan."
    elif not failed:
        text = f"Over its whole run, every test split its traffic {planned}, within chance."
    else:
        text = (
            f"In {count(failed)} of {counted(len(checked), 'test')} the traffic was not split "
            f"{planned}. Chance alone would fail one test in a thousand."
        )
    if (faults := overview.faults) and faults.stretch:
        inside, outside = failure_shares(faults)
        text += (
            f" The failures cluster: {inside} of tests {stretch_span(faults)}, against {outside} "
            "at other times. Any test that passed in that period deserves suspicion too."
        )
    if failed and overview.assumed_equal:
        text += " If uneven splits were intended, state them under “allocation”."
    statuses = {check.status for row in overview.rows for check in row.checks}
    if invalid := overview.verdicts.get("invalid"):
        text += f" In all, {counted(invalid, 'test')} failed a check." * (invalid != failed)
        text += " A test that fails names no winner, and is left out of the other findings."
    if "warning" in statuses:
        text += " A test with a warning is still counted, under its more cautious verdict."
    return text


def _on_traits(overview: Overview) -> str:
    if not overview.traits:
        return ""
    text = (
        "Arms with each trait are compared with arms without it in the same test, and the "
        "comparisons are pooled. Traits were not assigned at random, so whatever tends to come "
        "with one shares the credit."
    )
    if rare := [f"“{name}”" for name, trait in overview.traits.items() if trait.lift is None]:
        text += (
            f" There is no estimate for {numbers.joined(rare, 'or')}: that takes "
            f"{MIN_TRAIT_TESTS} sound tests with arms of both kinds."
        )
    return text


def _survivors(wins: Wins) -> str:
    if wins.surviving == wins.found:
        return "and that win holds" if wins.found == 1 else "and every win holds"
    if wins.surviving:
        return f"and {counted(wins.surviving, 'win holds', 'wins hold')}"
    return "but that win does not hold" if wins.found == 1 else "but no win holds"


def _part(tests: int, whole: int) -> str:
    return "all" if tests == whole > 1 else _number(tests)


def _number(tests: int) -> str:
    return count(tests) if tests else "none"
