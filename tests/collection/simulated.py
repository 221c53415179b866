"""Simulated collections with a known truth."""

import datetime
import math

import numpy as np

from generator.collection.members import analyze_member, overview
from generator.collection.prior import fit_prior
from generator.definition.schema import Experiment
from generator.definition.validation import validate
from generator.model.summaries import Arm, Evidence, Member, Sample


def definition(metric=None, traits=(), **keys):
    return validate(
        Experiment,
        {
            "title": "Archive",
            "data": {"path": "tests.csv", "size": "views"},
            "collection": {"id": "test", "traits": dict.fromkeys(traits, "true")},
            "metrics": {"y": metric or {"type": "rate"}},
            **keys,
        },
    )


def rate_test(id, *arms, **fields):
    """Each arm is (events, size), the control first."""
    names = ["Control", *"BCDEFGHIJKLMN"]
    made = {name: Arm(n, {"y": Sample(n, x)}) for name, (x, n) in zip(names, arms, strict=False)}
    return Member(str(id), Evidence(made), **fields)


def rate_tests(count, sd, shift=0.0, size=4000, seed=0):
    """Tests of three arms, one a day. The third arm alone has the trait "last"."""
    random = np.random.default_rng(seed)
    members = []
    for index in range(count):
        rates = random.uniform(0.02, 0.06) * np.exp(random.normal([0, shift, shift], sd))
        arms = {
            name: Arm(size, {"y": Sample(size, int(events))}, traits={"last": name == "C"})
            for name, events in zip(
                ("Control", "B", "C"), random.binomial(size, rates), strict=True
            )
        }
        day = datetime.date(2025, 1, 1) + datetime.timedelta(days=index)
        members.append(Member(f"t{index}", Evidence(arms), f"Title {index}", day.isoformat()))
    return members


def mean_tests(count, sd, trait_lift=0.0, size=200, seed=0):
    random = np.random.default_rng(seed)
    members = []
    for index in range(count):
        level, arms = random.uniform(5, 500), {}
        for name in ("Control", "B", "C"):
            mean = level * math.exp(random.normal(0, sd)) * (1 + trait_lift * (name == "C"))
            values = random.normal(mean, level, size)
            sample = Sample(size, float(values.sum()), float(values.var(ddof=1)))
            arms[name] = Arm(size, {"y": sample}, traits={"last": name == "C"})
        members.append(Member(f"t{index}", Evidence(arms)))
    return members


def analysed(design, members):
    prior = fit_prior(design, members, "archive")
    rows = [analyze_member(design, member, digest=None, prior=prior)[0] for member in members]
    return overview(design, members, rows, prior)
