"""Whole experiments whose lift holds steady or fades, and how often a trend is found."""

import zlib
from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np

from generator.analysis.periods import with_periods
from generator.analysis.privacy import publishable
from generator.analysis.trend import trends
from generator.analysis.trial import set_up_trial
from generator.analysis.weighting import with_weighted
from generator.definition.design import Design
from generator.model.summaries import Arm, Evidence, Span
from tests.calibration.experiments import DAILY, MEAN, Simulation, by_group, clustered, spenders
from tests.examples import sample_of

SALE = np.repeat([0.03, 0.03, 0.03, 0.12], 7)
DATED = {"date": "day"}


def _daily(first, last, rates, random):
    return by_group(random, 2000, 0.5, rates, lift=np.tile(np.linspace(first, last, len(rates)), 2))


def _spend(random, **shape):
    return spenders(random, 6000, 0.2, **shape) | {"day": random.integers(1, 15, 6000)}


def _accounts(random):
    rows = clustered(random, (24, 24), 0.5, 0.4)
    return rows | {"day": 1 + rows["account"] % 12}


BY_ENTRY = [
    Simulation("Steady +20%, rate 3%, then a sale", partial(_daily, 0.2, 0.2, SALE), DAILY),
    Simulation("No effect, rate 0.5%", partial(_daily, 0, 0, [0.005] * 14), DAILY),
    Simulation("Steady +20%, revenue, 10% buy", partial(_spend, buyers=0.1, sigma=1), DATED, MEAN),
    Simulation("Steady +20%, with a covariate", _spend, DATED, MEAN | {"covariate": "before"}),
    Simulation("No effect, 24 clusters an arm", _accounts, DATED | {"cluster": "account"}, MEAN),
    Simulation(
        "Steady +20%, a platform’s split",
        partial(_daily, 0.2, 0.2, SALE),
        DAILY,
        design={"allocation": "uncontrolled"},
    ),
    Simulation("Fading from +50% to 0, rate 3%", partial(_daily, 0.5, 0, [0.03] * 28), DAILY),
]


class Weeks(NamedTuple):
    name: str
    lifts: tuple[float, ...]  # in each of four weeks since exposure
    is_rate: bool = False


SINCE_EXPOSURE = [
    Weeks("Steady +30%, visits of very unequal users", (0.3,) * 4),
    Weeks("No effect, any visit in the week", (0.0,) * 4, is_rate=True),
    Weeks("Fading from +30% to 0, visits", (0.3, 0.2, 0.1, 0.0)),
]


def _drift(design, evidence, clock):
    evidence = publishable(design, with_weighted(design, with_periods(design, evidence)))
    return trends(set_up_trial(design, evidence), evidence, "new")[clock]


def _shares(found, runs):
    """Of runs with a trend in either direction, and with a test at all."""
    counts = Counter("untested" if each.p_value is None else each.drift for each in found)
    return (counts["better"] + counts["worse"]) / runs, 1 - counts["untested"] / runs


def by_entry(simulation, runs):
    return _shares((_drift(*each, "entry") for each in simulation.experiments(runs)), runs)


def since_exposure(weeks, runs):
    name, lifts, is_rate = weeks
    random = np.random.default_rng(zlib.crc32(name.encode()))
    design = Design.model_validate({"metrics": {"y": {"type": "count"}}})

    def experiment():
        visits = {
            arm: random.poisson(random.gamma(0.5, 2, (1000, 1)) * scale * [1, 0.7, 0.5, 0.4])
            for arm, scale in (("control", 1), ("new", 1 + np.array(lifts)))
        }
        visits = {arm: np.minimum(own, 1) if is_rate else own for arm, own in visits.items()}

        def arms(summary):
            return {arm: Arm(1000, {"y": summary(own)}) for arm, own in visits.items()}

        parts = (arms(lambda own, week=week: sample_of(own[:, week])) for week in range(4))
        return Evidence(
            arms(lambda own: sample_of(own.sum(axis=1))),
            since_exposure=tuple(Span(7 * n, 7 * n + 7, each) for n, each in enumerate(parts)),
            timing=arms(lambda own: sample_of(own @ [3.5, 10.5, 17.5, 24.5], own.sum(axis=1))),
        )

    return _shares((_drift(design, experiment(), "exposure") for _ in range(runs)), runs)
