"""A test's arms on the log scale, where tests of any size and level can be compared."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from generator.analysis.arms import find_control
from generator.analysis.checks import is_valid, run_checks
from generator.analysis.estimators import build_model
from generator.analysis.models import MeanModel, Model
from generator.definition.design import Design
from generator.model.summaries import Arms, Member
from generator.problems import ProblemError
from generator.stats.proportions import Tally
from generator.stats.shrinkage import log_rate

Log = tuple[float, float]  # an estimate and its variance


class SoundTest(NamedTuple):
    arms: Arms
    control: str
    model: Model  # of the primary metric


def sound_tests(design: Design, members: Iterable[Member]) -> Iterator[SoundTest]:
    """The members that pass their validity checks, short of a whole analysis."""
    name, metric = next(iter(design.metrics.items()))
    for member in members:
        arms = member.evidence.arms
        if member.fault or len(arms) < 2:
            continue
        try:
            control = find_control(design, arms)
            checks = run_checks(design, arms, member.evidence.rows)
        except ProblemError:  # its own analysis will give the reason
            continue
        if is_valid(checks):
            yield SoundTest(arms, control, build_model(name, metric, arms, design.uncontrolled))


def log_estimate(model: Model, arms: Arms, names: Sequence[str]) -> Log | None:
    """Of one testable arm, or of several taken together. None unless it is above zero."""
    if not isinstance(model, MeanModel):
        tallies = [model.tallies[name] for name in names]
        return log_rate(sum(each.events for each in tallies), sum(each.trials for each in tallies))
    weighted = [(arms[name].size, model.means[name]) for name in names]
    total = sum(size * mean.value for size, mean in weighted)
    if total <= 0:
        return None
    variance = sum(size**2 * mean.variance for size, mean in weighted)
    return math.log(total / sum(size for size, _ in weighted)), variance / total**2


def log_estimates(test: SoundTest) -> dict[str, Log]:
    """The control first; empty unless it and another arm have one."""
    found = {name: log_estimate(test.model, test.arms, [name]) for name in test.model.testable}
    logs = {name: log for name, log in found.items() if log}
    if test.control not in logs or len(logs) < 2:
        return {}
    logs = {test.control: logs[test.control]} | logs
    return logs if isinstance(test.model, MeanModel) else _steadied(logs, test.model.tallies)


def _steadied(logs: dict[str, Log], tallies: dict[str, Tally]) -> dict[str, Log]:
    """Variances at a rate midway between the arm's and its test's, where the truth tends to lie.

    At an arm's own rate, bad luck would pass for imprecision and the spread come out too small.
    """
    rate = sum(tallies[name].events for name in logs) / sum(tallies[name].trials for name in logs)
    pooled = {name: log_rate(rate * tallies[name].trials, tallies[name].trials)[1] for name in logs}
    return {name: (log, math.sqrt(own * pooled[name])) for name, (log, own) in logs.items()}
