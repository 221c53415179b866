"""Projects to time, made from a seed."""

import csv
import random
import shutil

from generator.model.limits import MAX_TOTAL_ROWS
from tests.projects import Project

ARCHIVE = """---
title: Headline tests
baseline: first
units: impressions
source: Upworthy Research Archive
data: {path: tests.csv, size: impressions}
collection: {id: clickability_test_id, title: headline, label: headline, date: test_id_time_utc}
metrics:
  clicks: {type: rate, label: click-through rate}
---
"""
COLUMNS = ["clickability_test_id", "test_id_time_utc", "headline", "impressions", "clicks"]
VOCABULARY = """the a test users rate control chance prior evidence sample effect launch week team
change page click risk number interval small large better worse why how measure decide report"""
WORDS = VOCABULARY.split()


def forget(project):
    """Makes the next build cold."""
    for folder in ("site", ".liftlog"):
        shutil.rmtree(project.root / folder, ignore_errors=True)


def words(rng, count):
    return " ".join(rng.choices(WORDS, k=count)).capitalize()


def prose(rng, sections):
    def section():
        bullets = "\n".join(f"- {words(rng, 8)}" for _ in range(3))
        link = f"[{words(rng, 2)}](https://example.org/)"
        paragraphs = [f"{words(rng, 70)} *{words(rng, 2)}*. {link}." for _ in range(2)]
        return "\n\n".join([f"## {words(rng, 4)}", *paragraphs, bullets])

    return "\n\n".join(section() for _ in range(sections)) + "\n"


def archive(folder, rows):
    project = Project(folder)
    definition = project.write("content/experiments/archive.md", ARCHIVE)
    with definition.with_name("tests.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return project


def first_tests(file, count):
    with file.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    wanted = set(list(dict.fromkeys(row[COLUMNS[0]] for row in rows))[:count])
    return [row for row in rows if row[COLUMNS[0]] in wanted]


def simulated_tests(count, seed):
    rng = random.Random(seed)
    for test in range(count):
        size, rate = rng.randint(2000, 7000), rng.lognormvariate(-4.4, 0.6)
        date = f"20{rng.randint(13, 15)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        for _ in range(min(rng.choice([2, 3, 4, 4, 4, 5, 6, 6, 8]), MAX_TOTAL_ROWS // count)):
            shown = round(rng.gauss(size, size**0.5))
            expected = shown * min(rate * rng.lognormvariate(0, 0.2), 0.5)
            clicks = max(0, round(rng.gauss(expected, expected**0.5)))
            yield dict(zip(COLUMNS, [f"t{test}", date, words(rng, 13), shown, clicks], strict=True))


def report(seed, extra=0):
    rng = random.Random(seed)
    arms = "\n".join(
        f"  {name}: {{size: {rng.randint(9900, 10100)}, sales: {rng.randint(280, 370) + extra}}}"
        for name in ["Control", "Blue", "Green", "Red"][: rng.randint(2, 4)]
    )
    front = f"title: {words(rng, 6)}\ndate: 2026-03-04\nvariants:\n{arms}"
    return f"---\n{front}\nmetrics:\n  sales: {{type: rate}}\n---\n{prose(rng, 1)}"


def reports(folder, count, seed):
    project = Project(folder)
    for n in range(count):
        project.write(f"content/experiments/{n}.md", report(seed + n))
    return project


def articles(folder, count, seed):
    """The same files serve Pelican, whose metadata may stand between the same fences."""
    project, rng = Project(folder), random.Random(seed)
    for n in range(count):
        date = f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        front = f"title: {words(rng, 6)} {n}\ndate: {date}\ntags: {', '.join(rng.sample(WORDS, 2))}"
        project.write(f"content/articles/{n}.md", f"---\n{front}\n---\n\n{prose(rng, 4)}")
    return project
