"""A running test in which no unit's window has closed, so that its plan is all there is to show."""

from msgspec.structs import replace

from generator.analysis.allocation import compare_split
from generator.analysis.planned import planned_test
from generator.definition.schema import Experiment
from generator.model.limits import CHECK_ALPHA, DAILY_LOOKS
from generator.model.planned import PlannedTest, Waiting
from generator.names import find
from generator.text.waiting import waiting_step, waiting_text


def waiting_test(experiment: Experiment, waiting: Waiting) -> PlannedTest:
    test = planned_test(experiment, list(waiting.sizes))
    sizes = {name: waiting.sizes.get(find(name, waiting.sizes) or "", 0) for name in test.arms}
    waiting = replace(waiting, sizes=sizes)
    split = compare_split(waiting.sizes, {} if experiment.phases else test.shares, False)
    is_uneven = split.p_value is not None and split.p_value < CHECK_ALPHA / DAILY_LOOKS
    text, step = waiting_text(test, waiting), waiting_step(test, waiting, is_uneven)
    return replace(
        test,
        arms={name: replace(arm, size=waiting.sizes[name]) for name, arm in test.arms.items()},
        settings=replace(test.settings, status="running"),
        verdict=replace(test.verdict, text=text, next_step=step),
        waiting=waiting,
    )
