"""The summary of some units, from those of a larger group and of the rest of it."""

from generator.model.summaries import Paired, Sample
from generator.stats.power_sums import Exponents, moved

PowerSums = dict[Exponents, float]  # of deviations from one point. One not known is absent.

_ROUNDING = 1e-12  # of the sum that a difference came from
_FORMS = ("days", "clusters", "adjusted")


def without(whole: Sample, part: Sample | None) -> Sample | None:
    """The units of `whole` that are not in `part`; None if there are none.

    The pooling formulas of Chan, Golub and LeVeque (1979), run backwards. Sums are taken about
    the whole's mean, so a large mean costs no precision.
    """
    if part is None or not part.size:
        return whole
    if (size := whole.size - part.size) <= 0:
        return None
    total = whole.total - part.total
    x_total = whole.paired.total - part.paired.total if whole.paired and part.paired else None
    (y, x), (part_y, part_x) = _means(whole), _means(part)
    own, other = _central_sums(whole), _moved(_central_sums(part), part_y - y, part_x - x)
    rest = {power: own[power] - other[power] for power in own if power in other}
    rest = _moved(rest, y - total / size, x - (x_total or 0.0) / size)

    def moment(power: Exponents) -> float | None:
        if size < 2 or power not in rest:
            return None
        is_dust = 2 in power and sum(power) == 2 and rest[power] <= _ROUNDING * own[power]
        return 0.0 if is_dust else rest[power] / (size - 1 if sum(power) == 2 else size)

    paired = None
    if x_total is not None:
        paired = Paired(x_total, *map(moment, ((0, 2), (1, 1), (0, 3), (1, 2), (2, 1))))
    days, clusters, adjusted = (
        getattr(whole, form) and without(getattr(whole, form), getattr(part, form))
        for form in _FORMS
    )
    nonzero = None if whole.nonzero is None else whole.nonzero - (part.nonzero or 0)
    return Sample(
        size, total, moment((2, 0)), moment((3, 0)), nonzero, paired,
        days=days, clusters=clusters, adjusted=adjusted, inflation=whole.inflation,
    )  # fmt: skip


def _means(sample: Sample) -> tuple[float, float]:
    return sample.total / sample.size, sample.paired.total / sample.size if sample.paired else 0.0


def _central_sums(sample: Sample) -> PowerSums:
    x, size = sample.paired or Paired(0.0), sample.size
    moments = {(2, 0): sample.variance, (0, 2): x.variance, (1, 1): x.covariance}
    moments |= {(3, 0): sample.third, (0, 3): x.xxx, (1, 2): x.xxy, (2, 1): x.xyy}
    sums = {
        power: (value or 0.0) * (size - 1 if sum(power) == 2 else size)
        for power, value in moments.items()
        if value is not None or size == 1
    }
    return {(0, 0): size, (1, 0): 0.0, (0, 1): 0.0} | sums


def _moved(sums: PowerSums, dy: float, dx: float) -> PowerSums:
    """After `dy` is added to each y and `dx` to each x."""
    return moved(moved(sums, 0, 1.0, dy), 1, 1.0, dx)
