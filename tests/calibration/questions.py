"""Margins and many arms, simulated from summaries."""

import zlib
from collections import Counter
from dataclasses import replace

import numpy as np

from generator.analysis.decision import decide
from generator.analysis.trial import set_up_trial
from tests.calibration.populations import (
    ClicksPerView,
    Latency,
    Normal,
    Poisson,
    Rate,
    Revenue,
    Visits,
    WithCovariate,
)
from tests.calibration.scenarios import ONE_SIDED, Scenario


class AllAtTheMargin(Scenario):
    """Every variant is truly worse by just the margin, so any `ship` is false."""

    def lifts(self):
        harm = -self.margin if self.better == "higher" else self.margin
        return {f"arm{i}": harm * bool(i) for i in range(len(self.sizes))}


def _at(name, population, sizes, margin, **more):
    return AllAtTheMargin(f"{name}, margin {margin:.0%}", population, sizes, margin=margin, **more)


AT_THE_MARGIN = [
    _at("Rate 10%, 2 arms of 20,000", Rate(0.1), (20000,) * 2, 0.05),
    _at("Rate 10%, one-sided", Rate(0.1), (20000,) * 2, 0.05, settings=ONE_SIDED),
    _at("Rate 10%, 5 arms of 5,000", Rate(0.1), (5000,) * 5, 0.2),
    _at("Rate 98%, 2 arms of 300", Rate(0.98), (300,) * 2, 0.02),
    _at("Errors 0.2%, 19,000 v 1,000", Rate(0.002), (19000, 1000), 0.5, better="lower"),
    _at("Rate 3%, 30 looks", Rate(0.03), (15000,) * 2, 0.1, looks=30),
    _at("Normal mean, 2 arms of 12", Normal(), (12,) * 2, 0.1),
    _at("Mean with CUPED, 3 arms of 300", WithCovariate(), (300,) * 3, 0.1),
    _at("Revenue, 2% buy, 1,000 v 19,000", Revenue(0.02), (1000, 19000), 0.2),
    _at("Count, 3 arms of 400", Visits(), (400,) * 3, 0.2),
    _at("Poisson count, 2 arms of 400", Poisson(1.5), (400,) * 2, 0.1),
    _at("Ratio, 2 arms of 500", ClicksPerView(), (500,) * 2, 0.1),
    _at("95th percentile, 2 arms of 1,000", Latency(0.95), (1000,) * 2, 0.1, better="lower"),
]

# Identical arms in a vast pilot, to be resized to what the product says gives 80% power.
LEVEL = [
    Scenario("Rate 10%, margin 5%", Rate(0.1), (10**9,) * 2, margin=0.05),
    Scenario("Errors 1%, margin 50%", Rate(0.01), (10**9,) * 2, better="lower", margin=0.5),
    Scenario("Normal mean, margin 10%", Normal(), (10**6,) * 2, margin=0.1),
    Scenario("Revenue, 5% buy, margin 20%", Revenue(0.05), (10**7,) * 2, margin=0.2),
    Scenario("Ratio, margin 20%", ClicksPerView(), (10**6,) * 2, margin=0.2),
    Scenario("Median, margin 10%", Latency(0.5), (10**6,) * 2, better="lower", margin=0.1),
]

# The last arm is the best, or level with it, which is the hardest case.
NO_CONTROL = [
    replace(each, settings={"baseline": "first"})
    for each in (
        Scenario("Rate 1.5%, 4 level arms of 3,000", Rate(0.015), (3000,) * 4),
        Scenario("Rate 1.5%, 14 level arms of 3,000", Rate(0.015), (3000,) * 14),
        Scenario("Rate 1.5%, 4 arms of 3,000, one +80%", Rate(0.015), (3000,) * 4, lift=0.8),
        Scenario("Rate 1.5%, 3 arms of 3,000 and one of 13", Rate(0.015), (3000, 3000, 3000, 13)),
        Scenario("Rate 3%, 4 level arms, 30 looks", Rate(0.03), (6000,) * 4, looks=30),
        Scenario("Normal mean, 5 level arms of 20", Normal(), (20,) * 5),
        Scenario("Revenue, 2% buy, 5 level arms of 2,000", Revenue(0.02), (2000,) * 5),
    )
]


def _runs(scenario, runs):
    random = np.random.default_rng(zlib.crc32(scenario.name.encode()))
    design = scenario.design()
    for _ in range(runs):
        yield [set_up_trial(design, evidence) for evidence in scenario.draw(random)]


def decisions(scenario, runs):
    """The share of runs that ever reach each decision."""
    counts = Counter()
    for trials in _runs(scenario, runs):
        counts.update({decide(trial).decision for trial in trials})
    return Counter({decision: count / runs for decision, count in counts.items()})


def contenders(scenario, runs):
    """The share of runs that keep the best arm at every look, and the arms kept at the last."""
    best, kept, sizes = list(scenario.lifts())[-1], 0, 0
    for trials in _runs(scenario, runs):
        kept += all(best in trial.primary.contenders for trial in trials)
        sizes += len(trials[-1].primary.contenders)
    return kept / runs, sizes / runs
