"""Writes the definitions of the simulated bookshop's programme, from a fixed seed.

The truth that it plants: a change's lift in orders is drawn from a normal distribution with a mean
of 1% and an sd of 3.5%. The lessons and decisions were written after the draw, as a team's are.

Run it from any folder: python content/experiments/data/simulate_bookshop.py
"""

import datetime
import math
import random
from pathlib import Path

RATE = 0.04
# Each test's slug, the change, whether it was launched (None while it runs), and its lesson.
TESTS = (
    ("covers", "Larger covers", False, "Too small a test to tell; larger covers may still help."),
    ("delivery-date", "A delivery date", True, "Readers order more when they know the day."),
    ("staff-picks", "Staff picks", False, ""),
    ("wish-list", "A wish list", False, ""),
    ("first-chapter", "A sample chapter", True, "Nearly clear, and cheap enough to keep."),
    ("green-button", "A green button", False, "The button’s colour made no visible difference."),
    ("guest-checkout", "Guest checkout", True, "Asking for an account was costing orders."),
    ("pop-up", "A newsletter pop-up", False, "Interrupting readers loses orders."),
    ("ratings", "Star ratings", False, ""),
    ("countdown", "A sale countdown", False, "Urgency did not help, and may have hurt."),
    ("gift-wrap", "Gift wrapping", False, ""),
    ("author-photos", "Author photos", False, ""),
    ("stock", "A stock count", False, "Close, so it is worth a larger test."),
    ("wallet", "Wallet payment", True, "Typing a card number was a real obstacle."),
    ("reading-time", "A reading time", False, ""),
    (
        "new-search",
        "A new search engine",
        True,
        "No clear gain, but the old one was being retired.",
    ),
    ("series", "Series order", False, ""),
    ("reviews", "Press reviews", False, ""),
    ("dark-theme", "A dark theme", False, ""),
    ("postage", "Postage shown early", True, "A surprise at the till costs more than the fee."),
    ("bundles", "Three-book bundles", False, ""),
    ("filters", "Genre filters", False, ""),
    ("recently-viewed", "A browsing history", False, ""),
    ("video", "Video trailers", False, "No clear gain for the cost of making them."),
    ("samples", "Audio samples", None, ""),
)
DEFINITION = """---
title: {change} in the simulated bookshop
date: {date}
tags: [bookshop, simulated]
source: Simulated data
units: visitors
control: As before
audience: {{size: 2000000, per: year}}
{keys}
metrics:
  orders: {{type: rate, label: order rate, value: 6, unit: £}}
---

**The bookshop is simulated**, so the truth is known: this change’s real lift is {truth}. Its tests
are added up on [the bookshop’s page](/tags/bookshop/).
"""


def definitions() -> dict[str, str]:
    """Each test's definition, by its file's name."""
    draw, found = random.Random(1), {}
    for at, (slug, change, launched, lesson) in enumerate(TESTS):
        truth, size = draw.gauss(0.01, 0.035), draw.randrange(40, 110) * 1000
        size //= 4 if launched is None else 1  # not yet over
        before, after = (
            round(draw.gauss(size * rate, math.sqrt(size * rate * (1 - rate))))
            for rate in (RATE, RATE * (1 + truth))
        )
        date = datetime.date(2025, 1, 20) + datetime.timedelta(weeks=2 * at)
        keys = [
            "variants:",
            f"  As before: {{size: {size}, orders: {before}}}",
            f"  {change}: {{size: {size}, orders: {after}}}",
        ]
        if launched is not None:
            keys.append(f"decided: {{arm: {change if launched else 'As before'}, date: {date}}}")
        else:
            keys += ["status: running", "planned_size: 300000"]
            keys.append("hypothesis: Hearing a minute of a book will help readers to choose it.")
        keys += [f"learned: {lesson}"] * bool(lesson)
        shown = f"{truth:+.1%}".replace("-", "−")
        text = DEFINITION.format(change=change, date=date, keys="\n".join(keys), truth=shown)
        found[f"bookshop-{slug}.md"] = text
    return found


if __name__ == "__main__":
    for name, text in definitions().items():
        (Path(__file__).parent.parent / name).write_text(text, encoding="utf-8")
