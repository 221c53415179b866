"""A plan in the terminal."""

from collections.abc import Iterator

from rich import box
from rich.table import Table

from generator.model.plans import Assumptions, Scenario, SizePlan
from generator.text import numbers
from generator.text.terminal import plain, print_parts

_WEEK = 7


def print_plan(plan: SizePlan) -> None:
    notes = plain(" ".join(_notes(plan)), "dim")
    print_parts((plain(_answer(plan), "bold"), _table(plan), notes))


def _answer(plan: SizePlan) -> str:
    answer = plan.answer
    arms = [numbers.count(size) for size in answer.arm_sizes]
    split = f"{arms[0]} in each arm" if len(set(arms)) == 1 else " / ".join(arms)
    days = f" over {numbers.counted(answer.days, 'day')}" if answer.days else ""
    size = f"{numbers.count(answer.size)} units ({split}){days}"
    if answer.margin:
        return _margin_answer(plan, size)
    base, value = plan.assumptions.base, _value_format(plan.assumptions)
    ends = (base, base + answer.difference)
    change = f"from {value.interval(ends)}"
    change = change if answer.lift is None else f"of {numbers.lift(answer.lift)}, {change}"
    power = numbers.chance(answer.power)
    if plan.solved_for == "size":
        return f"You need {size} to detect a change {change}, with {power} power."
    if plan.solved_for == "effect":
        return f"{size} can detect a change {change}, with {power} power."
    return f"{size} have {power} power to detect a change {change}."


def _margin_answer(plan: SizePlan, size: str) -> str:
    given, answer, power = plan.assumptions, plan.answer, numbers.chance(plan.answer.power)
    margin, way = given.margin or 0, "fall" if given.better == "higher" else "rise"
    limit = given.base * (1 - margin if given.better == "higher" else 1 + margin)
    span = _value_format(given).interval((given.base, limit))
    aim = f"rule out a {way} of more than {numbers.percent(margin)}, from {span}"
    truth = f"the true change is {numbers.lift(answer.lift)}" if answer.lift else "nothing changes"
    if plan.solved_for == "size":
        return f"You need {size} to {aim}, with {power} power if {truth}."
    return f"{size} have {power} power to {aim}, if {truth}."


def _value_format(given: Assumptions) -> numbers.Format:
    return numbers.rate if given.sd is None else numbers.number


def _table(plan: SizePlan) -> Table:
    rows = [_row(plan.assumptions, outlook) for outlook in plan.nearby]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in next(iter(rows), ()):
        table.add_column(heading, justify="right")
    for outlook, row in zip(plan.nearby, rows, strict=True):
        table.add_row(*row.values(), style="bold" if outlook == plan.answer else "")
    return table


def _row(given: Assumptions, outlook: Scenario) -> dict[str, str]:
    difference = numbers.points if given.sd is None else numbers.unit_format(None, signed=True)
    cells = {
        "Lift": None if outlook.lift is None else numbers.lift(outlook.lift),
        "Difference": difference(outlook.difference),
        "Units": numbers.count(outlook.size),
        "Days": None if outlook.days is None else numbers.count(outlook.days),
        "Power": numbers.probability(outlook.power),
    }
    if outlook.margin:
        cells = {"Margin": numbers.percent(outlook.margin)} | cells
        cells |= {"Lift": None, "Difference": None}
    return {heading: cell for heading, cell in cells.items() if cell}


def _notes(plan: SizePlan) -> Iterator[str]:
    given, comparisons = plan.assumptions, len(plan.assumptions.weights) - 1
    test = "score test" if given.sd is None else "Welch’s t-test"
    yield f"By the {given.alternative} {test} at {numbers.percent(given.alpha)}."
    if comparisons > 1 and given.correction != "none":
        exact = given.correction == "dunnett" and not given.anytime_valid
        method = "Dunnett" if exact else "Bonferroni"
        yield f"{method}’s correction covers the {comparisons} comparisons."
    if given.anytime_valid:
        yield "Results may be looked at, and acted on, at any time."
    if given.cluster_size:
        clusters = numbers.count(round(plan.answer.size / given.cluster_size))
        yield f"It allows for {clusters} clusters of equal size. Uneven ones need more units."
    else:
        yield "Units are taken to be assigned one by one. For whole accounts or stores, which"
        yield "take more, give --cluster-size and --icc."
    if given.correlation:
        yield f"Covariates are taken to explain {numbers.percent(round(given.correlation**2, 2))}"
        yield "of the variance between units."
    else:
        yield "Covariates can save units: give --correlation."
    yield f"In the definition, write `planned_size: {plan.answer.size}`."
    if given.margin:
        yield f"Give the first metric `margin: {numbers.percent(given.margin)}`."
    if plan.answer.days and plan.answer.days % _WEEK:
        yield "Running for whole weeks evens out weekdays and weekends."
