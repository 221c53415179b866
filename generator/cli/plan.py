"""`liftlog plan`: the size, length or power of a test before it runs."""

import math
import re
from dataclasses import dataclass
from typing import Any, get_args

import click

from generator.model.limits import MAX_ARMS
from generator.model.plans import Correction
from generator.notation import POINT, typed_number
from generator.problems import ProblemError


@dataclass
class _Number(click.ParamType[float]):
    """A number as people type it, such as 0.05, 5% or 12,000, strictly between two bounds."""

    above: float = -1e15
    below: float = 1e15
    example: str = "a number"
    counts: bool = False
    largest_bare: float = math.inf  # beyond this, a forgotten % is the likelier reading
    name = "number"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        text = str(value).strip()
        try:
            digits = typed_number(text, is_count=self.counts, is_share=True)
        except ValueError as error:
            self.fail(" ".join(error.args), param, ctx)
        number = float(digits) if POINT.reads(digits) else math.nan
        lacks_percent = abs(number) > self.largest_bare and "%" not in text
        if lacks_percent or not self.above < number < self.below:
            self.fail(f"'{text}' will not do. Give {self.example}.", param, ctx)
        return number


_UNITS = _Number(1e-3, example="a number of units", counts=True)
_CORRELATION = _Number(0, 1, "a correlation between 0 and 1, such as 0.05")
_POSITIVE = _Number(1e-15, example="a number above zero")


def _weights(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[float, ...]:
    parts = re.split(r"[/:,]", text) if text else []
    if text and not 2 <= len(parts) <= MAX_ARMS:
        raise click.BadParameter(f"Give a weight for each of 2 to {MAX_ARMS} arms, such as 95/5.")
    weights = tuple(_POSITIVE.convert(part, param, ctx) for part in parts)
    if weights and min(weights) < 1e-6 * sum(weights):
        raise click.BadParameter("Give every arm at least a millionth of the units.")
    return weights


@click.command()
@click.option(
    "--rate",
    type=_Number(1e-12, 1, "a rate between 0 and 1, such as 0.05 or 5%"),
    help="The control's rate, such as 5%.",
)
@click.option("--mean", type=_Number(), help="Or the control's mean, with --sd.")
@click.option("--sd", type=_POSITIVE, help="The standard deviation between units.")
@click.option(
    "--lift",
    type=_Number(example="a percentage such as 10%, or a fraction such as 0.1", largest_bare=1),
    help="The relative change to detect, such as 10%.",
)
@click.option("--difference", type=_Number(), help="Or the absolute change; 0.5% is half a point.")
@click.option(
    "--margin",
    type=_Number(1e-9, 1, "a percentage under 100% such as 2%, or a fraction such as 0.02"),
    help="To show that a change is no worse: the relative harm to rule out, such as 2%. "
    "--lift is then the true change to assume, and none by default.",
)
@click.option("--size", type=_UNITS, help="Units in all arms together.")
@click.option("--days", type=_POSITIVE, help="Or the days that the test can run, with --daily.")
@click.option("--daily", type=_UNITS, help="New units entering the test each day.")
@click.option("--arms", type=click.IntRange(2, MAX_ARMS), help="With the control.  [default: 2]")
@click.option(
    "--allocation", metavar="WEIGHTS", callback=_weights, help="The split, control first: 95/5."
)
@click.option(
    "--power",
    type=_Number(0.4999, 1, "a chance from 50% up to 100%, such as 0.8"),
    default="80%",
    show_default=True,
    help="The chance of finding the effect if it is real.",
)
@click.option(
    "--alpha",
    type=_Number(0.999e-6, 0.5, "a level between 0.000001 and 0.5, such as 0.05"),
    default="0.05",
    show_default=True,
    help="The significance level.",
)
@click.option(
    "--alternative",
    type=click.Choice(["two-sided", "one-sided"]),
    default="two-sided",
    show_default=True,
)
@click.option(
    "--correction", type=click.Choice(get_args(Correction)), default="dunnett", show_default=True
)
@click.option(
    "--better", type=click.Choice(["higher", "lower"]), help="By default, the effect's direction."
)
@click.option(
    "--cluster-size",
    type=_Number(0.999, example="a number of units", counts=True),
    help="Where accounts or stores are assigned whole: the units in each, with --icc.",
)
@click.option("--icc", type=_CORRELATION, help="The correlation between units of one cluster.")
@click.option(
    "--correlation",
    type=_CORRELATION,
    help="With covariates: the metric's correlation with what they predict.",
)
@click.option("--running", is_flag=True, help="Allow for looking at the results as they come in.")
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
def plan(**options: Any) -> None:
    """Size a test before it runs.

    Give an effect to get the size and days; a size or days to get the smallest effect that it can
    detect; or both to get the power.

    \b
    liftlog plan --rate 5% --lift 10% --daily 4000
    liftlog plan --mean 2.10 --sd 14 --size 80000 --allocation 90/10
    liftlog plan --rate 10% --margin 5%
    """
    import msgspec

    from generator.analysis.plan import plan as solve
    from generator.definition.life import PlanSpec
    from generator.definition.sizing import question
    from generator.text.terminal_plan import print_plan

    as_json = options.pop("as_json")
    spec = PlanSpec.model_construct(**options)  # click has checked each value
    try:
        asked = question(spec)
    except ProblemError as error:
        said = " ".join(filter(None, (error.problems[0].cause, error.problems[0].remedy)))
        raise click.UsageError(
            re.sub(r"`(\w+)`", lambda key: f"--{key[1]}".replace("_", "-"), said)
        ) from None
    found = solve(*asked)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(found)))
    else:
        print_plan(found)
