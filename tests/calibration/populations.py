"""Simulated units whose true values are known. A lift scales the true value by 1 + lift."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from msgspec.structs import replace

from generator.model.summaries import Sample
from tests.examples import sample_of


class Population:
    """`draw` gives one arm's cumulative sample at each of the given sizes."""

    def draw(self, random, sizes, lift):
        columns = self.rows(random, sizes[-1], 1 + lift)
        q = self.metric.get("q")
        return [sample_of(*(column[:size] for column in columns), q=q) for size in sizes]


@dataclass
class Rate(Population):
    truth: float
    metric = {"type": "rate"}

    def draw(self, random, sizes, lift):
        steps = random.binomial(np.diff([0, *sizes]), self.truth * (1 + lift))
        return [
            Sample(size, float(events)) for size, events in zip(sizes, steps.cumsum(), strict=True)
        ]


@dataclass
class Poisson(Population):
    truth: float
    metric = {"type": "count", "model": "poisson"}

    def draw(self, random, sizes, lift):
        steps = random.poisson(np.diff([0, *sizes]) * self.truth * (1 + lift))
        return [
            Sample(size, float(events)) for size, events in zip(sizes, steps.cumsum(), strict=True)
        ]


@dataclass
class Revenue(Population):
    """Most units spend nothing, and a buyer's spend is lognormal."""

    buyers: float
    sigma: float = 1.0
    metric = {"type": "mean"}

    @property
    def truth(self):
        return self.buyers * math.exp(self.sigma**2 / 2)

    def draw(self, random, sizes, lift):
        buyers = random.binomial(np.diff([0, *sizes]), self.buyers).cumsum()
        spend = (1 + lift) * random.lognormal(0, self.sigma, buyers[-1])
        return [_with_zeros(spend[:count], size) for count, size in zip(buyers, sizes, strict=True)]


class TypedRevenue(Revenue):
    """As typed totals, which give a mean and a standard deviation but no skew."""

    def draw(self, random, sizes, lift):
        return [replace(each, third=None) for each in super().draw(random, sizes, lift)]


def _with_zeros(values, size):
    mean, zeros = float(values.sum()) / size, size - len(values)
    gaps = values - mean
    squares, cubes = gaps @ gaps + zeros * mean**2, (gaps * gaps) @ gaps - zeros * mean**3
    return Sample(size, mean * size, float(squares) / (size - 1), float(cubes) / size)


class Normal(Population):
    truth, metric = 10.0, {"type": "mean"}

    def rows(self, random, size, scale):
        return [random.normal(self.truth * scale, 3, size)]


class Visits(Population):
    """Counts far more spread out than Poisson's."""

    truth, metric = 2.0, {"type": "count"}

    def rows(self, random, size, scale):
        return [random.poisson(random.gamma(0.5, 2 * self.truth * scale, size))]


class ClicksPerView(Population):
    truth, metric = 0.1, {"type": "ratio", "numerator": "clicks", "denominator": "views"}

    def rows(self, random, size, scale):
        views = random.geometric(0.2, size)
        return [random.binomial(views, scale * random.beta(2, 18, size)), views]


class OrderValue(Population):
    """One unit in a hundred places an order."""

    truth = math.exp(0.125)
    metric = {"type": "ratio", "numerator": "spend", "denominator": "orders"}

    def rows(self, random, size, scale):
        orders = random.random(size) < 0.01
        return [orders * scale * random.lognormal(0, 0.5, size), orders]


class WithCovariate(Population):
    truth, metric = 10.0, {"type": "mean", "covariate": "before"}

    def rows(self, random, size, scale):
        before = random.gamma(4, 2.5, size)
        return [before + random.normal(self.truth * (scale - 1), 4, size), before]


class RateWithCovariate(Population):
    truth, metric = 0.1, {"type": "rate", "covariate": "before"}

    def rows(self, random, size, scale):
        before = random.beta(0.6, 5.4, size)
        return [random.random(size) < before * scale, before]


@dataclass
class Latency(Population):
    """Lognormal; with `whole`, rounded down to a few distinct values."""

    q: float
    whole: bool = False

    @property
    def metric(self):
        return {"type": "quantile", "q": self.q}

    @property
    def truth(self):
        exact = math.exp(1.39 + 0.7 * NormalDist().inv_cdf(self.q))
        return math.floor(exact) if self.whole else exact

    def rows(self, random, size, scale):
        values = scale * random.lognormal(1.39, 0.7, size)
        return [np.floor(values) if self.whole else values]
