"""`liftlog plan`: the size, length or power of a test before it runs."""

import math
import re
from dataclasses import dataclass
from typing import Any, get_args

import click

from generator.model.limits import MAX_ARMS
from generator.model.plans import Assumptions
from generator.model.results import Correction
from generator.notation import POINT, typed_number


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
@click.option("--running", is_flag=True, help="Allow for looking at the results as they come in.")
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
def plan(**options: Any) -> None:
    """Size a test before it runs.

    Give an effect to get the size and days; a size or days to get the smallest effect that it can
    detect; or both to get the power.

    \b
    liftlog plan --rate 5% --lift 10% --daily 4000
    liftlog plan --mean 2.10 --sd 14 --size 80000 --allocation 90/10
    """
    import msgspec

    from generator.analysis.plan import plan as solve
    from generator.text.terminal_plan import print_plan

    given, size = _assumptions(options), _size(options)
    difference = _difference(options, given)
    if difference is None and size is None:
        raise click.UsageError(
            "Give an effect (--lift or --difference) or a size (--size, --days)."
        )
    found = solve(given, options["power"], difference, size)
    if options["as_json"]:
        click.echo(msgspec.json.format(msgspec.json.encode(found)))
    else:
        print_plan(found)


def _only_one(options: dict[str, Any], first: str, second: str) -> float | None:
    if options[first] is not None and options[second] is not None:
        raise click.UsageError(f"Give --{first} or --{second}, not both.")
    value: float | None = options[second] if options[first] is None else options[first]
    return value


def _assumptions(options: dict[str, Any]) -> Assumptions:
    base = _only_one(options, "rate", "mean")
    if base is None or (options["mean"] is None) != (options["sd"] is None):
        raise click.UsageError("Describe the control with --rate, or with both --mean and --sd.")
    weights = options["allocation"] or (1.0,) * (options["arms"] or 2)
    if options["arms"] not in (None, len(weights)):
        raise click.UsageError(f"--allocation has {len(weights)} weights, but --arms disagrees.")
    falls = (_only_one(options, "lift", "difference") or 0) < 0
    if falls and options["better"] == "higher":
        raise click.UsageError("The effect is a fall, but --better says higher. Leave one out.")
    return Assumptions(
        base=base,
        sd=options["sd"],
        weights=weights,
        better="lower" if falls else options["better"] or "higher",
        alpha=options["alpha"],
        alternative=options["alternative"],
        correction=options["correction"],
        anytime_valid=options["running"],
        daily=options["daily"],
    )


def _size(options: dict[str, Any]) -> int | None:
    size = _only_one(options, "size", "days")
    if options["days"] is not None and options["daily"] is None:
        raise click.UsageError("--days needs --daily, the units that enter the test each day.")
    if size is None:
        return None
    return math.ceil(size * options["daily"] if options["days"] else size)


def _difference(options: dict[str, Any], given: Assumptions) -> float | None:
    effect = _only_one(options, "lift", "difference")
    if effect is None:
        return None
    if options["lift"] is not None and given.base <= 0:
        raise click.UsageError("A lift needs a mean above zero. Use --difference.")
    change = abs(effect) * (1 if options["lift"] is None else given.base)
    change *= 1 if given.better == "higher" else -1
    if not change or (given.sd is None and not 0 <= given.base + change <= 1):
        raise click.UsageError("The effect must not be zero, nor take a rate outside 0 to 100%.")
    return change
