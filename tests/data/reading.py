"""Definitions and data for the tests of this package."""

import csv
import gzip
import io

import numpy as np
import pytest

from generator.data.summarise import summarise, summarise_collection
from generator.definition.documents import parse
from generator.definition.schema import Experiment
from generator.problems import ProblemError


def definition(text):
    return Experiment.model_validate({"title": "Test"} | parse("test.yaml", text).values)


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def write_table(self, name, text):
        """Saves lines of commas in the form that the name's suffix says."""
        if name.endswith(".xlsx"):
            import openpyxl  # the run on the lowest versions imports this file without it

            book = openpyxl.Workbook()
            for line in text.splitlines():
                book.active.append(line.split(","))
            book.save(self.path / name)
        else:
            self.write(name, gzip.compress(text.encode()) if name.endswith(".gz") else text)

    def read(self, text, content=None, frame=None):
        """`content` is saved as data.csv."""
        if content is not None:
            self.write("data.csv", content)
        experiment = definition(text)
        return (summarise_collection if experiment.collection else summarise)(
            experiment, self.path, frame
        )

    def problems(self, text, content=None):
        with pytest.raises(ProblemError) as caught:
            self.read(text, content)
        return caught.value.problems

    def refusal(self, text, content=None):
        (problem,) = self.problems(text, content)
        return str(problem)


def counts(evidence, metric):
    """Each arm's (size, total) on a metric."""
    samples = {name: arm.samples[metric] for name, arm in evidence.arms.items()}
    return {name: (sample.size, sample.total) for name, sample in samples.items()}


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n", **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def shop_events(count=3000):
    """Several rows a user, with blanks, respelt arms and one user in two arms."""
    rng = np.random.default_rng(7)
    rows = []
    for user in rng.integers(0, count // 2, count).tolist():
        rows.append(
            {
                "user_id": f"u{user}",
                "arm": ["Old", "New", "Old", "it's 100% \\ new"][user % 4],
                "country": ["UK", "US", None][user % 3],
                "day": f"2026-03-{rng.integers(1, 15):02}",
                "bought": bool(rng.random() < 0.3),
                "spend": round(rng.lognormal(3, 1), 2) * (rng.random() < 0.5),
                "before": None if user % 11 == 0 else user % 97 / 4,
                "visits": None if rng.random() < 0.05 else int(rng.integers(1, 5)),
                "clock": 1e9 + rng.normal(),
                "price": f"${rng.uniform(500, 2000):,.2f}",
            }
        )
    rows[0]["arm"] = f" {rows[0]['arm'].upper()}"
    return [*rows, rows[1] | {"arm": "Old"}, rows[1] | {"arm": "New"}]


SHOP_METRICS = """
metrics:
  bought: {type: rate}
  spend: {type: mean, cap: 0.95, covariate: before}
  per_visit: {type: ratio, numerator: spend, denominator: visits}
  p90: {type: quantile, q: 0.9, column: spend}
  clock: {type: mean, per_unit: mean}
  price: {type: mean}
"""
