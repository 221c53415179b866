"""Whole simulated experiments, read as the tests of one collection and put through the checks."""

import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace

from generator.analysis.checks import run_checks
from generator.analysis.decision import decide
from generator.analysis.trial import set_up_trial
from generator.analysis.weighting import with_weighted
from generator.data.summarise import summarise_collection
from generator.definition.schema import Experiment

RATE, MEAN = {"type": "rate"}, {"type": "mean"}
TOTALS = {"size": "users", "cumulative": False, "duplicates": "keep"}
DAILY = TOTALS | {"date": "day"}
_BATCH = 250


@dataclass
class Simulation:
    """`draw` gives one experiment's columns. `new` says which rows are in the new arm."""

    name: str
    draw: Callable
    data: dict = field(default_factory=dict)
    metric: dict = field(default_factory=RATE.copy)
    design: dict = field(default_factory=dict)
    daily_looks: bool = False

    def experiments(self, runs):
        """Each one's design and evidence."""
        random = np.random.default_rng(zlib.crc32(self.name.encode()))
        data = {"variant": "arm", "unit_id": "none", "cluster": "none"} | self.data
        design = Experiment.model_validate(
            {
                "title": self.name,
                "data": data,
                "collection": {"id": "test"},
                "metrics": {"y": self.metric},
            }
            | self.design
        )
        for start in range(0, runs, _BATCH):
            drawn = [self.draw(random) for _ in range(min(_BATCH, runs - start))]
            for member in summarise_collection(design, Path(), self.tables(drawn)):
                assert not member.fault, member.fault
                yield design, with_weighted(design, member.evidence)

    def tables(self, drawn):
        rows = pd.DataFrame({key: np.concatenate([own[key] for own in drawn]) for key in drawn[0]})
        rows["test"] = np.repeat(np.arange(len(drawn)), [len(own["new"]) for own in drawn])
        rows["arm"] = pd.Categorical.from_codes(rows.pop("new").astype(int), ["control", "new"])
        return rows

    def run(self, runs):
        """The share of runs with each outcome."""
        counts = Counter()
        for design, evidence in self.experiments(runs):
            looks = [*(_running(design, evidence) if self.daily_looks else ()), (design, evidence)]
            outcomes = [_outcomes(*look) for look in looks]
            counts.update({name for own in outcomes for name, holds in own.items() if holds})
        return Counter({name: count / runs for name, count in counts.items()})


def _running(design, evidence):
    running = design.model_copy(update={"status": "running"})
    for look in evidence.timeline[:-1]:
        intake = tuple(own for own in evidence.intake if own.group <= look.at)
        yield (
            running,
            replace(evidence, arms=look.arms, intake=intake, segments={}, recorded_segments={}),
        )


def _outcomes(design, evidence):
    trial = set_up_trial(design, evidence)
    checks, effect = run_checks(trial, evidence), trial.primary.effect("new")
    decision = decide(trial, checks.all).decision
    low, high = effect.difference_interval or (0, 0)
    return {
        "ship": decision == "ship",
        "unchecked": decide(trial).decision == "ship",
        "invalid": decision == "invalid",
        "flagged": bool(checks.flagged),
        "misses": not low <= 0 <= high,
    }


def by_group(random, users, shares, rates, column="day", lift=0.0):
    """Rows of totals: each group's users are split by chance, and buy at the group's rate."""
    users, shares, rates = np.broadcast_arrays(users, shares, rates)
    treated = random.binomial(users, shares)
    sizes, new = np.concatenate([users - treated, treated]), np.repeat([False, True], len(users))
    buyers = random.binomial(sizes, np.tile(rates, 2) * (1 + lift * new))
    return {column: np.tile(1 + np.arange(len(users)), 2), "new": new, "users": sizes, "y": buyers}


def spenders(random, size, lift=0.0, buyers=1.0, sigma=0.5, share=0.5):
    """A row for each user, whose spend is partly foretold by `before`."""
    new, appetite = random.random(size) < share, random.normal(0, sigma, size)

    def spend():
        logs = 0.8 * appetite + random.normal(0, 0.6 * sigma, size)
        return (random.random(size) < buyers) * 20 * np.exp(logs)

    return {"new": new, "before": spend(), "y": spend() * (1 + lift * new)}


def clustered(random, counts, unevenness, alike, rate=None):
    """Clusters of lognormal size. `alike` is the standard deviation of their log levels."""
    count = sum(counts)
    sizes = 2 + np.ceil(12 * random.lognormal(-(unevenness**2) / 2, unevenness, count)).astype(int)
    cluster = np.repeat(np.arange(count), sizes)
    level = random.lognormal(0, alike, count)[cluster]
    rows = {"account": cluster, "new": cluster >= counts[0], "pair": cluster % counts[0]}
    if rate:
        return rows | {"y": (random.random(len(cluster)) < rate * level).astype(int)}
    before = level * random.gamma(4, 2, len(cluster))
    return rows | {"before": before, "y": before + level * random.gamma(4, 2, len(cluster))}
