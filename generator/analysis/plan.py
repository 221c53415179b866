"""Sizes a test before it runs, with the power code that its report will use."""

import math

from msgspec.structs import replace
from scipy import special

from generator.analysis.contrasts import Contrast, MeanContrast, RateContrast
from generator.analysis.criterion import Criterion
from generator.model.plans import Assumptions, Scenario, SizePlan
from generator.model.results import Curve
from generator.problems import Problem, ProblemError
from generator.stats.means import Mean
from generator.stats.power import least_effect, least_size
from generator.stats.proportions import Binomial

_NEARBY = (0.5, 0.75, 1.0, 1.5, 2.0)  # multiples of the effect or the size asked about
_NOMINAL_SIZE = 1e9  # of the imagined test that every other size is scaled from


def plan(given: Assumptions, power: float, difference: float | None, size: int | None) -> SizePlan:
    """Solves for whichever of `difference` and `size` is missing, or else for the power."""
    test = _Sizer(given)
    if given.margin and difference is not None:
        others = (replace(given, margin=m) for times in _NEARBY if (m := times * given.margin) < 1)
        found = {each.margin or 0: _Sizer(each).sized_for(difference, power) for each in others}
        answer = found[given.margin] if size is None else test.outlook(difference, size)
        cause, remedy = "No test could clear this margin.", "Plan for a wider one."
    elif difference is not None:
        found = {times: test.sized_for(times * difference, power) for times in _NEARBY}
        answer = found[1] if size is None else test.outlook(difference, size)
        cause, remedy = "No test could detect this effect.", "Plan for a larger one."
    else:
        found = {times: test.reach_of(round(times * (size or 0)), power) for times in _NEARBY}
        answer = found[1]
        cause, remedy = "A test this small could not detect any effect.", "Give it more units."
    if answer is None:
        raise ProblemError(Problem(cause, remedy))
    return SizePlan(
        given,
        "effect" if difference is None else "size" if size is None else "power",
        answer,
        tuple(filter(None, found.values())),
    )


def power_curve(sizing: SizePlan) -> Curve:
    """The power for the planned effect against the size of all arms, up to twice the plan's."""
    test, answer = _Sizer(sizing.assumptions), sizing.answer
    sizes = [max(1, round(answer.size * step / 20)) for step in range(1, 41)]
    powers = (test.outlook(answer.difference, size).power for size in sizes)
    return Curve(tuple(map(float, sizes)), tuple(powers))


class _Sizer:
    """The smallest variant against the control, so that every variant has at least its power."""

    def __init__(self, given: Assumptions) -> None:
        self._given = given
        self._shares = [weight / sum(given.weights) for weight in given.weights]
        contrasts = [self._contrast(share) for share in self._shares[1:]]
        self._weakest = min(contrasts, key=lambda contrast: contrast.loading)
        sides = 2 if given.alternative == "two-sided" else 1
        progress = 1.0 if given.anytime_valid else None
        criterion = Criterion(given.alpha, sides, given.correction, progress=progress)
        self._critical = criterion.critical(tuple(each.loading for each in contrasts), sides)
        self._sign = 1 if given.better == "higher" else -1
        rate_room = 1 - given.base if self._sign > 0 else given.base
        self._room = rate_room if given.sd is None else math.inf

    def sized_for(self, difference: float, power: float) -> Scenario | None:
        if margin := self._given.margin:
            if self._sign * difference <= -margin * abs(self._given.base):
                return None
        elif abs(difference) > self._room:
            return None
        size = least_size(lambda total: self._power(difference, total), power, 10_000)
        if size is None:
            return None
        step = self._given.cluster_size or 1
        arms = tuple(
            math.ceil(step * max(2, math.ceil(size * share / step - 1e-9)))
            for share in self._shares
        )
        return self.outlook(difference, sum(arms), arms)

    def reach_of(self, size: int, power: float) -> Scenario | None:
        if size * min(self._shares) < 2 * (self._given.cluster_size or 1):
            return None
        guess = self._critical * self._weakest.error * math.sqrt(_NOMINAL_SIZE / size)
        effect = least_effect(lambda x: self._power(self._sign * x, size), power, guess, self._room)
        return None if effect is None else self.outlook(self._sign * effect, size)

    def outlook(self, difference: float, size: int, arms: tuple[int, ...] = ()) -> Scenario:
        base, daily = self._given.base, self._given.daily
        return Scenario(
            difference=difference,
            lift=difference / base if base > 0 else None,
            size=size,
            arm_sizes=arms or tuple(round(size * share) for share in self._shares),
            power=self._power(difference, size),
            days=math.ceil(size / daily - 1e-9) if daily else None,
            margin=self._given.margin,
        )

    def _power(self, difference: float, size: float) -> float:
        growth, critical = size / _NOMINAL_SIZE / self._given.design_effect, self._critical
        if cluster_size := self._given.cluster_size:  # the report's degrees of freedom count them
            pair = size * (self._shares[0] + min(self._shares[1:])) / cluster_size
            critical = -float(special.stdtrit(max(pair - 2, 1), float(special.ndtr(-critical))))
        if margin := self._given.margin:
            ratio = self._weakest.ratio_at(-self._sign * margin)
            return self._weakest.margin_power(ratio, difference, critical, (growth, growth))
        return self._weakest.power(difference, critical, (growth, growth))

    def _contrast(self, share: float) -> Contrast:
        base, sd = self._given.base, self._given.sd
        size, control = _NOMINAL_SIZE * share, _NOMINAL_SIZE * self._shares[0]
        if sd is None:
            return RateContrast(
                Binomial(base * size, size), Binomial(base * control, control), unit=1.0
            )
        return MeanContrast(
            Mean(base, sd**2 / size, size - 1), Mean(base, sd**2 / control, control - 1)
        )
