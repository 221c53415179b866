"""The facts that stand beside a report's verdict: its dates, its checks and its guardrails."""

from collections.abc import Iterator
from typing import NamedTuple

from generator.model.checks import KeyFigure
from generator.model.life import Period
from generator.model.results import Verdict
from generator.text import headline, life, numbers
from generator.text.checks import checks_line
from generator.text.view import ResultView


class Fact(NamedTuple):
    label: str
    text: str
    state: str = ""  # a word to stress before the text
    tone: str = ""


def figures(view: ResultView, verdict: Verdict) -> list[KeyFigure]:
    """The key figures, less those that the verdict's sentence or the facts give."""
    levels = view.estimate(view.arm), view.estimate(view.result.control)
    is_stated = all(level in verdict.text for level in levels)
    found = headline.key_figures(view, levels=not (is_stated or view.no_events), size=False)
    if verdict.decision == "inconclusive" and not view.result.decided:
        advice = verdict.next_step  # which gives the smallest change that the test could see
        return [f for f in found if f != headline.confidence(view) or f.value[1:] not in advice]
    return found


def facts(view: ResultView) -> Iterator[Fact]:
    result, units = view.result, view.settings.units
    # A running test's note already has its last date and its size.
    if result.period and life.is_under_way(result):
        yield Fact("Began", numbers.date(result.period.first))
    elif result.period:
        yield Fact("Ran", dates(result.period))
    size = headline.size_phrase(view)
    if view.invalid or not result.progress or size != f"{numbers.count(view.size)} {units}":
        yield Fact("Size", size)
    yield Fact("Checks", checks_line(result.checks).removesuffix("."))
    blocking = view.blocking_guardrail()  # which is a key figure
    for each in () if view.invalid else view.guardrails():
        if (state := each.comparison.guardrail) and not (blocking and blocking.name == each.name):
            text = (
                f"{each.metric.label} (limit: {numbers.percent(each.metric.guardrail or 0)} worse)"
            )
            tone = headline.GUARDRAIL_TONES[state] or "caution"
            yield Fact("Guardrail", text, state.capitalize(), tone)


def dates(period: Period) -> str:
    """2 to 15 March 2026; 28 December 2025 to 4 January 2026"""
    first, last = period.first[:10], period.last[:10]
    if first == last:
        return numbers.date(last)
    start = numbers.date(first, year=first[:4] != last[:4])
    return f"{int(first[8:]) if first[:7] == last[:7] else start} to {numbers.date(last)}"
