"""A simulated shop's exposures and orders, and what pandas makes of them."""

import numpy as np
import pandas as pd
import pytest

START = pd.Timestamp("2026-03-01")
DAY = pd.Timedelta(days=1)
DATA = """data:
  path: exposures.csv
  variant: arm
  unit_id: user
  date: seen
  events:
    orders: {path: orders.csv, date: at}
"""
METRICS = """metrics:
  bought: {type: rate, from: orders, within: 7 days, lookback: 10 days}
  returned: {type: rate, from: orders, after: 1 week, within: 2 weeks}
  gift: {type: rate, from: orders, column: kind, success: gift, within: 3 days}
  orders: {type: count, from: orders}
  items: {type: count, from: orders, column: items, after: 2 days}
  spend: {type: mean, from: orders, column: amount, within: 7 days, lookback: 4 weeks}
  basket: {type: mean, from: orders, column: amount, per_unit: mean, within: 7 days}
  per_order: {type: ratio, from: orders, numerator: amount, denominator: orders, within: 7 days}
"""


def shop(users=600, seed=3):
    """Some users are exposed twice, some orders come earlier, and some are by other people."""
    rng = np.random.default_rng(seed)

    def times(first, last, count):
        return START + pd.to_timedelta(rng.integers(first * 86400, last * 86400, count), unit="s")

    ids = np.arange(1, users + 1)
    exposures = pd.DataFrame(
        {
            "user": ids,
            "arm": rng.choice(["control", "new"], users),
            "seen": times(0, 20, users),
            "country": rng.choice(["UK", "US"], users),
        }
    )
    again = exposures.sample(frac=0.3, random_state=seed)
    again["seen"] += pd.to_timedelta(rng.integers(0, 3 * 86400, len(again)), unit="s")
    count = 5 * users
    orders = pd.DataFrame(
        {
            "user": rng.integers(1, users * 1.1, count),
            "at": times(-25, 24, count),
            "kind": rng.choice(["gift", "own"], count),
            "items": rng.integers(0, 4, count),
            "amount": rng.lognormal(3, 0.5, count).round(2),
        }
    )
    return pd.concat([again, exposures], ignore_index=True), orders


def save(folder, exposures, orders):
    folder.write("exposures.csv", exposures.to_csv(index=False))
    folder.write("orders.csv", orders.to_csv(index=False))


def by_pandas(exposures, orders, through=None):
    """A row for each user, with each of METRICS; NaN while its window is open."""
    users = exposures.sort_values("seen").drop_duplicates("user").set_index("user")
    through = through or max(exposures["seen"].max(), orders["at"].max())
    joined = orders[orders["at"] <= through].join(users["seen"], on="user", how="inner")
    days = (joined["at"] - joined["seen"]) / DAY
    joined = joined.assign(one=1, gift=joined["kind"] == "gift")

    def total(column, first, last, how="sum", closes=None):
        found = joined[(days >= first) & (days < last)].groupby("user")[column].agg(how)
        found = found.astype(float).reindex(users.index, fill_value=np.nan if how == "mean" else 0)
        return found.where(users["seen"] + (last if closes is None else closes) * DAY <= through)

    return users.assign(
        bought=total("one", 0, 7, "max"),
        bought_x=total("one", -10, 0, "max", closes=7),
        returned=total("one", 7, 14, "max"),
        gift=total("gift", 0, 3, "max"),
        orders=total("one", 0, np.inf, closes=0),
        items=total("items", 2, np.inf, closes=2),
        spend=total("amount", 0, 7),
        spend_x=total("amount", -28, 0, closes=7),
        basket=total("amount", 0, 7, "mean"),
        per_order=total("amount", 0, 7),
        per_order_x=total("one", 0, 7),
    )


def assert_agrees(arms, users):
    assert {name: arm.size for name, arm in arms.items()} == users["arm"].value_counts().to_dict()
    for name, own in users.groupby("arm"):
        assert arms[name].samples
        for metric, sample in arms[name].samples.items():
            values = own[metric].dropna()
            assert (sample.size, sample.total) == (len(values), pytest.approx(values.sum())), metric
            if sample.variance is not None:
                assert sample.variance == pytest.approx(values.var()), metric
            if f"{metric}_x" in own and sample.paired:
                assert sample.paired.total == pytest.approx(own[f"{metric}_x"].sum())
                assert sample.paired.covariance == pytest.approx(own[f"{metric}_x"].cov(values))
