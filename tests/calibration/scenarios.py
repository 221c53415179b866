"""Simulated tests, run through the product's own analysis."""

import math
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from generator.analysis.decision import decide
from generator.analysis.experiment import analyze
from generator.analysis.trial import set_up_trial
from generator.definition.design import Design
from tests.calibration.populations import (
    ClicksPerView,
    Latency,
    Normal,
    OrderValue,
    Poisson,
    Population,
    Rate,
    RateWithCovariate,
    Revenue,
    TypedRevenue,
    Visits,
    WithCovariate,
)
from tests.examples import evidence_of

LEAST_POWER = 0.77
LEAST_COVERAGE = 0.94


@dataclass
class Scenario:
    name: str
    population: Population
    sizes: tuple[int, ...]  # the control first
    settings: dict = field(default_factory=dict)
    better: str = "higher"
    lift: float = 0.0  # of the last arm
    looks: int = 1
    guardrail: float | None = None
    margin: float | None = None

    @property
    def most_false_ships(self):
        lenient = self.settings.get("alternative") == "one-sided" or "baseline" in self.settings
        return 0.055 if lenient else 0.03

    def design(self):
        settings = {"allocation": {f"arm{i}": size for i, size in enumerate(self.sizes)}}
        settings |= {} if "baseline" in self.settings else {"control": "arm0"}
        settings |= {"status": "running"} if self.looks > 1 else {}
        limits = {"guardrail": self.guardrail, "margin": self.margin}
        metrics = {"value": self.population.metric | {"better": self.better} | limits}
        return Design.model_validate({"metrics": metrics, **settings, **self.settings})

    def lifts(self):
        last = len(self.sizes) - 1
        return {f"arm{i}": self.lift if i == last else 0.0 for i in range(last + 1)}

    def draw(self, random):
        """The evidence at each look."""
        arms = {
            arm: self.population.draw(
                random, [size * (look + 1) // self.looks for look in range(self.looks)], lift
            )
            for (arm, lift), size in zip(self.lifts().items(), self.sizes, strict=True)
        }
        return [
            evidence_of("value", {arm: samples[look] for arm, samples in arms.items()})
            for look in range(self.looks)
        ]


def simulate(scenario, runs, intervals=True):
    """The shares of runs that ever ship, and in which each kind of interval always covers."""
    random = np.random.default_rng(zlib.crc32(scenario.name.encode()))
    design, counts = scenario.design(), Counter()
    for _ in range(runs):
        trials = [set_up_trial(design, evidence) for evidence in scenario.draw(random)]
        counts["ship"] += any(decide(trial).decision == "ship" for trial in trials)
        if intervals:
            covered = [_covered(scenario, trial.primary) for trial in trials]
            counts.update(kind for kind in covered[0] if all(look[kind] for look in covered))
    return {kind: counts[kind] / runs for kind in ("ship", "arm", "difference", "lift")}


def guardrail_states(scenario, runs):
    """The shares of runs in which the last arm's guardrail is cleared, and broken."""
    random = np.random.default_rng(zlib.crc32(scenario.name.encode()))
    design, arm = scenario.design(), list(scenario.lifts())[-1]
    trials = (set_up_trial(design, scenario.draw(random)[-1]) for _ in range(runs))
    counts = Counter(trial.primary.guardrail(arm) for trial in trials)
    return counts["cleared"] / runs, counts["broken"] / runs


def sized_for_power(scenario):
    """At the size that the report on a vast pilot of this scenario says is needed."""
    (evidence,) = scenario.draw(np.random.default_rng(0))
    power = analyze(scenario.design(), evidence).result.metrics["value"].power
    arms = len(scenario.sizes)
    return replace(scenario, sizes=(math.ceil(power.needed_size / arms),) * arms)


def _covered(scenario, inference):
    """Comparisons must cover all at once. An interval that is withheld makes no claim."""
    truth, lifts = scenario.population.truth, scenario.lifts()
    effects = {arm: inference.effect(arm) for arm in inference.treatments}
    smallest = f"arm{np.argmin(scenario.sizes)}"
    critical = inference.criterion.single_critical(0.05, 2)
    own = (
        None
        if smallest in inference.model.untestable
        else inference.model.interval(smallest, critical)
    )
    return {
        "arm": _within(truth * (1 + lifts[smallest]), own),
        "difference": all(
            _within(truth * lifts[a], e.difference_interval) for a, e in effects.items()
        ),
        "lift": all(_within(lifts[a], e.lift_interval) for a, e in effects.items()),
    }


def _within(value, interval):
    low, high = interval or (None, None)
    return (low is None or low <= value) and (high is None or value <= high)


ONE_SIDED = {"alternative": "one-sided"}
LOWEST = {"baseline": "lowest"}

IDENTICAL = [
    Scenario("Rate 5%, 2 arms of 5,000", Rate(0.05), (5000,) * 2),
    Scenario("Rate 5%, 2 arms of 5,000, one-sided", Rate(0.05), (5000,) * 2, ONE_SIDED),
    Scenario("Rate 1%, 5 arms of 3,700", Rate(0.01), (3700,) * 5),
    Scenario("Rate 1%, 5 arms of 3,700, one-sided", Rate(0.01), (3700,) * 5, ONE_SIDED),
    Scenario("Rate 1%, 5 arms of 3,700, Holm", Rate(0.01), (3700,) * 5, {"correction": "holm"}),
    Scenario("Rate 1%, 5 arms of 3,700, lowest as baseline", Rate(0.01), (3700,) * 5, LOWEST),
    Scenario("Rate 1.5%, 14 arms of 3,000", Rate(0.015), (3000,) * 14),
    Scenario("Rate 1.5%, 14 arms of 3,000, lowest as baseline", Rate(0.015), (3000,) * 14, LOWEST),
    Scenario("Rate 0.2%, 19,000 v 1,000", Rate(0.002), (19000, 1000)),
    Scenario("Rate 0.2%, 1,000 v 19,000", Rate(0.002), (1000, 19000)),
    Scenario("Rate 1.2%, 19,000 v 1,000", Rate(0.012), (19000, 1000)),
    Scenario("Rate 1.2%, 19,000 v 1,000, one-sided", Rate(0.012), (19000, 1000), ONE_SIDED),
    Scenario("Rate 0.2%, 20,000 v 13 arms of 500", Rate(0.002), (20000, *[500] * 13)),
    Scenario("Rate 2.5%, 20,000 v 13 arms of 500", Rate(0.025), (20000, *[500] * 13)),
    Scenario("Rate 3%, 30 looks", Rate(0.03), (15000,) * 2, {"planned_size": 30000}, looks=30),
    Scenario("Rate 0.5%, 95/5, 30 looks", Rate(0.005), (57000, 3000), looks=30),
    Scenario("Rate 10% with CUPED, 2 arms of 1,000", RateWithCovariate(), (1000,) * 2),
    Scenario("Rate 10% with CUPED, 200 v 3,800", RateWithCovariate(), (200, 3800)),
    Scenario("Normal mean, 2 arms of 12", Normal(), (12,) * 2),
    Scenario("Normal mean, 14 arms of 40", Normal(), (40,) * 14),
    Scenario("Normal mean, 5 arms of 100, lowest as baseline", Normal(), (100,) * 5, LOWEST),
    Scenario("Mean with CUPED, 3 arms of 300", WithCovariate(), (300,) * 3),
    Scenario("Revenue, 2% buy, 2 arms of 1,000", Revenue(0.02), (1000,) * 2),
    Scenario("Revenue, 2% buy, 5 arms of 2,000", Revenue(0.02), (2000,) * 5),
    Scenario("Revenue, 2% buy, 1,000 v 19,000", Revenue(0.02), (1000, 19000)),
    Scenario("Revenue, 2% buy, 1,000 v 19,000, one-sided", Revenue(0.02), (1000, 19000), ONE_SIDED),
    Scenario("Revenue, 2% buy, 19,000 v 1,000", Revenue(0.02), (19000, 1000)),
    Scenario("Cost, 2% pay, 19,000 v 1,000", Revenue(0.02), (19000, 1000), better="lower"),
    Scenario("Cost, 2% pay, 20,000 v 13 arms of 1,000", Revenue(0.02), (20000, *[1000] * 13),
             better="lower"),
    Scenario("Cost, 20% pay, 20,000 v 13 arms of 2,000", Revenue(0.2), (20000, *[2000] * 13),
             better="lower"),
    Scenario("Revenue, 2% buy, 200 v 3,800", Revenue(0.02), (200, 3800)),
    Scenario("Revenue, 2% buy, 2,000 v 4,000", Revenue(0.02), (2000, 4000)),
    Scenario("Revenue, 2% buy, 800 v 4 arms of 1,000", Revenue(0.02), (800, *[1000] * 4)),
    Scenario("Cost, 5% pay, 300 v 4 arms of 240", Revenue(0.05), (300, *[240] * 4), better="lower"),
    Scenario("Revenue, 2% buy, 20,000 v 380,000", Revenue(0.02), (20000, 380000)),
    Scenario("Revenue, 5% buy, very heavy tail, 1,000 v 4,000", Revenue(0.05, 2.0), (1000, 4000)),
    Scenario("Revenue, 2% buy, 5/95, 30 looks", Revenue(0.02), (3000, 57000), looks=30),
    Scenario("Revenue as typed totals, 1,000 v 19,000", TypedRevenue(0.02), (1000, 19000)),
    Scenario("Revenue as typed totals, 2,000 v 4,000", TypedRevenue(0.02), (2000, 4000)),
    Scenario("Count, 3 arms of 400", Visits(), (400,) * 3),
    Scenario("Count, 100 v 1,900", Visits(), (100, 1900)),
    Scenario("Poisson count, 3 arms of 400", Poisson(1.5), (400,) * 3),
    Scenario("Poisson count, rare, 19,000 v 1,000", Poisson(0.011), (19000, 1000)),
    Scenario("Ratio, 4 arms of 500", ClicksPerView(), (500,) * 4),
    Scenario("Ratio, 100 v 1,900", ClicksPerView(), (100, 1900)),
    Scenario("Ratio, order value, 1% buy, 2 arms of 500", OrderValue(), (500,) * 2),
    Scenario("Median, 2 arms of 30", Latency(0.5), (30,) * 2),
    Scenario("Median, 5 arms of 500", Latency(0.5), (500,) * 5),
    Scenario("Median of whole numbers, 2 arms of 500", Latency(0.5, whole=True), (500,) * 2),
    Scenario("95th percentile, 2 arms of 1,000", Latency(0.95), (1000,) * 2),
    Scenario("95th percentile, 250 v 4,750", Latency(0.95), (250, 4750)),
    Scenario("95th percentile, 4,750 v 250", Latency(0.95), (4750, 250)),
]  # fmt: skip


def _at_limit(name, population, sizes, harm):
    """A metric that is better lower, and is truly worse by just what its guardrail tolerates."""
    name = f"{name}, {sizes[0]:,} v {sizes[1]:,}, limit {harm:.0%}"
    return Scenario(name, population, sizes, better="lower", lift=harm, guardrail=harm)


AT_THE_LIMIT = [
    _at_limit("Rate 5%", Rate(0.05), (20000, 20000), 0.1),
    _at_limit("Rate 0.2%", Rate(0.002), (1000, 19000), 0.5),
    _at_limit("Rate 0.2%", Rate(0.002), (19000, 1000), 0.5),
    _at_limit("Cost, 2% pay", Revenue(0.02), (2000, 2000), 0.5),
    _at_limit("Cost, 2% pay", Revenue(0.02), (19000, 1000), 0.5),
    _at_limit("Cost as typed totals", TypedRevenue(0.02), (19000, 1000), 0.5),
    _at_limit("95th percentile", Latency(0.95), (1000, 1000), 0.1),
    _at_limit("95th percentile", Latency(0.95), (4750, 250), 0.1),
]

# The sizes are a pilot's. Each is then resized to what the product says gives 80% power.
PLANNED = [
    Scenario("Rate 5%, +20%, 2 arms", Rate(0.05), (10**9,) * 2, lift=0.2),
    Scenario("Rate 5%, +20%, 2 arms, one-sided", Rate(0.05), (10**9,) * 2, ONE_SIDED, lift=0.2),
    Scenario("Rate 1%, +50%, 5 arms", Rate(0.01), (10**9,) * 5, lift=0.5),
    Scenario("Rate 2%, −30%, 14 arms", Rate(0.02), (10**9,) * 14, better="lower", lift=-0.3),
    Scenario("Rate 0.2%, +400%, 2 arms", Rate(0.002), (10**9,) * 2, lift=4.0),
    Scenario("Normal mean, +30%, 2 arms", Normal(), (10**6,) * 2, lift=0.3),
    Scenario("Mean with CUPED, +10%, 3 arms", WithCovariate(), (10**6,) * 3, lift=0.1),
    Scenario("Revenue, 5% buy, +30%, 2 arms", Revenue(0.05), (10**7,) * 2, lift=0.3),
    Scenario("Count, +25%, 2 arms", Visits(), (10**6,) * 2, lift=0.25),
    Scenario("Poisson count, +10%, 2 arms", Poisson(1.5), (10**9,) * 2, lift=0.1),
    Scenario("Ratio, +25%, 2 arms", ClicksPerView(), (10**6,) * 2, lift=0.25),
    Scenario("Median, +15%, 2 arms", Latency(0.5), (10**6,) * 2, lift=0.15),
]  # fmt: skip
