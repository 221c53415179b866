"""What separate tests add up to."""

from typing import Literal

from generator.model.collection import Overview
from generator.model.frozen import Frozen

LEVEL = 0.95  # of a total's interval

# Why a test is missing from a total.
Omission = Literal["undecided", "invalid", "doubted", "unmeasured", "no-audience"]


class MetricIdentity(Frozen, frozen=True):
    """What two tests' deciding metrics must share for their effects to be pooled or added."""

    label: str  # folded
    type: str
    better: Literal["higher", "lower"]
    units: str  # of assignment, folded
    unit: str | None
    quantile: float | None


class LogEffect(Frozen, frozen=True, array_like=True):
    """An arm's log ratio to its control, with the error that is its own and any that is shared."""

    mean: float
    variance: float
    shared: tuple[float, ...] = ()  # on independent standard normals, common to its metric


class Amount(Frozen, frozen=True):
    value: float
    interval: tuple[float, float]


class Quantity(Frozen, frozen=True):
    """What a total measures. Launches are added only where all of this is the same."""

    kind: Literal["money", "extra", "lift"]
    metric: MetricIdentity | None  # None for money in a named currency, which any metric can bring
    better: Literal["higher", "lower"]
    corrected: bool
    unit: str | None = None
    per: str | None = None


class LaunchTotal(Frozen, frozen=True):
    quantity: Quantity
    labels: tuple[str, ...]  # of its metrics
    launches: tuple[str, ...]  # ids
    observed: Amount
    expected: Amount | None  # after the winner's curse


class Programme(Frozen, frozen=True):
    overview: Overview  # a row for every test; only the finished ones are counted
    totals: tuple[LaunchTotal, ...]  # those of the most launches first
    omitted: dict[Omission, tuple[str, ...]]  # ids
