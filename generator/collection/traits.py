"""What arms with a trait achieve against arms without it, in the same test."""

import math
from collections.abc import Sequence

from generator.analysis.shrinkage import Log, SoundTest, log_estimate
from generator.collection.prior import sound_tests
from generator.definition.design import Design
from generator.model.collection import MIN_TRAIT_TESTS, Trait
from generator.model.summaries import Member
from generator.stats.meta_analysis import random_effects


def trait_effects(
    design: Design, members: Sequence[Member], names: Sequence[str]
) -> dict[str, Trait]:
    """Pooling the arms of different tests would credit a trait with its tests' topics."""
    contrasts: dict[str, list[Log]] = {name: [] for name in names}
    for test in sound_tests(design, members if names else ()):
        for name in names:
            if contrast := _contrast(test, name):
                contrasts[name].append(contrast)
    return {name: _pooled(found, design.alpha) for name, found in contrasts.items()}


def _contrast(test: SoundTest, trait: str) -> Log | None:
    sides = [
        [arm for arm in test.model.testable if test.arms[arm].traits.get(trait) is side]
        for side in (True, False)
    ]
    if not all(sides):
        return None
    having, lacking = (log_estimate(test.model, test.arms, side) for side in sides)
    return having and lacking and (having[0] - lacking[0], having[1] + lacking[1])


def _pooled(contrasts: list[Log], alpha: float) -> Trait:
    if len(contrasts) < MIN_TRAIT_TESTS:
        return Trait(len(contrasts))
    effects, variances = zip(*contrasts, strict=True)
    pooled = random_effects(effects, variances, alpha)
    low, high = map(math.expm1, pooled.interval)
    return Trait(len(contrasts), math.expm1(pooled.mean), (low, high), pooled.spread)
