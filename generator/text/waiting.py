"""A running test that has no results yet, in words."""

from generator.model.planned import PlannedTest, Waiting
from generator.text import numbers
from generator.text.labels import metric_name, quoted


def waiting_text(test: PlannedTest, waiting: Waiting) -> str:
    entered = numbers.of_units(sum(waiting.sizes.values()), test.settings.units)
    return (
        f"It is too early for a result: {entered} had entered by {numbers.date(waiting.through)}, "
        f"but it takes longer to measure {metric_name(test.metrics[test.primary])}."
    )


def waiting_step(test: PlannedTest, waiting: Waiting, is_uneven: bool) -> str:
    if not is_uneven:
        due = numbers.date(waiting.due)
        return f"Keep running. The first results are due with the data for {due}."
    sizes = (
        f"{quoted(test.arms[arm].label)} {numbers.count(n)}" for arm, n in waiting.sizes.items()
    )
    return (
        f"Check how {test.settings.units} are assigned, since they are not split as planned: "
        f"{numbers.joined(list(sizes))}. If that goes on, the test will be invalid."
    )
