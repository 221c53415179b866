"""Tests with no true effect and a planted fault, sound tests, and designs that need repair."""

from functools import partial

import numpy as np

from tests.calibration.experiments import (
    DAILY,
    MEAN,
    RATE,
    TOTALS,
    Simulation,
    by_group,
    clustered,
    spenders,
)

WEEKS = np.repeat([-1, 1], 7)
SALE = np.repeat([0.03, 0.12], 7)
CUPED = MEAN | {"covariate": "before"}


def ramp(points, random):
    return by_group(random, 1500, 0.5 + WEEKS * points / 100, SALE)


def late_start(days, random):
    return by_group(
        random, 1500, (np.arange(14) >= days) * 7 / (14 - days), np.linspace(0.03, 0.12, 14)
    )


def targeting(points, random):
    return by_group(random, 10_000, 0.5 + np.array([-1, 1]) * points / 100, [0.02, 0.2], "device")


def lost_users(percent, random):
    rows = by_group(random, [20_000], 0.5, 0.1, "part")
    rows["users"][1] -= random.binomial(rows["users"][1] - rows["y"][1], percent / 100)
    return rows


def _buyers(random):
    return random.random(2000) < 0.5, (random.random(2000) < 0.2).astype(float)


def blanks(percent, random):
    new, bought = _buyers(random)
    return {
        "new": new,
        "y": np.where(new & (bought == 0) & (random.random(2000) < percent / 100), np.nan, bought),
    }


def crossing(percent, random):
    new, bought = _buyers(random)
    twice = np.flatnonzero(new & (bought == 0) & (random.random(2000) < percent / 100))
    rows = {"user": np.arange(2000), "new": new, "y": bought}
    again = {"user": twice, "new": ~new[twice], "y": bought[twice]}
    return {key: np.concatenate([own, again[key]]) for key, own in rows.items()}


def late_covariate(percent, random):
    rows = spenders(random, 2000)
    return rows | {"before": rows["before"] * (1 - rows["new"] * percent / 100)}


def bots(times, random):
    rows = spenders(random, 2000)
    rows["y"][np.flatnonzero(rows["new"])[:8]] = times * 23 * random.uniform(0.8, 1.2, 8)
    return rows


def lost_events(percent, random):
    return by_group(
        random, [20_000], 0.5, 0.1 * (1 - percent / 100), "part", percent / (100 - percent)
    )


def platform(percent, random, days=1):
    """Each arm's audience is better or worse by chance, afresh each day."""
    rows = by_group(random, np.full(days, 20_000 // days), random.uniform(0.2, 0.8, days), 0.05)
    level = np.tile(random.lognormal(0, 0.3, days), 2) * random.lognormal(
        0, percent / 100, 2 * days
    )
    return rows | {"y": random.binomial(rows["users"], np.minimum(0.05 * level, 1))}


def _strengths(name, draw, strengths, *settings, **more):
    return [
        Simulation(name.format(each), partial(draw, each), *settings, **more) for each in strengths
    ]


UNCONTROLLED = {"allocation": "uncontrolled"}
FAULTS = [
    *_strengths("Split moves by ±{} points as a sale starts", ramp, (0.5, 1, 2, 3, 6, 20), DAILY),
    *_strengths("An arm starts {} days late", late_start, (1, 3), DAILY),
    *_strengths(
        "Split differs by ±{} points by device",
        targeting,
        (0.5, 1, 2, 3, 20),
        TOTALS,
        design={"segments": "device"},
    ),
    *_strengths("One arm loses {}% of its non-buyers", lost_users, (2, 4, 6, 8, 12, 20), TOTALS),
    *_strengths(
        "{}% of one arm’s non-buyers are blank",
        blanks,
        (1, 3, 10, 30),
        metric=RATE | {"blank": "missing"},
    ),
    *_strengths(
        "{}% of one arm’s non-buyers are in both arms", crossing, (1, 4, 30), {"unit_id": "user"}
    ),
    *_strengths(
        "The change lowers the covariate by {}%", late_covariate, (2, 4, 6, 8, 12), metric=CUPED
    ),
    *_strengths(
        "Eight bots in one arm spend {} times the average", bots, (4, 7, 12, 30, 300), metric=MEAN
    ),
    *_strengths("The control loses {}% of its events", lost_events, (50, 80, 85, 90), TOTALS),
    *_strengths(
        "A platform’s audiences differ by {}%, with no days",
        platform,
        (5, 20),
        TOTALS,
        design=UNCONTROLLED,
    ),
]


def segmented(random, rows, columns):
    size = len(rows["new"])
    for number, values in enumerate(columns):
        rows[f"s{number}"] = np.minimum(random.geometric(3 / values, size), values)
    return rows | {"day": random.integers(1, 8, size)}


SOUND = [
    Simulation(
        "Rate, 14 days with a sale",
        partial(by_group, users=1500, shares=0.5, rates=SALE, lift=0.14),
        DAILY,
    ),
    Simulation(
        "Rate, 95/5, 28 days",
        partial(by_group, users=np.full(28, 800), shares=0.05, rates=0.05, lift=0.4),
        DAILY,
        design={"allocation": {"control": 95, "new": 5}},
    ),
    Simulation(
        "Rate, 90 days of 8 users",
        partial(by_group, users=np.full(90, 8), shares=0.5, rates=0.2, lift=0.45),
        DAILY,
    ),
    Simulation(
        "Rate, 14 daily looks",
        partial(by_group, users=1500, shares=0.5, rates=SALE, lift=0.14),
        DAILY,
        design={"planned_size": 21_000},
        daily_looks=True,
    ),
    Simulation(
        "Mean with CUPED, dates and three columns of up to 20 segments",
        lambda random: segmented(random, spenders(random, 1500, 0.058), (4, 8, 20)),
        {"date": "day"},
        CUPED,
        {"segments": "s0, s1, s2"},
    ),
    Simulation(
        "Revenue, 10% buy, heavy tail",
        partial(spenders, size=4000, lift=0.65, buyers=0.1, sigma=1),
        metric=MEAN,
    ),
    Simulation(
        "Revenue, 20% buy, very heavy tail",
        partial(spenders, size=4000, lift=1.2, buyers=0.2, sigma=1.8),
        metric=MEAN,
    ),
]


def ramped_spend(random):
    early, late = (
        spenders(random, 1000, buyers=0.3, sigma=1, share=0.1),
        spenders(random, 1000, buyers=0.5, sigma=1),
    )
    return {key: np.concatenate([early[key], late[key]]) for key in early} | {
        "day": np.repeat([1, 8], 1000)
    }


def countries(random, count, users):
    shares, rates = np.linspace(0.2, 0.8, count), np.linspace(0.03, 0.3, count)
    rows = by_group(
        random, (users * 0.9 ** (np.arange(count) % 20)).astype(int), shares, rates, "country"
    )
    return rows | {"planned": np.concatenate([1 - shares, shares])}


def _clusters(name, counts, unevenness, alike, metric=MEAN, rate=None, **design):
    draw = partial(clustered, counts=counts, unevenness=unevenness, alike=alike, rate=rate)
    design["allocation"] = dict(zip(("control", "new"), counts, strict=True))
    return Simulation(name, draw, {"cluster": "account"}, RATE if rate else metric, design)


PHASES = {"phases": [{"from": 1, "allocation": {"control": 9, "new": 1}}, {"from": 8}]}
STRATA = {"strata": "country", "allocation": "planned"}
RAMP = np.repeat([0.1, 0.5], 7)
DESIGNS = [
    Simulation(
        "Phases, 90/10 then 50/50, rate",
        partial(by_group, users=1500, shares=RAMP, rates=SALE),
        DAILY,
        design=PHASES,
    ),
    Simulation(
        "Phases, rare event",
        partial(by_group, users=1500, shares=RAMP, rates=SALE / 30),
        DAILY,
        design=PHASES,
    ),
    Simulation("Phases, revenue", ramped_spend, {"date": "day"}, MEAN, PHASES),
    Simulation("Phases, revenue with CUPED", ramped_spend, {"date": "day"}, CUPED, PHASES),
    Simulation(
        "8 strata with different splits",
        partial(countries, count=8, users=1000),
        TOTALS,
        design=STRATA,
    ),
    Simulation(
        "60 strata of 2 to 20 users", partial(countries, count=60, users=20), TOTALS, design=STRATA
    ),
    Simulation(
        "A platform’s split, 5 days", partial(platform, 15, days=5), DAILY, design=UNCONTROLLED
    ),
    Simulation(
        "A platform’s split, 14 days", partial(platform, 15, days=14), DAILY, design=UNCONTROLLED
    ),
    _clusters("10 clusters an arm, uneven", (10, 10), 0.6, 0.3),
    _clusters("10 clusters an arm, very uneven", (10, 10), 1.2, 0.3),
    _clusters("10 clusters an arm, very uneven, units barely alike", (10, 10), 1.2, 0.03),
    _clusters("10 clusters an arm, uneven, rate", (10, 10), 0.6, 0.4, rate=0.2),
    _clusters("10 clusters an arm, uneven, with CUPED", (10, 10), 0.6, 0.3, CUPED),
    _clusters("40 v 10 clusters, uneven", (40, 10), 0.8, 0.3),
    _clusters("40 v 10 clusters, uneven, rate", (40, 10), 0.8, 0.4, rate=0.1),
    _clusters("50 clusters an arm, very uneven", (50, 50), 1.2, 0.3),
    _clusters("10 matched pairs of clusters", (10, 10), 0.6, 0.3, strata="pair"),
    Simulation(
        "14 daily looks, then called at the planned size",
        partial(by_group, users=1500, shares=0.5, rates=SALE),
        DAILY,
        design={"planned_size": 21_000},
        daily_looks=True,
    ),
]
