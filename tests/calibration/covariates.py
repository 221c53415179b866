"""Tests adjusted for several covariates: python -m tests.calibration.covariates [RUNS] [FILTER]"""

import sys
from functools import partial

import numpy as np

from tests.calibration.experiments import Simulation, clustered

KNOWN = ["spend_before", "visits_before", "plan", "country"]
PLANS, COUNTRIES = np.array(["free", "basic", "family"]), np.array([f"c{n}" for n in range(40)])
_COUNTRY_SHARES = 1 / np.arange(1, 41) / np.sum(1 / np.arange(1, 41))
_PRICES = np.random.default_rng(0).lognormal(0, 0.15, 40)


def customers(random, size, lift=0.0, share=0.5):
    """A grocer's month. Its orders follow a habit, a plan and local prices.

    Three customers in ten are new, with no history. For the rest, the spend of the week before
    is a noisy guide, since many order nothing in a week.
    """
    new, habit = random.random(size) < share, random.gamma(5, 1 / 5, size)
    plan = random.choice(3, size, p=[0.55, 0.3, 0.15])
    country = random.choice(40, size, p=_COUNTRY_SHARES)
    pace, known = habit * np.array([2, 8, 16])[plan], random.random(size) > 0.3
    orders, earlier = random.poisson(pace), random.poisson(pace / 4)

    def spend(count):
        return random.gamma(4 * count, 10) * _PRICES[country]

    return {
        "new": new,
        "y": spend(orders) * (1 + lift * new),
        "orders": orders,
        "spend_before": np.where(known, spend(earlier), np.nan),
        "visits_before": np.where(known, random.poisson(8 * pace), np.nan),
        "plan": PLANS[plan],
        "country": COUNTRIES[country],
    }


def _buyers(random, size, share=0.5):
    rows = customers(random, size, share=share)
    return rows | {"y": (rows["orders"] >= 10).astype(int)}


def _with_noise(random, size, count):
    return customers(random, size) | {f"x{n}": random.normal(size=size) for n in range(count)}


def _by_plan(random, size):
    rows = customers(random, size)
    share = np.where(rows["plan"] == "free", 0.5, 0.2)
    new = random.random(size) < share
    return rows | {"new": new, "weight": np.where(new, share, 1 - share).round(1)}


def _accounts(random, count, unevenness):
    """Each account has a trait that predicts its level, and a region that predicts nothing."""
    rows = clustered(random, (count, count), unevenness, 0.3)
    trait, region = random.normal(size=2 * count), random.integers(0, 5, 2 * count)
    own = {"trait": trait[rows["account"]], "region": COUNTRIES[region][rows["account"]]}
    return rows | own | {"y": rows["y"] + 3 * own["trait"]}


def _households(random, size):
    rows, home = customers(random, size), np.arange(size) // 5
    return rows | {"account": home, "new": home % 2 == 1, "region": COUNTRIES[home // 2 % 3]}


def _dated(random, size):
    return customers(random, size) | {"day": random.integers(1, 11, size)}


def _mean(*covariates):
    return {"type": "mean", "covariate": list(covariates)}


_RATE = {"type": "rate", "covariate": KNOWN}
_RATIO = {"type": "ratio", "numerator": "y", "denominator": "orders", "covariate": KNOWN}
_ACCOUNTS = {"data": {"cluster": "account"}, "metric": _mean("before", "trait", "region")}
_ALL = _mean(*KNOWN)

NO_EFFECT = [
    Simulation("Mean, 4 covariates, 500 users", partial(customers, size=500), metric=_ALL),
    Simulation(
        "Mean, 4 covariates, 200 v 1,800",
        partial(customers, size=2000, share=0.1),
        metric=_ALL,
        design={"allocation": {"control": 9, "new": 1}},
    ),
    Simulation("Rate, 4 covariates, 1,000 users", partial(_buyers, size=1000), metric=_RATE),
    Simulation("Ratio, 4 covariates, 1,000 users", partial(customers, size=1000), metric=_RATIO),
    Simulation(
        "Mean, 24 covariates, 60 users",
        partial(_with_noise, size=60, count=20),
        metric=_mean(*KNOWN, *(f"x{n}" for n in range(20))),
    ),
    Simulation(
        "Mean, 4 covariates, strata with different splits",
        partial(_by_plan, size=1000),
        metric=_ALL,
        design={"strata": ["plan"], "allocation": "weight"},
    ),
    Simulation(
        "Mean, 3 covariates, 10 uneven clusters an arm",
        partial(_accounts, count=10, unevenness=0.8),
        **_ACCOUNTS,
    ),
    Simulation(
        "Mean, 3 covariates, 30 clusters an arm",
        partial(_accounts, count=30, unevenness=0.3),
        **_ACCOUNTS,
    ),
    Simulation(
        "Ratio, 4 covariates, 100 clusters in 3 strata",
        partial(_households, size=500),
        {"cluster": "account"},
        _RATIO,
        {"strata": ["region"]},
    ),
    Simulation(
        "Mean, 4 covariates, looked at on each of 10 days",
        partial(_dated, size=1000),
        {"date": "day"},
        _ALL,
        {"planned_size": 1000},
        daily_looks=True,
    ),
]

SIZES = {"one covariate": (3600, _mean("spend_before")), "four covariates": (1800, _ALL)}
HALF_THE_USERS = [
    Simulation(
        f"{name.capitalize()}, {size:,} users, {effect}",
        partial(customers, size=size, lift=lift),
        metric=metric,
    )
    for effect, lift in (("no effect", 0.0), ("+9%", 0.09))
    for name, (size, metric) in SIZES.items()
]


def main(runs="2000", wanted=""):
    print("| Adjusted design | `ship` | interval excludes zero | `invalid` |\n|---|--:|--:|--:|")
    for each in (each for each in NO_EFFECT + HALF_THE_USERS if wanted in each.name):
        found = each.run(int(runs))
        cells = (f"{found[key]:.1%}" for key in ("ship", "misses", "invalid"))
        print("|", " | ".join((each.name, *cells)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
