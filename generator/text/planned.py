"""A test that has not started, in words and tables."""

from collections.abc import Iterator

from generator.model.checks import KeyFigure
from generator.model.metric_types import METRIC_TYPES
from generator.model.planned import PlannedMetric, PlannedTest
from generator.model.plans import Scenario
from generator.text import numbers
from generator.text.labels import capitalised, metric_name, quoted
from generator.text.tables import Cell, Table

_MOST_NAMED = 3
_WEEK = 7


def planned_text(test: PlannedTest) -> str:
    control, *others = (quoted(arm.label) for arm in test.arms.values())
    rivals = numbers.joined(others) if len(others) <= _MOST_NAMED else f"{len(others)} variants"
    arms = f"{len(test.arms)} arms" if test.settings.baseline else f"{rivals} with {control}"
    metric = test.metrics[test.primary]
    text = f"This test will compare {arms} on {metric_name(metric)}"
    if metric.margin:
        text += f", to rule out a {harm(metric, metric.margin)}"
    if not (size := test.settings.planned_size):
        return f"{text}."
    days = test.plan.sizing and test.plan.sizing.answer.days
    length = f" over {numbers.counted(days, 'day')}" if days else ""
    return f"{text}, using {numbers.count(size)} {test.settings.units}{length}."


def planned_step(test: PlannedTest, has_totals: bool) -> str:
    sizing = test.plan.sizing
    if has_totals:
        return "It has numbers already. Set its status to running or finished to analyse them."
    if not test.settings.planned_size:
        return "Settle the test’s size before it starts."
    if sizing and round(sizing.answer.power, 2) < 0.8 and sizing.solved_for == "power":
        missed = numbers.chance(1 - sizing.answer.power)
        fail = "fail to clear the margin" if sizing.answer.margin else "miss the effect"
        return f"Consider a larger test: this one would {fail} {missed} of the time."
    days = sizing and sizing.answer.days
    if days and days % _WEEK:
        whole = days + -days % _WEEK
        return f"Run it for {whole} days, since whole weeks even out weekdays and weekends."
    return "Run it to its planned size."


def harm(metric: PlannedMetric, limit: float) -> str:
    """fall of more than 5%"""
    return (
        f"{'fall' if metric.better == 'higher' else 'rise'} of more than {numbers.percent(limit)}"
    )


def assumption(test: PlannedTest, scenario: Scenario) -> str:
    """What a non-inferiority test's power takes to be true."""
    if not scenario.difference:
        return "if nothing changes"
    return f"if the true change is {effect(test, scenario)}"


def effect(test: PlannedTest, scenario: Scenario) -> str:
    """+20%; or the difference, where there is no lift."""
    if scenario.lift is not None:
        sign = "+" if scenario.lift > 0 else ""
        return sign + numbers.percent(float(f"{scenario.lift:.3g}"))  # as it was typed
    return numbers.unit_format(test.metrics[test.primary].unit, signed=True)(scenario.difference)


def key_figures(test: PlannedTest) -> Iterator[KeyFigure]:
    settings, sizing, metric = test.settings, test.plan.sizing, test.metrics[test.primary]
    if settings.planned_size:
        arms = f"In {len(test.arms)} arms"
        yield KeyFigure(f"Planned {settings.units}", numbers.count(settings.planned_size), arms)
    if not sizing:
        return
    answer, given = sizing.answer, sizing.assumptions
    if answer.days:
        units = f" {settings.units}" * (given.daily != 1)
        pace = f"At {numbers.exact(given.daily or 0)}{units} a day"
        yield KeyFigure("Planned length", numbers.counted(answer.days, "day"), pace)
    value = numbers.rate if given.sd is None else numbers.unit_format(metric.unit)
    looks = ", acting on it at any time" if given.anytime_valid else ""
    chance = numbers.probability(answer.power)
    if margin := answer.margin:
        limit = given.base * (1 - margin if given.better == "higher" else 1 + margin)
        span = f"From {value.interval((given.base, limit))}"
        yield KeyFigure(
            f"Most harm allowed to {metric_name(metric)}", numbers.percent(margin), span
        )
        label = f"Chance of ruling out more harm, {assumption(test, answer)}"
        yield KeyFigure(label, chance, f"The test’s power{looks}")
        return
    span = f"From {value.interval((given.base, given.base + answer.difference))}"
    yield KeyFigure(f"Change in {metric_name(metric)} to detect", effect(test, answer), span)
    power = "The test’s power" if settings.rule == "significance" else "By a significance test"
    yield KeyFigure("Chance of detecting it, if it is real", chance, f"{power}{looks}")


def deciding_rule(test: PlannedTest) -> Iterator[str]:
    """The conditions for a launch, a sentence each."""
    settings, metric = test.settings, test.metrics[test.primary]
    control = "the baseline" if settings.baseline else quoted(test.arms[test.control].label)
    beat = f"{metric.better} than {control} on {metric_name(metric)}"
    if settings.rule == "significance":
        rivals = len(test.arms) - 1
        corrected = rivals > 1 and settings.correction != "none"
        aim = f"It comes out {beat}"
        if metric.margin:
            aim = f"A {harm(metric, metric.margin)} in {metric_name(metric)} is ruled out"
        yield (
            f"{aim}, by a {settings.alternative} test at the "
            f"{numbers.percent(settings.alpha)} level"
            f"{', corrected for the number of arms' if corrected else ''}."
        )
    elif settings.rule == "probability":
        above = ", and its lift is above the mean lift" if settings.above_mean_lift else ""
        chance = numbers.percent(settings.threshold or 0)
        yield f"It has at least a {chance} chance of being {beat}{above}."
    else:
        style = (
            numbers.points
            if METRIC_TYPES[metric.type].is_rate
            else numbers.unit_format(metric.unit)
        )
        loss = style.unsigned(settings.threshold)
        yield f"It comes out {beat}, with an expected loss of at most {loss}."
    if metric.min_effect:
        yield f"A gain of {numbers.percent(metric.min_effect)} or more is not ruled out."
    for each in test.metrics.values():
        if each.guardrail:
            yield f"A {harm(each, each.guardrail)} in {metric_name(each)} is ruled out."
    yield "No check finds a fault, such as traffic that was not split as planned."


def arms_table(test: PlannedTest) -> Table:
    sizing, reference = test.plan.sizing, "baseline" if test.settings.baseline else "control"
    rows = []
    for place, (name, arm) in enumerate(test.arms.items()):
        is_marked = name == test.control and test.settings.baseline != "lowest"
        cells = [Cell(arm.label, reference if is_marked and arm.label.lower() != reference else "")]
        cells += [Cell(numbers.percent(round(test.shares[name], 3)))] if test.shares else []
        cells += [Cell(numbers.count(sizing.answer.arm_sizes[place]))] if sizing else []
        cells += [Cell(numbers.count(test.waiting.sizes[name]))] if test.waiting else []
        rows.append(tuple(cells))
    units = [capitalised(test.settings.units)] if sizing else []
    units += ["Entered so far"] if test.waiting else []
    caption = "Arms, as planned" if test.waiting else "Arms"
    return Table(caption, ("Arm", *["Share"] * bool(test.shares), *units), rows)


def metrics_table(test: PlannedTest) -> Table:
    rows = [
        (Cell(capitalised(each.label)), Cell(each.better.capitalize()), _role(each))
        for each in test.metrics.values()
    ]
    return Table("Metrics", ("Metric", "Better", "Role"), rows)


def _role(metric: PlannedMetric) -> Cell:
    role = {"primary": "Decides", "guardrail": "Guardrail", "secondary": "Context"}[metric.role]
    limit = min(filter(None, (metric.guardrail, metric.margin)), default=None)
    return Cell(role, f"at most {numbers.percent(limit)} worse" if limit else "")


def sizes_table(test: PlannedTest) -> Table | None:
    """What other effects would take, at one power."""
    if not (sizing := test.plan.sizing) or not sizing.nearby:
        return None
    rows = [
        (
            Cell(numbers.percent(each.margin) if each.margin else effect(test, each)),
            Cell(numbers.count(each.size)),
            *([Cell(numbers.count(each.days))] if each.days else []),
        )
        for each in sizing.nearby
    ]
    columns = ("Change", capitalised(test.settings.units), *["Days"] * bool(sizing.answer.days))
    power = numbers.probability(sizing.nearby[0].power)
    if sizing.answer.margin:
        caption = f"What each margin takes to clear, with {power} power"
        return Table(caption, ("Margin", *columns[1:]), rows)
    return Table(f"What each change takes to detect, with {power} power", columns, rows)
