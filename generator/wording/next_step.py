"""What to do about the verdict."""

from generator.model.results import Result
from generator.wording import numbers
from generator.wording.story import Story
from generator.wording.verdict import control, has_won, metric_labels, name

_HOPELESS = 20  # times the present size: a follow-up this large is not worth proposing
# Past these, what a test could detect is a number that helps nobody.
_TINY, _ABSURD_LIFT = 30, 10


def next_step(result: Result) -> str:
    write = {
        "invalid": _repair,
        "keep-control": _keep,
        "ship": _launch,
        "promising": _follow_up,
        "inconclusive": _wait if result.settings.status == "running" else _move_on,
    }
    return write[result.verdict.decision](Story(result))


def _repair(story: Story) -> str:
    ratio = story.result.checks.sample_ratio
    step = f"Find the fault in how {story.settings.units} were assigned or logged, then test again."
    if ratio.passed is False and ratio.assumed_equal:
        step += " If an uneven split was planned, the author should say so under “allocation”."
    return step


def _keep(story: Story) -> str:
    opening = "Stop the test and stay" if story.settings.status == "running" else "Stay"
    if "guardrail" in story.verdict.ruled_out.values():
        return f"{opening} with {control(story)}, and find the cause of the harm before retesting."
    return f"{opening} with {control(story)}, and put the traffic toward a different idea."


def _launch(story: Story) -> str:
    opening = "Stop the test and roll" if story.settings.status == "running" else "Roll"
    step = f"{opening} out {name(story, story.arm)}."
    if harmed := story.context().get("worse"):
        return f"{step} First weigh the cost: it did clearly worse on {numbers.joined(harmed)}."
    if story.settings.rule != "significance" and story.comparison.outcome != "better":
        return f"{step} The gain is not statistically significant, so watch it after launch."
    if held := [name(story, each.arm) for each in story.others() if _is_held_back(each, story)]:
        return f"{step} {numbers.joined(held)} scored better, but did not clear every guardrail."
    if story.verdict.ties:
        return f"{step} It is the safest pick among close rivals."
    wanted, interval = story.metric.min_effect, story.comparison.lift_interval
    least = min((story.toward * end for end in interval or () if end is not None), default=0.0)
    if wanted and interval and least < wanted:
        return f"{step} The gain is clear, but may be under the {numbers.percent(wanted)} sought."
    if least > 0:
        return f"{step} The true gain could be as small as {numbers.lift.unsigned(least)}."
    return step


def _is_held_back(rival: Story, winner: Story) -> bool:
    gains = [each.toward * (each.comparison.difference or 0) for each in (rival, winner)]
    stopped = any(each.comparison.guardrail != "cleared" for each in rival.guardrails())
    return stopped and rival.comparison.outcome == "better" and gains[0] > gains[1]


def _follow_up(story: Story) -> str:
    leader, power, units = name(story, story.arm), story.metric.power, story.settings.units
    if has_won(story):
        guardrails = metric_labels(story, story.verdict.unresolved_guardrails)
        if not any(map(_can_be_judged, story.guardrails())):
            return f"The data says nothing of {guardrails}. Check that before rolling out {leader}."
        more = "Keep running" if story.settings.status == "running" else "Gather more data"
        return f"{more} until the effect on {guardrails} is clear, and only then roll out {leader}."
    step = f"Run a follow-up test of {leader} against {control(story)}"
    if power is None or power.follow_up_size is None:
        return f"{step}."
    if power.basis == "observed" and power.expected_follow_up_size:
        size = numbers.about(power.expected_follow_up_size)
        lift = numbers.lift(story.comparison.shrunk_lift, story.comparison.shrunk_interval)
        return (
            f"{step}, with {size} {units} in each arm to detect the {lift} that past tests suggest."
        )
    # An observed lead is usually flattered by luck, so a size planned on it is a floor.
    about = "at least" if power.basis == "observed" else "about"
    size = numbers.rounded(power.follow_up_size)
    return f"{step}, with {about} {size} {units} in each arm."


def _can_be_judged(story: Story) -> bool:
    return story.comparison.guardrail == "unresolved" and story.tested


def _wait(story: Story) -> str:
    planned, units = story.settings.planned_size, story.settings.units
    step = "Keep running."
    if planned and story.size < planned:
        step = (
            f"Keep running: the plan calls for {numbers.count(planned - story.size)} more {units}."
        )
    elif planned:
        step = "The planned size is reached: keep running, or mark the test as finished."
    if detectable := _detectable(story):
        step += f" So far the test could reliably detect only a change of {detectable} or more."
    return step


def _move_on(story: Story) -> str:
    power, units = story.metric.power, story.settings.units
    if story.no_events:
        return f"Check that events are being recorded, then test again with more {units}."
    if power is None or story.comparison.withheld or not (detectable := _detectable(story)):
        return f"Do not act on this result. Test again with more {units} in every arm."
    seen = f"This test could reliably detect only a change of {detectable} or more."
    needed = power.needed_size
    if power.basis == "min-effect" and needed and story.size < needed <= _HOPELESS * story.size:
        wanted = numbers.percent(story.metric.min_effect or 0)
        return f"{seen} To detect {wanted}, test again with {numbers.about(needed)} {units}."
    return f"{seen} If a smaller one would matter, run a larger test; if not, move on."


def _detectable(story: Story) -> str | None:
    power = story.metric.power
    if power is None or power.detectable_difference is None:
        return None
    if story.size < _TINY or abs(power.detectable_lift or 0) > _ABSURD_LIFT:
        return None
    if power.detectable_lift is None:
        return story.difference.unsigned(power.detectable_difference)
    return numbers.lift.unsigned(power.detectable_lift)
