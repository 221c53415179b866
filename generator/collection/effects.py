"""The sizes of a collection's effects: those observed, those to expect, and those within reach."""

import math
from collections.abc import Sequence

import numpy as np

from generator.model.collection import Curse, Effects, Histogram, Overview, ResultRow, Sensitivity
from generator.model.results import CollectionPrior, Decision

_FEWEST_TO_CHART = 10
_CONVENTIONAL_LIFT = 0.1
_TAIL = 0.01  # the share left off each end of a histogram, so that a freak cannot flatten it
_FENCE = 6  # interquartile ranges: the same guard where there are too few tests for a tail
_CURSED: tuple[Decision, ...] = ("ship", "promising", "inconclusive")


def effects(valid: Sequence[ResultRow]) -> Effects | None:
    lifts = [row.lift for row in valid if row.lift is not None]
    if len(lifts) < _FEWEST_TO_CHART:
        return None
    shrunk = [row.shrunk_lift for row in valid if row.shrunk_lift is not None]
    bins = _bins(lifts, including=0)
    low, high = np.quantile(lifts, (0.1, 0.9))
    return Effects(
        observed=_histogram(lifts, bins),
        middle=(float(low), float(high)),
        shrunk=_histogram(shrunk, bins) if shrunk else None,
    )


def curse(valid: Sequence[ResultRow], known: Overview) -> dict[Decision, Curse]:
    """The winner's curse for each verdict, over the tests whose leading arm was ahead."""
    toward_better = 1 if known.better == "higher" else -1
    pairs: dict[Decision | None, list[tuple[float, float]]] = {}
    for row in valid:
        if row.lift is None or row.shrunk_lift is None or row.margin:
            continue
        if row.lift > -1 and row.lift * toward_better > 0:
            pairs.setdefault(row.decision, []).append((row.lift, row.shrunk_lift))
    return {
        decision: Curse(len(found), *map(float, np.expm1(np.log1p(found).mean(axis=0))))
        for decision in _CURSED
        if (found := pairs.get(decision))
    }


def sensitivity(
    valid: Sequence[ResultRow], known: Overview, min_effect: float | None
) -> Sensitivity | None:
    """A test is too small if it could not detect `min_effect`, or else a typical true effect."""
    detectable = [
        abs(row.detectable_lift) for row in valid if row.detectable_lift and not row.margin
    ]
    if len(detectable) < _FEWEST_TO_CHART:
        return None
    prior = known.prior
    wanted = min_effect or (_typical_lift(prior, known) if prior else _CONVENTIONAL_LIFT)
    return Sensitivity(
        detectable=_histogram(detectable, _bins(detectable, including=wanted, floor=0)),
        wanted=wanted,
        basis="min-effect" if min_effect else "typical" if prior else "convention",
        too_small=sum(lift > wanted for lift in detectable),
    )


def _typical_lift(prior: CollectionPrior, known: Overview) -> float:
    """The root mean square of the true log ratio of two arms in the median test, as a gain."""
    gap = math.sqrt(2 * prior.sd**2 + prior.mean**2)
    return abs(math.expm1(gap if known.better == "higher" else -gap))


def _bins(values: Sequence[float], *, including: float, floor: float | None = None) -> np.ndarray:
    """Edges at round numbers, with more of them for more values."""
    low, high = np.quantile(values, (_TAIL, 1 - _TAIL), method="inverted_cdf")
    lower, upper = np.quantile(values, (0.25, 0.75))
    reach = _FENCE * (upper - lower)
    low = min(max(low, lower - reach), including) if floor is None else floor
    high = max(min(high, upper + reach), including)
    rough = (high - low) / min(48, 3 * math.sqrt(len(values))) or 0.01
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return np.arange(math.floor(low / step), math.floor(high / step) + 2) * step


def _histogram(values: Sequence[float], edges: np.ndarray) -> Histogram:
    return Histogram(
        start=round(float(edges[0]), 12),
        step=round(float(edges[1] - edges[0]), 12),
        counts=tuple(np.histogram(values, edges)[0].tolist()),
        total=len(values),
        median=float(np.median(values)),
    )
