"""The verdict in one plain sentence. It is also the link preview, so it has to stand alone.

A metric's label is never the subject of a verb, so it may be singular or plural.
"""

from collections.abc import Iterator, Sequence

from generator.text import margin, numbers
from generator.text.adjustment import marked
from generator.text.labels import clean
from generator.text.view import ResultView

_MOST_NAMED = 4
_CLEAR_FAVOURITE = 0.9  # chance of being best


def verdict_text(view: ResultView) -> str:
    write = {
        "invalid": _invalid,
        "keep-control": _keep,
        "ship": _ship,
        "promising": _promising,
        "inconclusive": _inconclusive,
    }
    sentence = _doubted(view) if view.verdict.doubted else write[view.verdict.decision](view)
    return " ".join((f"{sentence}.", *_provisos(view)))


def _provisos(view: ResultView) -> Iterator[str]:
    """Warnings and waivers are part of the verdict, so that they go wherever it is quoted."""
    checks = view.result.checks
    if (warnings := checks.having("warning")) and not (view.verdict.doubted or view.invalid):
        yield f"Warning: {numbers.joined(check.finding for check in warnings)}."
    for check in checks.having("waived"):
        reason = clean(check.waiver).removesuffix(".")
        yield f"A check found that {check.finding}, and the author waived it: “{reason}”."


def _doubted(view: ResultView) -> str:
    """A clear result that a warning holds back."""
    doubts = numbers.joined(check.finding for check in view.result.checks.having("warning"))
    if view.verdict.doubted == "ship" and view.margin:
        return f"{name(view, view.arm)} looks safe to ship, but that is in doubt, because {doubts}"
    if view.verdict.doubted == "ship":
        return f"{name(view, view.arm)} {_gap(view)}, but that is in doubt, because {doubts}"
    lost = margin.state(view) == "broken" if view.margin else view.comparison.outcome == "worse"
    harmed = None if lost else view.blocking_guardrail()
    return (
        f"No verdict yet: {name(view, view.arm)} {_gap(harmed or view)}, but that is in doubt, "
        f"because {doubts}"
    )


def name(view: ResultView, arm: str) -> str:
    if view.result.arms[arm].label.lower() == view.reference and arm == view.result.control:
        return f"the {view.reference}"
    return view.named(arm)


def control(view: ResultView) -> str:
    """A baseline is always called one, since a reader might take it for the status quo."""
    named = name(view, view.result.control)
    if view.settings.baseline and named != "the baseline":
        return f"the baseline ({view.control})"
    return named


def metric_labels(view: ResultView, metrics: Sequence[str], conjunction: str = "and") -> str:
    return numbers.joined((ResultView(view.result, m).metric_name for m in metrics), conjunction)


def _invalid(view: ResultView) -> str:
    findings = numbers.joined(check.finding for check in view.result.checks.failed)
    return f"This test cannot be trusted, because {findings}"


def _ship(view: ResultView) -> str:
    leader = name(view, view.arm)
    if view.margin:
        cost = f"it {_change(view, values=False)}, but " * (view.comparison.outcome == "worse")
        return f"{leader} is safe to ship: {cost}the test rules out {margin.harm(view)}"
    if view.settings.rule != "significance":
        return f"By the rule chosen for this test, ship {leader}: it {_gap(view)}{_ties(view)}"
    change = _change(view, values=not close_rivals(view))
    return f"Ship {leader}: it {change}{_ties(view)}"


def _promising(view: ResultView) -> str:
    opening, ties = f"{name(view, view.arm)} looks promising", _ties(view, ";")
    guardrails = metric_labels(view, view.verdict.unresolved_guardrails, "or")
    if view.margin:
        return (
            f"{opening}: the test rules out {margin.harm(view)}, but it may do too much harm to "
            f"{guardrails}"
        )
    if has_won(view):
        did = _change(view, values=False) if view.settings.rule == "significance" else _gap(view)
        return f"{opening}: it {did}, but may do too much harm to {guardrails}{ties}"
    doubt = {
        None: "could be chance",
        "small-counts": "rests on too few events",
        "skew": "rests on very skewed values",
    }[view.comparison.withheld]
    if view.settings.rule != "significance":
        doubt = "does not meet the rule chosen for this test"
    harm = f", and it may do too much harm to {guardrails}" if guardrails else ""
    lead = f"lead of {_amount(view)} over {_reference(view)} on {view.metric_name}"
    return f"{opening}, but its {lead} {doubt}{harm}{ties}"


def has_won(view: ResultView) -> bool:
    """Whether a promising arm is held back by nothing but a guardrail."""
    settings, threshold = view.settings, view.settings.threshold or 0.0
    if not view.verdict.unresolved_guardrails:
        return False
    if view.margin:
        return True
    if settings.rule == "probability":
        return (view.comparison.prob_beats_control or 0.0) >= threshold
    if settings.rule == "expected-loss":
        return (view.treated.expected_loss or 0.0) <= threshold
    return view.comparison.outcome == "better"


def _keep(view: ResultView) -> str:
    # A colon would set one name against another: "Keep Gate 30: Gate 40 lowered".
    return f"Keep {control(view)}, because {_why_keep(view)}"


def _why_keep(view: ResultView) -> str:
    ruled_out, label = view.verdict.ruled_out, view.metric_name
    if len(ruled_out) < view.challengers:
        return f"it risks the least on {label}, which is the rule chosen for this test"
    reasons, rival = set(ruled_out.values()), name(view, view.arm)
    broken = _broken(view, [arm for arm in ruled_out if ruled_out[arm] == "guardrail"])
    if view.challengers == 1 and reasons == {"worse"}:
        return f"{rival} {_change(view)}"
    if view.challengers == 1 and reasons == {"margin"}:
        return (
            f"{rival} {_change(view, values=False)}, past the margin of {margin.margin_size(view)}"
        )
    if view.challengers == 1 and reasons == {"guardrail"}:
        harmed = ResultView(view.result, broken[0])
        limit = numbers.percent(harmed.metric.guardrail or 0)
        limit += f" of the {view.reference}’s level" * (harmed.comparison.lift is None)
        also = metric_labels(view, broken[1:])
        also = also and f", and did too much harm to {also} as well"
        return f"{rival} {_change(harmed, values=False)}, past the limit of {limit}{also}"
    wanted = numbers.percent(view.metric.min_effect or 0)
    if view.challengers == 1 and view.comparison.outcome == "better":
        return f"{rival} {_change(view, values=False)}, short of the {wanted} worth having"
    phrases = {
        "worse": f"did clearly worse on {label}",
        "margin": f"was more than {margin.margin_size(view)} worse on {label}",
        "guardrail": f"did too much harm to {metric_labels(view, broken, 'or')}",
        "min-effect": f"fell short of the {wanted} improvement in {label} worth having",
    }
    did = numbers.joined((phrases[each] for each in phrases if each in reasons), "or")
    if view.challengers == 1:
        return f"{rival} {did}"
    return f"every other variant {'either ' if len(reasons) == 2 else ''}{did}"


def _broken(view: ResultView, arms: Sequence[str]) -> list[str]:
    """The metrics on which any of these arms broke a guardrail."""
    return [
        key
        for key, metric in view.result.metrics.items()
        if any(metric.comparisons[arm].guardrail == "broken" for arm in arms)
    ]


def _inconclusive(view: ResultView) -> str:
    running = view.running
    opening = "No clear winner yet, so keep running" if running else "No clear winner"
    if view.margin:
        opening = "Not yet shown to be safe, so keep running" if running else "Not shown to be safe"
    return f"{opening}: {_why_unclear(view, running)}"


def _why_unclear(view: ResultView, running: bool) -> str:
    comparison, label, leader = view.comparison, view.metric_name, name(view, view.arm)
    if view.no_events:
        return f"no arm {'has ' if running else ''}recorded a single event for {label}"
    if comparison.p_value is None:
        return f"there is too little data on {label}, or too little variation, to compare the arms"
    if view.margin:
        return _why_not_safe(view)
    if comparison.withheld:
        thin = comparison.withheld == "small-counts"
        doubt = "there are too few events" if thin else "the values are too skewed"
        return f"{leader} {_gap(view)}, but {doubt} to trust that"
    winners = [arm for arm, each in view.metric.comparisons.items() if each.outcome == "better"]
    if harmful := _harmful(view, winners):
        return f"{harmful}, and no remaining variant clearly beat {control(view)} on {label}"
    if view.settings.rule != "significance":
        return f"no variant {'has ' if running else ''}met the rule chosen for this test on {label}"
    if view.challengers == 1:
        return f"the test cannot tell {leader} from {control(view)} on {label}"
    beat = "has clearly beaten" if running else "clearly beat"
    none = (
        "neither variant" if view.challengers == 2 else f"none of the {view.challengers} variants"
    )
    enough = " by enough to matter" if winners else ""
    return f"{none} {beat} {control(view)} on {label}{enough}"


def _harmful(view: ResultView, rivals: Sequence[str]) -> str:
    """Names the first of these arms, or else the leader, that broke a guardrail, if one did."""
    for arm in (*rivals, view.arm):
        if view.verdict.ruled_out.get(arm) == "guardrail":
            harmed = metric_labels(view, _broken(view, [arm]))
            return f"{name(view, arm)} did too much harm to {harmed}"
    return ""


def _why_not_safe(view: ResultView) -> str:
    found, leader, harm = view.comparison.margin, name(view, view.arm), margin.harm(view)
    if harmful := _harmful(view, margin.arms_that_are(view, "cleared")):
        return f"{harmful}, and for no remaining variant does the test rule out {harm}"
    if found and found.withheld:
        return f"there are too few events, or the values are too skewed, to rule out {harm}"
    if view.challengers > 1:
        return f"for none of the {view.challengers} variants does the test rule out {harm}"
    if view.comparison.outcome == "worse":
        did, size = _change(view, values=False), margin.margin_size(view)
        return f"{leader} {did}, and the true harm may be more than the {size} allowed"
    return f"with {leader}, the test cannot rule out {harm}"


def _change(view: ResultView, values: bool = True) -> str:
    """raised purchases by 18%, from 2.50% to 2.96%

    For a clear result. With no true control, or an audience that a platform chose, no cause is
    claimed.
    """
    if view.settings.baseline or view.settings.uncontrolled:
        return _gap(view)
    verb = "raised" if (view.comparison.difference or 0) > 0 else "lowered"
    before, after = view.estimate(view.result.control), view.estimate(view.arm)
    span = marked(view, f", from {before} to {after}") if values and before != after else ""
    return f"{verb} {view.metric_name} by {_amount(view)}{span}"


def _gap(view: ResultView) -> str:
    """came out 46% higher than Old on purchases"""
    way = "higher" if (view.comparison.difference or 0) > 0 else "lower"
    verb = "is" if view.running else "came out"
    return f"{verb} {_amount(view)} {way} than {_reference(view)} on {view.metric_name}"


def _reference(view: ResultView) -> str:
    """What a figure is measured against. A baseline's own name would add nothing there."""
    return "the baseline" if view.settings.baseline else control(view)


def _amount(view: ResultView) -> str:
    comparison = view.comparison
    if comparison.lift is not None:
        return numbers.lift.unsigned(comparison.lift, comparison.lift_interval)
    return view.difference.unsigned(comparison.difference, comparison.difference_interval)


def _ties(view: ResultView, joint: str = ", though") -> str:
    rivals = close_rivals(view)
    return f"{joint} {names(view, rivals, 'or')} may be as good" if rivals else ""


def close_rivals(view: ResultView) -> list[str]:
    """The verdict's ties, unless the chosen arm is very likely the best all the same."""
    if (view.treated.prob_best or 0) >= _CLEAR_FAVOURITE:
        return []
    return [arm for arm in view.verdict.ties if arm not in view.metric.unranked]


def names(view: ResultView, arms: Sequence[str], conjunction: str = "and") -> str:
    """Every name where they are few, and else the best of them and a count."""
    named = [name(view, arm) for arm in arms]
    if len(named) > _MOST_NAMED:
        named = [name(view, arm) for arm in view.in_order(dict.fromkeys(arms))]
        named[2:] = [f"{len(named) - 2} other variants"]
    return numbers.joined(named, conjunction)
