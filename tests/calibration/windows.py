"""Simulated exposures and orders, joined by `data.events` while many windows are still open."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from generator.data.read.files import MAIN_TABLE, Frames, log_table
from tests.calibration.experiments import Simulation

START, DAYS = pd.Timestamp("2026-03-01"), 21
_MOST_USERS = 10_000  # so that no two tests share an id
DATA = {"unit_id": "user", "date": "seen", "events": {"orders": {"date": "at"}}}
BOUGHT = {"type": "rate", "from": "orders", "within": "7 days"}
SPEND = BOUGHT | {"type": "mean", "column": "amount"}
LOOKBACK = {"lookback": "28 days"}
PHASES = [{"from": "2026-03-01", "allocation": {"control": 9, "new": 1}}, {"from": "2026-03-11"}]


@dataclass
class LoggedSimulation(Simulation):
    """`draw` gives the exposures and the orders, with times in days from the start."""

    def tables(self, drawn):
        def stacked(side, time):
            own = (pd.DataFrame(each[side]).assign(test=n) for n, each in enumerate(drawn))
            rows = pd.concat(own, ignore_index=True)
            rows["user"] += rows["test"] * _MOST_USERS
            return rows.assign(**{time: START + pd.to_timedelta(rows[time], unit="D")})

        exposures = stacked(0, "seen")
        exposures["arm"] = np.where(exposures.pop("new"), "new", "control")
        return Frames({MAIN_TABLE: exposures, log_table("orders"): stacked(1, "at")})


def shoppers(random, users=1000, lift=0.0, haste=1.0, repeats=0.0, ramp=False, dated=False):
    """Each user orders at a pace of their own, for four weeks before exposure and ever after.

    The change can raise that pace by `lift`, bring the first week's orders forward by `haste`,
    and have a share of its users exposed again. In a `ramp`, later users also order more.
    """
    seen = random.uniform(0, DAYS, users)
    is_late = ramp & (seen >= 10)
    new = random.random(users) < np.where(ramp & ~is_late, 0.1, 0.5)
    pace = random.gamma(0.7, 0.1, users) * (1 + is_late)  # orders a day
    earlier = np.repeat(np.arange(users), random.poisson(28 * pace))
    later = np.repeat(np.arange(users), random.poisson(DAYS * pace * (1 + lift * new)))
    delay = random.uniform(0, DAYS, len(later))
    delay = np.where(new[later] & (delay < 7), delay / haste, delay)
    user = np.concatenate([earlier, later])
    at = seen[user] + np.concatenate([random.uniform(-28, 0, len(earlier)), delay])
    again = np.flatnonzero(new & (random.random(users) < repeats))
    exposed = np.concatenate([np.arange(users), again])
    times = np.concatenate([seen, random.uniform(seen[again], DAYS)])
    written = np.floor if dated else np.asarray
    orders = {"user": user, "at": written(at), "amount": random.lognormal(3, 0.4, len(user))}
    return (
        {"user": exposed, "new": new[exposed], "seen": written(times)},
        {name: values[at < DAYS] for name, values in orders.items()},
    )


def _simulation(name, metric, design=None, **truth):
    return LoggedSimulation(name, partial(shoppers, **truth), DATA, metric, design or {})


WITHOUT_EFFECT = [
    _simulation("Bought within 7 days", BOUGHT),
    _simulation("Bought within 7 days; the change only brings orders forward", BOUGHT, haste=7),
    _simulation("Bought in week two", BOUGHT | {"after": "7 days", "within": "14 days"}),
    _simulation("Spend; half of one arm is exposed twice", SPEND, repeats=0.5),
    _simulation("Spend with a lookback", SPEND | LOOKBACK),
    _simulation("Spend with a lookback, dates with no time", SPEND | LOOKBACK, dated=True),
    _simulation(
        "Bought, with a lookback, in a ramp", BOUGHT | LOOKBACK, {"phases": PHASES}, ramp=True
    ),
]
WITH_EFFECT = [
    _simulation("Spend", SPEND, lift=0.4),
    _simulation("Spend with a lookback of 28 days", SPEND | LOOKBACK, lift=0.4),
    _simulation("Bought, in a ramp", BOUGHT, {"phases": PHASES}, lift=0.8, ramp=True),
]
