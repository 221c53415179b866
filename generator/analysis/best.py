"""Which arms may be the best of all. No arm is special here, so a baseline changes nothing."""

from dataclasses import replace

from generator.analysis.criterion import Criterion
from generator.analysis.models import MetricModel, RateModel

_SMALL_ARM = 0.2  # of the largest
_MOST_PULL = 0.2  # of the common rate. The flat prior pulls so far with five events expected.


def contenders(model: MetricModel, sign: int, criterion: Criterion) -> tuple[str, ...]:
    """The arms that no other arm clearly beats, the best estimate first.

    Multiple comparisons with the best (Edwards and Hsu 1983): each arm in turn is the control of
    Dunnett's two-sided test. The truly best arm is left out at most alpha of the time.
    """
    criterion = replace(criterion, correction="dunnett", all_pairs=False)
    ranked = sorted(model.testable, key=lambda arm: (-sign * model.estimates[arm], arm))
    least = criterion.single_critical(criterion.alpha, 2)

    def is_beaten(arm: str) -> bool:
        contrasts = [model.contrast(other, arm) for other in ranked if other != arm]
        ahead = [each for each in contrasts if sign * each.z > least]
        if not ahead:  # which spares most arms the quadrature
            return False
        bar = criterion.critical(tuple(each.loading for each in contrasts), 2)
        return any(sign * each.z > bar and not each.guard(bar) for each in ahead)

    return tuple(arm for arm in ranked if not is_beaten(arm))


def prior_led(model: MetricModel, criterion: Criterion) -> tuple[str, ...]:
    """The arms that are small beside the others, and that the prior alone would set apart.

    Under a flat prior, 0 events in 13 suggest a rate of 7%, far above any arm that is known to be
    near 1%. An arm whose own events clearly differ from the largest arm's is not led by the prior.
    """
    if not isinstance(model, RateModel) or len(arms := model.testable) < 2:
        return ()
    counts, (a, b) = model.counts, model.prior
    largest = max(arms, key=lambda arm: (counts[arm].trials, arm))
    small = [arm for arm in arms if counts[arm].trials < _SMALL_ARM * counts[largest].trials]
    if not small:
        return ()
    rate = sum(counts[arm].events for arm in arms) / sum(counts[arm].trials for arm in arms)
    bar = criterion.single_critical(criterion.alpha / (len(arms) - 1), 2)

    def is_led(arm: str) -> bool:
        pull = abs(a - (a + b) * rate) / (a + b + counts[arm].trials)
        contrast = model.contrast(arm, largest)
        differs = abs(contrast.z) > bar and not contrast.guard(bar)
        return pull > _MOST_PULL * min(rate, 1 - rate) and not differs

    return tuple(filter(is_led, small))
