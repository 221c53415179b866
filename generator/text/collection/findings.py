"""A collection's finding in one sentence, its key figures and the names of its verdicts."""

from collections.abc import Iterator

from generator.model.checks import KeyFigure
from generator.model.collection import Overview, Wins
from generator.model.results import Decision
from generator.text import numbers
from generator.text.numbers import count, counted, lift


def finding(overview: Overview) -> str:
    invalid = overview.verdicts.get("invalid", 0)
    wins = overview.wins
    failed = (
        f". Another{f' {count(invalid)}' * (invalid > 1)} failed a validity check."
        if invalid
        else "."
    )
    if not wins and (sound := sum(overview.verdicts.values()) - invalid):
        safe = count_or_none(overview.verdicts["ship"]).capitalize()
        return f"{safe} of {counted(sound, 'sound test')} found a change safe to ship{failed}"
    if not wins:
        return "No test passed its validity checks, so none has a result to trust."
    text = f"{count_or_none(wins.found).capitalize()} of {counted(wins.valid, 'sound test')}"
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


def verdict_shares(overview: Overview) -> Iterator[tuple[str, str, str]]:
    """Each verdict's name, with the number and the share of tests that have it."""
    total = sum(overview.verdicts.values())
    for decision, tests in overview.verdicts.items():
        yield verdict_name(decision, overview), count(tests), share(tests, total)


def verdict_name(decision: Decision | None, overview: Overview) -> str:
    if decision == "keep-control":
        return f"Keep {overview.reference}"
    if decision == "ship" and overview.verdicts.get("ship") and not overview.wins:
        return "Safe to ship"  # every test has a margin
    return (decision or "not analysed").capitalize()


def share(part: int, whole: int) -> str:
    return numbers.rate(part / whole)


def _survivors(wins: Wins) -> str:
    if wins.surviving == wins.found:
        return "and that win holds" if wins.found == 1 else "and every win holds"
    if wins.surviving:
        return f"and {counted(wins.surviving, 'win holds', 'wins hold')}"
    return "but that win does not hold" if wins.found == 1 else "but no win holds"


def count_or_none(tests: int) -> str:
    return count(tests) if tests else "none"
