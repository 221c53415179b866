"""What to do about the verdict."""

from generator.model.checks import Check
from generator.text import best, margin, numbers, trend
from generator.text.harm import harm_advice
from generator.text.labels import capitalised
from generator.text.verdict import control, has_won, metric_labels, name
from generator.text.view import ResultView

_HOPELESS = 20  # times the present size: a follow-up this large is not worth proposing
# Past these, what a test could detect is a number that helps nobody.
_TINY, _ABSURD_LIFT = 30, 10


def next_step(view: ResultView) -> str:
    return " ".join(filter(None, (harm_advice(view), _step(view), trend.advice(view))))


def _step(view: ResultView) -> str:
    warnings = view.result.checks.having("warning")
    is_open = view.verdict.decision in ("promising", "inconclusive") and not view.running
    if warnings and (view.verdict.doubted or is_open):
        return _remedies(warnings)
    write = {
        "invalid": _repair,
        "keep-control": _keep,
        "ship": _launch,
        "promising": _follow_up,
        "inconclusive": _wait if view.running else _move_on,
    }
    if view.margin:
        write |= {"ship": _launch_safely, "inconclusive": _wait if view.running else _stay_unsure}
    return f"{write[view.verdict.decision](view)} {best.advice(view)}".rstrip()


def _repair(view: ResultView) -> str:
    return _remedies(view.result.checks.failed) or "Find the fault, then test again."


def _remedies(checks: list[Check]) -> str:
    """Those of the first check that has any. One fault often trips several."""
    return next((check.remedy for check in checks if check.remedy), "")


def _keep(view: ResultView) -> str:
    opening = "Stop the test and stay" if view.running else "Stay"
    if "guardrail" in view.verdict.ruled_out.values():
        return f"{opening} with {control(view)}, and find the cause of the harm before retesting."
    return f"{opening} with {control(view)}, and put the traffic toward a different idea."


def _launch(view: ResultView) -> str:
    opening = "Stop the test and roll" if view.running else "Roll"
    step = f"{opening} out {name(view, view.arm)}."
    if harmed := view.context().get("worse"):
        return f"{step} First weigh the cost: it did clearly worse on {numbers.joined(harmed)}."
    if view.settings.rule != "significance" and view.comparison.outcome != "better":
        return f"{step} The gain is not statistically significant, so watch it after launch."
    if held := [name(view, each.arm) for each in view.others() if _is_held_back(each, view)]:
        return f"{step} {numbers.joined(held)} scored better, but did not clear every guardrail."
    if view.verdict.ties:
        return f"{step} {best.among_rivals(view)}"
    wanted, interval = view.metric.min_effect, view.comparison.lift_interval
    least = min((view.toward * end for end in interval or () if end is not None), default=0.0)
    if wanted and interval and least < wanted:
        return f"{step} The gain is clear, but may be under the {numbers.percent(wanted)} sought."
    # The interval is no floor where a platform chose the audience, or the gain is fading.
    is_fading = any(each.drift == "worse" for each in view.metric.trends.values())
    if least > 0 and not (view.settings.uncontrolled or is_fading):
        gain = numbers.lift.unsigned(least, interval)
        return f"{step} The true gain could be as small as {gain}."
    return step


def _launch_safely(view: ResultView) -> str:
    opening = "Stop the test. Roll" if view.running else "Roll"
    step = f"{opening} out {name(view, view.arm)} if you have other reasons to want it."
    if worst := margin.worst_case(view):
        step += f" At worst, expect {view.metric_name} to be {worst}."
    if harmed := view.context().get("worse"):
        step += f" First weigh the cost: it did clearly worse on {numbers.joined(harmed)}."
    if safe := [name(view, each.arm) for each in view.others() if _is_safe(each)]:
        step += (
            f" {capitalised(numbers.joined(safe))} {'is' if len(safe) == 1 else 'are'} safe too."
        )
    return step


def _is_safe(view: ResultView) -> bool:
    guardrails = (each.comparison.guardrail for each in view.guardrails())
    return {margin.state(view), *guardrails} == {"cleared"}


def _stay_unsure(view: ResultView) -> str:
    """A larger test helps only if this one was too small, and the arm may really be level."""
    power, units, worst = view.metric.power, view.settings.units, margin.worst_case(view)
    if view.no_events or power is None or not power.needed_size:
        return _move_on(view)
    step = f"Stay with {control(view)}"
    found = view.comparison.margin
    if worst and found and not found.withheld and found.state == "unresolved":
        step += f", unless you can accept {view.metric_name} being as much as {worst}"
    if view.comparison.outcome == "worse" or power.needed_size <= power.size:
        return f"{step}."
    size = numbers.about(power.needed_size)
    return (
        f"{step}. If nothing really changed, a test of {size} {units} would probably show it safe."
    )


def _is_held_back(rival: ResultView, winner: ResultView) -> bool:
    gains = [each.toward * (each.comparison.difference or 0) for each in (rival, winner)]
    stopped = any(each.comparison.guardrail != "cleared" for each in rival.guardrails())
    return stopped and rival.comparison.outcome == "better" and gains[0] > gains[1]


def _follow_up(view: ResultView) -> str:
    leader, power, units = name(view, view.arm), view.metric.power, view.settings.units
    if has_won(view):
        guardrails = metric_labels(view, view.verdict.unresolved_guardrails)
        if not any(map(_can_be_judged, view.guardrails())):
            return f"The data says nothing of {guardrails}. Check that before rolling out {leader}."
        more = "Keep running" if view.running else "Gather more data"
        return f"{more} until the effect on {guardrails} is clear, and only then roll out {leader}."
    step = f"Run a follow-up test of {leader} against {control(view)}"
    if power is None or power.follow_up_size is None:
        return f"{step}."
    if power.basis == "observed" and power.expected_follow_up_size:
        size = numbers.about(power.expected_follow_up_size)
        lift = numbers.lift(view.comparison.shrunk_lift, view.comparison.shrunk_interval)
        return (
            f"{step}, with {size} {units} in each arm to detect the {lift} that past tests suggest."
        )
    # An observed lead is usually flattered by luck, so a size planned on it is a floor.
    about = "at least" if power.basis == "observed" else "about"
    size = numbers.rounded(power.follow_up_size)
    return f"{step}, with {about} {size} {units} in each arm."


def _can_be_judged(view: ResultView) -> bool:
    return view.comparison.guardrail == "unresolved" and view.tested


def _wait(view: ResultView) -> str:
    planned, units = view.settings.planned_size, view.settings.units
    step = "Keep running."
    if planned and view.size < planned:
        wanted = numbers.of_units(planned - view.size, units, more=True)
        step = f"Keep running: the plan calls for {wanted}."
    elif planned and view.size - view.waiting < planned:
        step = f"Keep running: enough {units} have entered, but some windows are still open."
    elif planned:
        step = "The planned size is reached: keep running, or mark the test as finished."
    if view.margin:
        needed = view.metric.power and view.metric.power.needed_size
        if needed and needed > view.size:
            step += (
                f" If nothing really changed, showing it safe takes {numbers.about(needed)} in all."
            )
    elif detectable := _detectable(view):
        step += f" So far the test could reliably detect only a change of {detectable} or more."
    return step


def _move_on(view: ResultView) -> str:
    power, units = view.metric.power, view.settings.units
    if view.no_events:
        return f"Check that events are being recorded, then test again with more {units}."
    if power is None or view.comparison.withheld or not (detectable := _detectable(view)):
        return f"Do not act on this result. Test again with more {units} in every arm."
    seen = f"This test could reliably detect only a change of {detectable} or more."
    needed = power.needed_size
    if power.basis == "min-effect" and needed and power.size < needed <= _HOPELESS * power.size:
        wanted = numbers.percent(view.metric.min_effect or 0)
        return f"{seen} To detect {wanted}, test again with {numbers.about(needed)} {units}."
    return f"{seen} If a smaller one would matter, run a larger test; if not, move on."


def _detectable(view: ResultView) -> str | None:
    power = view.metric.power
    if power is None or power.detectable_difference is None:
        return None
    if view.size < _TINY or abs(power.detectable_lift or 0) > _ABSURD_LIFT:
        return None
    if power.detectable_lift is None:
        return view.difference.unsigned(power.detectable_difference)
    return numbers.lift.unsigned(power.detectable_lift)
