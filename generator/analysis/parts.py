"""One metric's effects in many parts of the data, such as segments or looks, computed together."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from generator.analysis.contrasts import has_enough_events
from generator.analysis.inference import Inference
from generator.analysis.two_sample import TwoSampleTest
from generator.model.results import Effect
from generator.stats.arrays import Array

_FEW = 12  # contrasts, which take less time one by one


class Parts:
    """Gives what each inference would give alone, from arrays of all their contrasts."""

    def __init__(self, inferences: Sequence[Inference]) -> None:
        """All have the same arms."""
        self._inferences = inferences
        self._tests: list[tuple[list[int], TwoSampleTest[Array]]] = []  # with their parts' places
        # A rate is adjusted, and so analysed as a mean, only in the parts that have enough events.
        for kind in dict.fromkeys(type(own.model) for own in inferences if own.tested):
            places = [
                n for n, own in enumerate(inferences) if own.tested and type(own.model) is kind
            ]
            alike = [inferences[place] for place in places]
            models, arms = [own.model for own in alike], [own.tested for own in alike]
            test = kind.stacked_test(models, arms, alike[0].control)
            self._tests.append((places, test))
            scores, loadings = iter((alike[0].sign * test.z).tolist()), iter(test.loading.tolist())
            for own in alike:  # so that none has to build its own contrasts
                own.scores = dict(zip(own.tested, scores, strict=False))
                own.loadings = tuple(islice(loadings, len(own.tested)))

    def effects(self) -> list[dict[str, Effect]]:
        """For each part, by arm."""
        found: list[dict[str, Effect]] = [{} for _ in self._inferences]
        for places, test in self._tests:
            if len(test.z) <= _FEW:
                continue
            alike = [self._inferences[place] for place in places]
            criticals = [own.critical(own.criterion.sides) for own in alike]
            intervals = test.intervals(np.repeat(criticals, [len(own.tested) for own in alike]))
            figures = (
                iter(test.difference.tolist()),
                iter(test.relative_difference.tolist()),
                *(zip(low.tolist(), high.tolist(), strict=True) for low, high in intervals),
            )
            for place, own in zip(places, alike, strict=True):
                effects = map(own.effect_of, own.tested, *figures)
                found[place] = dict(zip(own.tested, effects, strict=True))
        return [
            {arm: tested.get(arm) or own.effect(arm) for arm in own.treatments}
            for own, tested in zip(self._inferences, found, strict=True)
        ]

    def normal_effects(self) -> Array:
        """By scale (log ratio, then difference), field of `NormalEffect`, part and treatment.

        NaN where an arm was not tested, or where it or the control has too few events.
        """
        inferences = self._inferences
        column = {arm: n for own in inferences[:1] for n, arm in enumerate(own.treatments)}
        found = np.full((2, 3, len(inferences), len(column)), np.nan)
        for places, test in self._tests:
            rows = np.repeat(places, [len(inferences[place].tested) for place in places])
            columns = [column[arm] for place in places for arm in inferences[place].tested]
            found[:, :, rows, columns] = test.log_ratio(), test.plain_difference()
        for row, own in enumerate(inferences):
            if few := [a for a, tally in own.model.counts.items() if not has_enough_events(tally)]:
                unusable = slice(None) if own.control in few else [column[arm] for arm in few]
                found[:, :, row, unusable] = np.nan
        return found
