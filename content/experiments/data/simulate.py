"""Writes the simulated data of the shop, sign-up and ramp examples, from fixed seeds.

Run it from any folder: python content/experiments/data/simulate.py
"""

import datetime
import gzip
import math
import random
from pathlib import Path

HERE = Path(__file__).parent


def shop_checkout() -> dict[str, str]:
    """Each customer's first visit to the checkout, and the shop's log of orders, by file name.

    In the week after that visit, the new checkout truly adds 14% on phones and 2% on desktops.
    """
    draw, week = random.Random(7), datetime.timedelta(weeks=1)
    start, exported = datetime.datetime(2026, 3, 2), datetime.datetime(2026, 3, 22)
    visits, orders = ["customer,seen,checkout,device,load_ms"], ["customer,ordered,amount"]
    for customer in range(1, 11_201):
        seen = start + datetime.timedelta(minutes=(customer - 1) * 1440 // 800)
        checkout = draw.choice(["Three steps", "One page"])
        device = draw.choices(["Phone", "Desktop", "Tablet"], [55, 35, 10])[0]
        gain = {"Phone": 1.14, "Desktop": 1.02, "Tablet": 1.08}[device]
        gain = gain if checkout == "One page" else 1
        load = draw.lognormvariate(math.log(910 if checkout == "One page" else 900), 0.35)
        visits.append(f"{customer},{seen:%Y-%m-%d %H:%M},{checkout},{device},{load:.0f}")
        appetite = draw.lognormvariate(0, 0.6)  # what makes past spending predict the future
        for weeks, own_gain in ((-2, 1), (-1, 1), (0, gain)):
            amount = _spend(draw, appetite, own_gain)
            ordered = seen + week * weeks + datetime.timedelta(minutes=draw.randrange(7 * 1440))
            if amount and ordered < exported:
                orders.append(f"{customer},{ordered:%Y-%m-%d %H:%M},{amount:.2f}")
    return {"shop-visits": "\n".join(visits) + "\n", "shop-orders": "\n".join(orders) + "\n"}


def _spend(draw: random.Random, appetite: float, gain: float) -> float:
    orders = draw.random() < min(0.97, 0.68 * appetite**0.4 * gain**0.4)
    return 42 * appetite * gain**0.6 * draw.lognormvariate(0, 0.3) if orders else 0


def signup_form() -> str:
    """A row for each form and day. The short form truly converts 4.2%, against 4.0%.

    Its days are numbered, since the dates of a test that runs for ever would only grow old.
    """
    draw = random.Random(18)
    start = datetime.date(2026, 5, 4)
    lines = ["day,form,visitors,signups"]
    for offset in range(12):
        day = start + datetime.timedelta(days=offset)
        forms = draw.choices(["Long form", "Short form"], k=1500 if day.weekday() > 4 else 2400)
        for form, rate in (("Long form", 0.040), ("Short form", 0.042)):
            visitors = forms.count(form)
            signups = sum(draw.random() < rate for _ in range(visitors))
            lines.append(f"{offset + 1},{form},{visitors},{signups}")
    return "\n".join(lines) + "\n"


def free_delivery_banner() -> str:
    """A row for each arm and day. The banner does nothing, and a sale lifts the second week."""
    draw = random.Random(4)
    start = datetime.date(2025, 11, 17)
    lines = ["day,banner,visitors,orders"]
    for offset in range(14):
        day = start + datetime.timedelta(days=offset)
        weights, rate = ((90, 10), 0.03) if offset < 7 else ((50, 50), 0.06)
        arms = draw.choices(["No banner", "Banner"], weights, k=draw.randrange(3600, 4400))
        for arm in ("No banner", "Banner"):
            orders = sum(draw.random() < rate for _ in range(arms.count(arm)))
            lines.append(f"{day},{arm},{arms.count(arm)},{orders}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for name, rows in shop_checkout().items():
        (HERE / f"{name}.csv.gz").write_bytes(gzip.compress(rows.encode("utf-8"), mtime=0))
    (HERE / "signup-form.csv").write_bytes(signup_form().encode("utf-8"))
    (HERE / "banner-ramp.csv").write_bytes(free_delivery_banner().encode("utf-8"))
