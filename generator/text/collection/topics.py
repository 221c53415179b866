"""The sentences of a collection's overview. A topic that the data cannot support has none."""

import math
from typing import NamedTuple

from generator.model.collection import MIN_PRIOR_TESTS, MIN_TRAIT_TESTS, Overview
from generator.text import numbers
from generator.text.collection.faults import failure_shares, stretch_span
from generator.text.collection.findings import count_or_none, share
from generator.text.numbers import count, counted, lift, percent


class Topic(NamedTuple):
    name: str  # its chart's too, where it has one
    question: str
    text: str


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


def _part(tests: int, whole: int) -> str:
    return "all" if tests == whole > 1 else count_or_none(tests)
