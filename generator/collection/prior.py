"""Fits the spread of true effects to many tests: the prior that corrects the winner's curse."""

import math
from collections.abc import Iterable, Iterator, Sequence

from generator.analysis.checks import is_sound
from generator.analysis.shrinkage import SoundTest, log_arms, log_estimates
from generator.analysis.trial import set_up_trial
from generator.analysis.weighting import with_weighted
from generator.definition.design import Design
from generator.model.collection import MIN_PRIOR_TESTS, is_precise
from generator.model.results import CollectionPrior
from generator.model.summaries import Member
from generator.problems import ProblemError
from generator.stats.shrinkage import fit_spread


def fit_prior(
    design: Design, members: Sequence[Member], slug: str | None
) -> CollectionPrior | None:
    """Its figures are rounded, so that a little more data seldom changes every report."""
    found = (list(log_estimates(test).values()) for test in sound_tests(design, members))
    tests = [logs for logs in found if is_precise(logs)]
    if len(tests) < MIN_PRIOR_TESTS:
        return None
    spread = fit_spread(log_arms(design, tests))
    decimals = 2 - math.floor(math.log10(spread.sd))
    unit = 10 ** (len(str(len(tests))) - 2)
    return CollectionPrior(
        sd=round(spread.sd, decimals),
        tests=len(tests) // unit * unit,
        mean=round(spread.shift, decimals),
        collection=slug,
        unevenness=spread.unevenness,
    )


def sound_tests(design: Design, members: Iterable[Member]) -> Iterator[SoundTest]:
    """The members that pass their validity checks, short of a whole analysis."""
    shared = design.model_copy(update={"variants": {}})  # one test may lack some of the arms
    for member in members:
        if member.fault:
            continue
        try:
            evidence = with_weighted(shared, member.evidence)
            trial = set_up_trial(shared, evidence)
            if is_sound(trial, evidence):
                yield SoundTest(trial.arms, trial.primary.control, trial.primary.model)
        except ProblemError:  # its own analysis will give the reason
            continue
