"""The verdict in one plain sentence. It is also the link preview, so it has to stand alone.

A metric's label is never the subject of a verb, so it may be singular or plural.
"""

from collections.abc import Sequence

from generator.model.results import Result
from generator.wording import numbers
from generator.wording.story import Story

_MOST_NAMED = 4


def verdict_text(result: Result) -> str:
    story = Story(result)
    write = {
        "invalid": _invalid,
        "keep-control": _keep,
        "ship": _ship,
        "promising": _promising,
        "inconclusive": _inconclusive,
    }
    return write[result.verdict.decision](story) + "."


def name(story: Story, arm: str) -> str:
    if story.result.arms[arm].label.lower() == story.reference and arm == story.result.control:
        return f"the {story.reference}"
    return story.named(arm)


def control(story: Story) -> str:
    """A baseline is always called one, since a reader might take it for the status quo."""
    named = name(story, story.result.control)
    if story.settings.baseline and named != "the baseline":
        return f"the baseline ({story.control})"
    return named


def metric_labels(story: Story, metrics: Sequence[str], conjunction: str = "and") -> str:
    return numbers.joined((story.result.metrics[each].label for each in metrics), conjunction)


def _invalid(story: Story) -> str:
    checks, units = story.result.checks, story.settings.units
    faults = []
    if checks.sample_ratio.passed is False:
        how = "evenly" if checks.sample_ratio.assumed_equal else "as planned"
        faults.append(f"{units} were not split {how} between its arms")
    if checks.crossover and not checks.crossover.passed:
        faults.append(
            f"{numbers.rate(checks.crossover.share)} of {units} were in more than one arm"
        )
    return f"This test cannot be trusted, because {numbers.joined(faults)}"


def _ship(story: Story) -> str:
    leader = name(story, story.arm)
    if story.settings.rule != "significance":
        return f"By the rule chosen for this test, ship {leader}: it {_gap(story)}{_ties(story)}"
    change = _change(story, values=not story.verdict.ties)
    return f"Ship {leader}: it {change}{_ties(story)}"


def _promising(story: Story) -> str:
    opening, ties = f"{name(story, story.arm)} looks promising", _ties(story, ";")
    guardrails = metric_labels(story, story.verdict.unresolved_guardrails, "or")
    if has_won(story):
        did = _change(story, values=False) if story.settings.rule == "significance" else _gap(story)
        return f"{opening}: it {did}, but may do too much harm to {guardrails}{ties}"
    doubt = {
        None: "could be chance",
        "small-counts": "rests on too few events",
        "skew": "rests on very skewed values",
    }[story.comparison.withheld]
    if story.settings.rule != "significance":
        doubt = "does not meet the rule chosen for this test"
    harm = f", and it may do too much harm to {guardrails}" if guardrails else ""
    lead = f"lead of {_amount(story)} over {_reference(story)} on {story.metric.label}"
    return f"{opening}, but its {lead} {doubt}{harm}{ties}"


def has_won(story: Story) -> bool:
    """Whether a promising arm is held back by nothing but a guardrail."""
    settings, threshold = story.settings, story.settings.threshold or 0.0
    if not story.verdict.unresolved_guardrails:
        return False
    if settings.rule == "probability":
        return (story.comparison.prob_beats_control or 0.0) >= threshold
    if settings.rule == "expected-loss":
        return (story.treated.expected_loss or 0.0) <= threshold
    return story.comparison.outcome == "better"


def _keep(story: Story) -> str:
    # A colon would set one name against another: "Keep Gate 30: Gate 40 lowered".
    return f"Keep {control(story)}, because {_why_keep(story)}"


def _why_keep(story: Story) -> str:
    ruled_out, label = story.verdict.ruled_out, story.metric.label
    if len(ruled_out) < story.challengers:
        return f"it risks the least on {label}, which is the rule chosen for this test"
    reasons, rival = set(ruled_out.values()), name(story, story.arm)
    broken = _broken(story, [arm for arm in ruled_out if ruled_out[arm] == "guardrail"])
    if story.challengers == 1 and reasons == {"worse"}:
        return f"{rival} {_change(story)}"
    if story.challengers == 1 and reasons == {"guardrail"}:
        harmed = Story(story.result, broken[0])
        limit = numbers.percent(harmed.metric.guardrail or 0)
        return f"{rival} {_change(harmed, values=False)}, past the limit of {limit}"
    wanted = numbers.percent(story.metric.min_effect or 0)
    if story.challengers == 1 and story.comparison.outcome == "better":
        return f"{rival} {_change(story, values=False)}, short of the {wanted} worth having"
    phrases = {
        "worse": f"did clearly worse on {label}",
        "guardrail": f"did too much harm to {metric_labels(story, broken, 'or')}",
        "min-effect": f"fell short of the {wanted} improvement in {label} worth having",
    }
    did = numbers.joined((phrases[each] for each in phrases if each in reasons), "or")
    if story.challengers == 1:
        return f"{rival} {did}"
    return f"every other variant {'either ' if len(reasons) == 2 else ''}{did}"


def _broken(story: Story, arms: Sequence[str]) -> list[str]:
    """The metrics on which any of these arms broke a guardrail."""
    return [
        key
        for key, metric in story.result.metrics.items()
        if any(metric.comparisons[arm].guardrail == "broken" for arm in arms)
    ]


def _inconclusive(story: Story) -> str:
    running = story.settings.status == "running"
    opening = "No clear winner yet, so keep running" if running else "No clear winner"
    return f"{opening}: {_why_unclear(story, running)}"


def _why_unclear(story: Story, running: bool) -> str:
    comparison, label, leader = story.comparison, story.metric.label, name(story, story.arm)
    if story.no_events:
        return f"no arm {'has ' if running else ''}recorded a single event for {label}"
    if comparison.p_value is None:
        return f"there is too little data on {label}, or too little variation, to compare the arms"
    if comparison.withheld:
        thin = comparison.withheld == "small-counts"
        doubt = "there are too few events" if thin else "the values are too skewed"
        return f"{leader} {_gap(story)}, but {doubt} to trust that"
    winners = [arm for arm, each in story.metric.comparisons.items() if each.outcome == "better"]
    for arm in (*winners, story.arm):
        if story.verdict.ruled_out.get(arm) == "guardrail":
            harmed = metric_labels(story, _broken(story, [arm]))
            return (
                f"{name(story, arm)} did too much harm to {harmed}, "
                f"and no remaining variant clearly beat {control(story)} on {label}"
            )
    if story.settings.rule != "significance":
        return f"no variant {'has ' if running else ''}met the rule chosen for this test on {label}"
    if story.challengers == 1:
        return f"the test cannot tell {leader} from {control(story)} on {label}"
    beat = "has clearly beaten" if running else "clearly beat"
    none = (
        "neither variant" if story.challengers == 2 else f"none of the {story.challengers} variants"
    )
    enough = " by enough to matter" if winners else ""
    return f"{none} {beat} {control(story)} on {label}{enough}"


def _change(story: Story, values: bool = True) -> str:
    """raised purchases by 18%, from 2.50% to 2.96%

    For a clear result. With no true control, or an audience that a platform chose, no cause is
    claimed.
    """
    if story.settings.baseline or story.settings.uncontrolled:
        return _gap(story)
    verb = "raised" if (story.comparison.difference or 0) > 0 else "lowered"
    before, after = story.estimate(story.result.control), story.estimate(story.arm)
    span = f", from {before} to {after}" if values and before != after else ""
    return f"{verb} {story.metric.label} by {_amount(story)}{span}"


def _gap(story: Story) -> str:
    """came out 46% higher than Old on purchases"""
    way = "higher" if (story.comparison.difference or 0) > 0 else "lower"
    verb = "is" if story.settings.status == "running" else "came out"
    return f"{verb} {_amount(story)} {way} than {_reference(story)} on {story.metric.label}"


def _reference(story: Story) -> str:
    """What a figure is measured against. A baseline's own name would add nothing there."""
    return "the baseline" if story.settings.baseline else control(story)


def _amount(story: Story) -> str:
    comparison = story.comparison
    if comparison.lift is not None:
        return numbers.lift.unsigned(comparison.lift, comparison.lift_interval)
    return story.difference.unsigned(comparison.difference, comparison.difference_interval)


def _ties(story: Story, joint: str = ", though") -> str:
    """Every name where they are few, and else the first of them and a count."""
    named = [name(story, arm) for arm in story.verdict.ties]
    if len(named) > _MOST_NAMED:
        named[2:] = [f"{len(named) - 2} other variants"]
    return f"{joint} {numbers.joined(named, 'or')} may be as good" if named else ""
