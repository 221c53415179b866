"""The spread and skew of one unit's value, as it stands or after a linear adjustment."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from generator.model.frozen import Frozen
from generator.model.summaries import Sample, WeightedEstimate

_ROUNDING = 1e-12  # a variance this small beside the terms it came from is really zero
_DUST = 1e-14  # as is a standard deviation this small beside its mean


class Moments(Frozen, frozen=True):
    size: int
    mean: float
    variance: float | None  # of one unit
    third: float | None  # central
    dof: float | None = None  # where it is not the size less one
    paired: bool = False


def plain_moments(sample: Sample) -> Moments:
    mean = sample.total / sample.size
    if sample.variance is not None and sample.variance <= (_DUST * mean) ** 2:
        return Moments(sample.size, mean, 0.0, 0.0)
    return Moments(sample.size, mean, sample.variance, sample.third)


def weighted_moments(own: WeightedEstimate) -> Moments:
    """As if from the plain sample that would be as precise."""
    size = max(2, round(own.size))
    third = None if own.third is None else own.third * size**2
    return Moments(size, own.value, own.variance * size, third, own.dof, own.paired)


def as_yes_or_no(sample: Sample) -> Sample:
    """A rate's sample with the moments of its zeros and ones filled in."""
    rate = sample.total / sample.size
    spread = rate * (1 - rate)
    variance = spread * sample.size / (sample.size - 1)
    return replace(sample, variance=variance, third=spread * (1 - 2 * rate))


def shifted(sample: Sample, amount: float) -> Sample:
    """The sample with `amount` added to each unit's value."""
    moved = replace(sample, total=sample.total + amount * sample.size)
    clusters, sizes = sample.clusters, sample.clusters and sample.clusters.paired
    if clusters is None or not (sizes and sizes.total):
        return moved
    total = clusters.total + amount * sample.size
    amount *= sample.size / sizes.total  # a ratio's clusters get it in step with their denominators
    variance, third = residual_moments(clusters, -amount)
    if sizes.variance is None or sizes.covariance is None:
        return replace(moved, clusters=replace(clusters, total=total))
    xxx, xxy, xyy = sizes.xxx or 0.0, sizes.xxy or 0.0, sizes.xyy or 0.0
    sizes = replace(
        sizes,
        covariance=sizes.covariance + amount * sizes.variance,
        xxy=xxy + amount * xxx,
        xyy=xyy + 2 * amount * xxy + amount**2 * xxx,
    )
    return replace(moved, clusters=Sample(clusters.size, total, variance, third, paired=sizes))


def inflated(own: Moments, inflation: float) -> Moments:
    """Moments of residuals, allowing for the slopes that were fitted to the same units.

    About half of the inflation, as a power, is for the degrees of freedom that they took.
    """
    dof = max(1.0, (own.dof or own.size - 1) / math.sqrt(inflation))
    variance = own.variance and own.variance * inflation
    return replace(own, variance=variance, third=own.third and own.third * inflation**1.5, dof=dof)


def ratio_moments(sample: Sample) -> Moments | None:
    """The delta method: a ratio of means varies as y - ratio * x does, over the mean of x.

    Deng, Knoblich and Lu (2018). None where the denominator is zero.
    """
    if not (sample.paired and sample.paired.total):
        return None
    ratio, scale = sample.total / sample.paired.total, sample.paired.total / sample.size
    variance, third = residual_moments(sample, ratio)
    squares = (sample.size - 1) * (sample.paired.variance or 0.0) + sample.size * scale**2
    effective = sample.paired.total**2 / squares
    # Where few units have any denominator, such as an order, only those few are evidence (Kish).
    size = max(1, round(effective)) if effective < sample.size / 2 else sample.size
    if size == 1 or variance is None:
        return Moments(size, ratio, None, None)
    scale *= sample.size / size
    variance *= (sample.size - 1) / (size - 1) / scale**2
    return Moments(size, ratio, variance, third and third * sample.size / size / scale**3)


def cuped_moments(samples: Sequence[Sample]) -> tuple[list[Moments], float] | None:
    """CUPED (Deng, Xu, Kohavi and Walker 2013), with one slope fitted to all the arms together.

    Also gives the variance that centring on the covariate's overall mean adds to every arm alike.
    None where the covariate is missing or constant.
    """
    pairs = [(sample, sample.paired) for sample in samples if sample.paired]
    if len(pairs) < len(samples) or not pairs:
        return None
    size = sum(y.size for y, _ in pairs)
    mean_y, mean_x = sum(y.total for y, _ in pairs) / size, sum(x.total for _, x in pairs) / size
    offsets = [x.total / y.size - mean_x for y, x in pairs]
    within = sum((y.size - 1) * (x.variance or 0.0) for y, x in pairs)
    if within <= 0:
        return None
    squares, products = within, sum((y.size - 1) * (x.covariance or 0.0) for y, x in pairs)
    for y, offset in zip(samples, offsets, strict=True):
        squares += y.size * offset**2
        products += y.size * offset * (y.total / y.size - mean_y)
    slope = products / squares
    adjusted = [
        Moments(y.size, y.total / y.size - slope * offset, *residual_moments(y, slope))
        for y, offset in zip(samples, offsets, strict=True)
    ]
    return adjusted, slope**2 * squares / (size - 1) / size


def residual_moments(y: Sample, slope: float) -> tuple[float | None, float | None]:
    """The variance and third moment of y - slope * x."""
    x = y.paired
    if x is None or y.variance is None or x.variance is None or x.covariance is None:
        return None, None
    gross = y.variance + slope**2 * x.variance
    variance = gross - 2 * slope * x.covariance
    if variance <= _ROUNDING * gross:
        return 0.0, 0.0
    if y.third is None or x.xyy is None or x.xxy is None or x.xxx is None:
        return variance, None
    return variance, y.third - 3 * slope * x.xyy + 3 * slope**2 * x.xxy - slope**3 * x.xxx


def pooled_shape(groups: Sequence[Moments]) -> tuple[float, float | None]:
    """One unit's variance and skewness within arms, over all of them. Skewness may be unknown."""
    size = sum(group.size for group in groups)
    squares = sum((group.size - 1) * (group.variance or 0.0) for group in groups)
    if not squares:
        return 0.0, 0.0
    variance = squares / (size - len(groups))
    if any(group.third is None for group in groups):
        return variance, None
    third = sum(group.size * (group.third or 0.0) for group in groups) / size
    return variance, third / (squares / size) / math.sqrt(squares / size)


def least_skewness(groups: Sequence[Moments], variance: float) -> float:
    """The least that values can have if none is negative, as their positive means suggest."""
    if min(group.mean for group in groups) < 0:
        return 0.0
    size = sum(group.size for group in groups)
    mean = sum(group.size * group.mean for group in groups) / size
    sd = math.sqrt(variance)
    # No sample is more skewed than the root of its size.
    return max(0.0, min(sd / mean - mean / sd, math.sqrt(size))) if mean else 0.0
