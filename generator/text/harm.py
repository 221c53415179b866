"""The arms of a running test that are doing clear harm while it goes on."""

from collections.abc import Iterator

from generator.text import margin, numbers
from generator.text.verdict import name
from generator.text.view import ResultView

_MOST_DETAILED = 2  # arms


def harm_advice(view: ResultView) -> str:
    """Empty unless the test is to go on with such an arm in it."""
    if not view.running or view.verdict.decision not in ("inconclusive", "promising"):
        return ""
    reasons = view.verdict.ruled_out.items()
    to_stop = [arm for arm, reason in reasons if reason in ("worse", "guardrail", "margin")]
    to_watch = [arm for arm in view.metric.comparisons if arm not in to_stop and _harms(view, arm)]
    return " ".join([*_stop(view, to_stop), *_watch(view, to_watch)])


def _stop(view: ResultView, arms: list[str]) -> Iterator[str]:
    if arms:
        names = numbers.joined(name(view, arm) for arm in arms)
        yield f"Stop sending {view.settings.units} to {names}: {_findings(view, arms)}."


def _watch(view: ResultView, arms: list[str]) -> Iterator[str]:
    if arms:
        names = numbers.joined(name(view, arm) for arm in arms)
        yield f"Consider stopping {names}: {_findings(view, arms)}."


def _findings(view: ResultView, arms: list[str]) -> str:
    if len(arms) > _MOST_DETAILED:
        labels = dict.fromkeys(each.metric_name for arm in arms for each in _harms(view, arm))
        return f"each is clearly worse on {numbers.joined(labels, 'or')}"
    subjects = ["it"] if len(arms) == 1 else [name(view, arm) for arm in arms]
    gaps = (numbers.joined(map(_gap, _harms(view, arm))) for arm in arms)
    return ", and ".join(f"{who} is {gap}" for who, gap in zip(subjects, gaps, strict=True))


def _harms(view: ResultView, arm: str) -> list[ResultView]:
    """The arm on each metric where it is clearly worse, unless a stated limit tolerates that."""
    views = (ResultView(view.result, metric, arm) for metric in view.result.metrics)
    return [
        each
        for each in views
        if each.comparison.guardrail == "broken"
        or (
            each.comparison.outcome == "worse"
            and margin.state(each) != "cleared"
            and (each.name == view.result.primary or each.comparison.guardrail != "cleared")
        )
    ]


def _gap(view: ResultView) -> str:
    scale = view.scale_for([view.comparison])
    return f"{scale.number.unsigned(*scale.of(view.comparison))} worse on {view.metric_name}"
