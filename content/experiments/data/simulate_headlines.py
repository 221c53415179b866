"""Writes the simulated data of the headline-archive example, from a fixed seed.

The truth that it plants: a number in a headline adds 12% to its clicks, a question takes off 10%,
length does nothing, and wording adds a spread of its own. In June and July a caching fault sends
most tests' first headline too much of the traffic.

Run it from any folder: python content/experiments/data/simulate_headlines.py
"""

import datetime
import math
import random
from pathlib import Path

SUBJECTS = (
    "sourdough", "night trains", "allotments", "cold-water swimming", "heat pumps", "cargo bikes",
    "houseplants", "second-hand books", "batch cooking", "birdwatching", "home composting",
    "chess clubs", "wild camping", "film cameras", "street trees", "beekeeping", "lidos",
    "repair cafés", "community choirs", "canal boats", "pottery", "stargazing", "board games",
    "tool libraries", "foraging", "rain gardens", "letter writing", "tap dancing", "pickling",
    "orienteering",
)  # fmt: skip
WORDINGS = (
    "A beginner’s guide to {}",
    "The quiet return of {}",
    "What nobody tells you about {}",
    "In praise of {}",
    "Is it time you tried {}?",
    "Why is everyone talking about {}?",
    "Have we all been wrong about {} for as long as anyone remembers?",
    "7 things to know about {}",
    "What 12 months taught me about {}",
    "We asked 40 readers about {}, and this is what they told us",
    "I had never given a thought to {} until a neighbour talked me into it",
)
TESTS = 60
FAULTY_MONTHS = (6, 7)


def headline_archive() -> str:
    draw = random.Random(11)
    lines = ["test,day,headline,views,clicks"]
    for test in range(TESTS):
        day = datetime.date(2025, 1, 3) + datetime.timedelta(days=6 * test)
        subject = SUBJECTS[test % len(SUBJECTS)]
        level = draw.lognormvariate(math.log(0.03), 0.3)
        planned = draw.choice([1500, 2500, 4000, 6000, 10_000])
        faulty = day.month in FAULTY_MONTHS and draw.random() < 0.8
        # One test was abandoned before a rival headline was written.
        arms = 1 if test == 44 else draw.choice([2, 3, 3, 4, 4, 5])
        for arm, wording in enumerate(draw.sample(WORDINGS, arms)):
            headline = wording.format(subject)
            views = round(draw.gauss(planned * (1.2 if faulty and not arm else 1), planned**0.5))
            rate = level * _appeal(headline) * draw.lognormvariate(0, 0.13)
            clicks = sum(draw.random() < rate for _ in range(views))
            lines.append(f'H{test + 1:02},{day},"{headline}",{views},{clicks}')
    return "\n".join(lines) + "\n"


def _appeal(headline: str) -> float:
    has_number = any(letter.isdigit() for letter in headline)
    return (1.12 if has_number else 1) * (0.9 if "?" in headline else 1)


if __name__ == "__main__":
    Path(__file__).with_name("headline-archive.csv").write_bytes(headline_archive().encode("utf-8"))
