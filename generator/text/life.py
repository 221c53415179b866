"""Where a test stands in its life, in the sentences that go beside its verdict."""

import textwrap
from collections.abc import Iterator

from generator.model.life import Plan
from generator.model.results import Findings
from generator.text import numbers

LOCK_CAVEAT = "The lock is the authors’ own record. Their git history is the proof of it."
_LONGEST_WHY_ON_CARD = 100  # characters
_SENTENCE_ENDS = (".", "!", "?", "…", "。")


def is_under_way(result: Findings) -> bool:
    return result.settings.status == "running" and not result.decided


def running_to(result: Findings) -> str | None:
    """The last date in the data of a test that is under way."""
    return result.period.last if result.period and is_under_way(result) else None


def badges(result: Findings, label: str) -> list[tuple[str, str]]:
    """Each badge's class and words: the verdict's `label`, after "Running" while the test is."""
    decision = result.verdict.decision
    if not is_under_way(result):
        return [(decision, label)]
    return [("running", "Running"), *[(decision, label)] * (decision != "inconclusive")]


def lock_finding(plan: Plan, units: str, *, analysed: bool = True) -> str:
    """Whether the definition agrees with its lock. Any changes are to be listed after it."""
    assert plan.locked
    lock = f"locked on {numbers.date(plan.locked)}"
    if plan.size_at_lock:
        lock += f", when the data already held {numbers.of_units(plan.size_at_lock, units)}"
    if plan.locked_earlier:
        lock += f", in place of one from {numbers.date(plan.locked_earlier[0])}"
    if plan.changes:
        return f"Changed since the plan was {lock}:"
    return f"Analysed as planned. The plan was {lock}." if analysed else f"This plan was {lock}."


def locked_verdict(plan: Plan) -> str:
    """What the locked plan makes of the data, where the definition has changed since."""
    if not plan.verdict:
        return "This data cannot give the verdict under the original plan."
    how = "the same" if plan.verdict.same else "different"
    return f"Under the original plan the verdict is {how}. {plan.verdict.text}"


def change_texts(plan: Plan) -> list[str]:
    return list(dict.fromkeys(change.text for change in plan.changes or ()))


def lock_lines(plan: Plan | None, units: str, *, analysed: bool = True) -> Iterator[str]:
    if plan and plan.locked:
        yield lock_finding(plan, units, analysed=analysed)
        yield from (f"- {text}" for text in change_texts(plan))
        if plan.changes and analysed:
            yield locked_verdict(plan)


def cautions(result: Findings) -> Iterator[str]:
    """Short sentences that must travel with the verdict, to lists, cards and chat."""
    if (plan := result.plan) and plan.changes:
        differs = plan.verdict and not plan.verdict.same
        yield f"Not analysed as planned{'; the plan’s verdict differs' if differs else ''}."
    if result.unmeasured:
        yield f"Not measured: {numbers.joined(result.unmeasured.values())}."


def summary(result: Findings, verdict: str) -> str:
    """The verdict's sentence, after what the team did and before progress and cautions."""
    if decided := result.decided:
        verdict = _sentences(decided.text, decided.why, f"Verdict — {verdict}")
    return _sentences(verdict, progress_phrase(result), *cautions(result))


def card_words(result: Findings, label: str, reason: str) -> tuple[str, str]:
    """A link preview's large word and the lines below it, given the verdict's own."""
    if decided := result.decided:
        why = textwrap.shorten(decided.why or "", _LONGEST_WHY_ON_CARD, placeholder="…")
        doubts = [f"Check failed: {check.label}" for check in result.checks.failed]
        label, reason = decided.label, _sentences(decided.text, why, f"Verdict: {label}", *doubts)
    more = _sentences(progress_phrase(result), *cautions(result))
    return label, _sentences(reason, more) if more else reason


def _sentences(*parts: str | None) -> str:
    tidy = (" ".join(part.split()) for part in parts if part)
    return " ".join(each if each.endswith(_SENTENCE_ENDS) else f"{each}." for each in tidy)


def unmeasured_note(result: Findings) -> str:
    labels = numbers.joined(result.unmeasured.values())
    was, it = ("were", "them") if len(result.unmeasured) > 1 else ("was", "it")
    return (
        f"The site’s guardrail{'s' * (it == 'them')} on {labels} {was} not measured, "
        f"so this verdict says nothing of harm to {it}."
    )


def timing(result: Findings) -> str:
    """The date that a running test's data reaches, and when the test should end."""
    period, progress = result.period, result.progress
    said = [f"The data runs to {numbers.date(period.last)}."] if period else []
    if progress and progress.finish:
        said.append(f"At its recent pace it should finish on {numbers.date(progress.finish)}.")
    elif progress and progress.days_left:
        days = numbers.counted(progress.days_left, "more day")
        said.append(f"At the planned pace it should finish in {days}.")
    return " ".join(said)


def progress_phrase(result: Findings) -> str:
    """41% of planned users, data to 9 March 2026, due 20 March 2026"""
    period, progress = result.period, result.progress
    parts = (
        f"{int(progress.share * 100)}% of planned {result.settings.units}" if progress else "",
        f"data to {numbers.date(period.last)}" if period else "",
        f"due {numbers.date(progress.finish)}" if progress and progress.finish else "",
    )
    phrase = ", ".join(filter(None, parts)) if is_under_way(result) else ""
    phrase += " so far" * bool(phrase and not period)
    return phrase[:1].upper() + phrase[1:]
