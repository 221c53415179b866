"""Writes the simulated data of the shop, sign-up and ramp examples, from fixed seeds.

Run it from any folder: python content/experiments/data/simulate.py
"""

import datetime
import gzip
import math
import random
from pathlib import Path

HERE = Path(__file__).parent


def shop_checkout() -> str:
    """A row for each customer. The new checkout truly adds 14% on phones and 2% on desktops."""
    draw = random.Random(7)
    start = datetime.date(2026, 3, 2)
    lines = ["customer,day,checkout,device,spend_before,spend,ordered,load_ms"]
    for customer in range(1, 14_001):
        day = start + datetime.timedelta(days=(customer - 1) // 1000)
        checkout = draw.choice(["Three steps", "One page"])
        device = draw.choices(["Phone", "Desktop", "Tablet"], [55, 35, 10])[0]
        gain = {"Phone": 1.14, "Desktop": 1.02, "Tablet": 1.08}[device]
        gain = gain if checkout == "One page" else 1
        appetite = draw.lognormvariate(0, 0.6)  # what makes past spending predict the future
        before, spend = _spend(draw, appetite, 1), _spend(draw, appetite, gain)
        load = draw.lognormvariate(math.log(910 if checkout == "One page" else 900), 0.35)
        measures = f"{before:.2f},{spend:.2f},{spend > 0:d},{load:.0f}"
        lines.append(f"{customer},{day},{checkout},{device},{measures}")
    return "\n".join(lines) + "\n"


def _spend(draw: random.Random, appetite: float, gain: float) -> float:
    orders = draw.random() < min(0.97, 0.68 * appetite**0.4 * gain**0.4)
    return 42 * appetite * gain**0.6 * draw.lognormvariate(0, 0.3) if orders else 0


def signup_form() -> str:
    """A row for each form and day. The short form truly converts 4.2%, against 4.0%."""
    draw = random.Random(18)
    start = datetime.date(2026, 5, 4)
    lines = ["day,form,visitors,signups"]
    for offset in range(12):
        day = start + datetime.timedelta(days=offset)
        forms = draw.choices(["Long form", "Short form"], k=1500 if day.weekday() > 4 else 2400)
        for form, rate in (("Long form", 0.040), ("Short form", 0.042)):
            visitors = forms.count(form)
            signups = sum(draw.random() < rate for _ in range(visitors))
            lines.append(f"{day},{form},{visitors},{signups}")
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
    shop = gzip.compress(shop_checkout().encode("utf-8"), mtime=0)
    (HERE / "shop-checkout.csv.gz").write_bytes(shop)
    (HERE / "signup-form.csv").write_bytes(signup_form().encode("utf-8"))
    (HERE / "banner-ramp.csv").write_bytes(free_delivery_banner().encode("utf-8"))
