"""What the deciding test could have seen, and how large a test would see it."""

import math
from dataclasses import replace

import numpy as np
from msgspec import structs

from generator.analysis.inference import NO_LIFT, Inference
from generator.analysis.trial import Trial, settled_size
from generator.analysis.unavailable import explained
from generator.model.results import Curve, MetricResult, Power
from generator.stats import power
from generator.stats.normal import beyond
from generator.stats.proportions import cohens_h

TARGET_POWER = 0.8
_CURVE_POINTS = 40
_WIDEST_MARGIN = 0.99
_NO_REACH = "No possible effect would be found reliably at this size."


class PowerAnalysis:
    """The power of one arm's test against the control, as its effect or the test's size varies."""

    def __init__(self, trial: Trial, inference: Inference, arm: str) -> None:
        self._inference, self._contrast, self._size = (
            inference,
            inference.contrasts[arm],
            settled_size(trial.design, trial.arms),
        )
        self._trial, self._arm = trial, arm
        wanted, base = inference.metric.min_effect, self._contrast.base
        self._from_min_effect = bool(wanted and base)
        self._planned = inference.sign * (wanted or 0) * abs(base) or self._contrast.difference
        self._sides = inference.sides_for(inference.sign * self._planned)
        self._margin = inference.metric.margin
        if self._margin:  # the aim is to show that a level arm is within it
            self._planned, self._sides = 0.0, inference.criterion.sides
        self._critical = inference.critical(self._sides)
        self._needed = None
        if self._planned or (self._margin and base):
            self._needed = power.least_size(self._at_size, TARGET_POWER, self._size)

    def summary(self) -> Power:
        if self._margin:
            return self._margin_summary()
        contrast, planned = self._contrast, self._planned
        detectable, has_lift = self._detectable(), contrast.lift is not None
        textbook_size, textbook_power = self._textbook()
        figures = Power(
            target=TARGET_POWER,
            size=self._size,
            detectable_difference=detectable,
            detectable_lift=detectable / contrast.base if detectable and has_lift else None,
            basis="min-effect" if self._from_min_effect else "observed",
            planned_difference=planned or None,
            planned_lift=planned / contrast.base if planned and has_lift else None,
            power=self._at_size(self._size) if planned else None,
            needed_size=self._needed,
            follow_up_size=follow_up_size(self._trial, self._inference, self._arm, planned)
            if planned
            else None,
            textbook_size=textbook_size,
            textbook_power=textbook_power,
        )
        no_effect = "No size would do." if planned else "There is no difference to plan for."
        reasons = {
            "detectable_difference": _NO_REACH,
            "detectable_lift": _NO_REACH if has_lift else NO_LIFT,
            "planned_lift": no_effect if has_lift else NO_LIFT,
        } | dict.fromkeys(("planned_difference", "power", "needed_size"), no_effect)
        return explained(figures, reasons)

    def _margin_summary(self) -> Power:
        contrast, detectable = self._contrast, self._detectable()
        has_lift = contrast.lift is not None
        tightest = power.least_effect(
            lambda margin: self._clears(margin, self._critical, 1.0),
            TARGET_POWER,
            guess=self._margin or 0,
            room=_WIDEST_MARGIN if contrast.base else 0,
        )
        figures = Power(
            target=TARGET_POWER,
            size=self._size,
            detectable_difference=detectable,
            detectable_lift=detectable / contrast.base if detectable and has_lift else None,
            basis="margin",
            planned_difference=0.0,
            planned_lift=0.0,
            power=self._at_size(self._size) if contrast.base else None,
            needed_size=self._needed,
            tightest_margin=tightest,
        )
        reasons = dict.fromkeys(("power", "needed_size"), NO_LIFT)
        reasons |= {"detectable_difference": _NO_REACH}
        return explained(figures, reasons | {"detectable_lift": _NO_REACH if has_lift else NO_LIFT})

    def _clears(self, margin: float, critical: float, growth: float) -> float:
        ratio = self._contrast.ratio_at(-self._inference.sign * margin)
        return self._contrast.margin_power(ratio, 0.0, critical, (growth, growth))

    def curve(self) -> Curve | None:
        """Power against the size of all arms together, through the actual and the needed size."""
        if self._needed is None:
            return None
        end = max(1.6 * self._needed, 1.15 * self._size)
        # The climb is drawn in full even where the test was far larger than it needed to be.
        climb = min(end, 3.0 * self._needed) * np.linspace(0.1, 1, _CURVE_POINTS - 3) ** 2
        sizes = sorted({*climb.tolist(), float(self._size), float(self._needed), end})
        return Curve(tuple(sizes), tuple(map(self._at_size, sizes)))

    def _at_size(self, size: float) -> float:
        growth, criterion, critical = size / self._size, self._inference.criterion, self._critical
        if criterion.progress is not None:
            later = replace(criterion, progress=criterion.progress * growth)
            critical = later.critical(self._inference.loadings, self._sides)
        if self._margin:
            return self._clears(self._margin, critical, growth)
        return self._contrast.power(self._planned, critical, (growth, growth))

    def _detectable(self) -> float | None:
        inference, contrast = self._inference, self._contrast
        critical, (low, high) = (
            inference.critical(inference.criterion.sides),
            inference.model.limits,
        )
        size = power.least_effect(
            lambda effect: contrast.power(inference.sign * effect, critical),
            TARGET_POWER,
            guess=(critical + 1) * contrast.error or 1 / self._size,
            room=high - contrast.base if inference.sign > 0 else contrast.base - low,
        )
        return size and inference.sign * size

    def _textbook(self) -> tuple[int | None, float | None]:
        inference, counts = self._inference, self._contrast.counts
        if not inference.metric.kind.is_rate or counts is None:
            return None, None
        arm, control = counts
        h, criterion = inference.sign * cohens_h(arm.rate, control.rate), inference.criterion
        if math.isclose(h, 0, abs_tol=1e-12):
            return None, None
        return (
            power.textbook_size(h, criterion.alpha, criterion.sides, TARGET_POWER),
            power.textbook_power(h, arm.trials, control.trials, criterion.alpha, criterion.sides),
        )


def follow_up_size(trial: Trial, inference: Inference, arm: str, difference: float) -> int | None:
    """An arm's size in a new, even test of this arm against the control alone."""
    critical = beyond(inference.criterion.alpha / inference.sides_for(inference.sign * difference))
    own, control = (
        settled_size(trial.design, {each: trial.arms[each]}) for each in (arm, inference.control)
    )

    def power_at(size: float) -> float:
        return inference.contrasts[arm].power(difference, critical, (size / own, size / control))

    return power.least_size(power_at, TARGET_POWER, own)


def with_expected_follow_up(trial: Trial, metric: MetricResult) -> MetricResult:
    """Also sizes the follow-up on the lift that past tests lead one to expect, if it is a gain."""
    inference, arm = trial.primary, metric.leader
    lift = metric.comparisons[arm].shrunk_lift if arm else None
    if metric.margin:
        return metric
    if arm is None or metric.power is None or lift is None or inference.sign * lift <= 0:
        return metric
    size = follow_up_size(trial, inference, arm, lift * inference.contrasts[arm].base)
    return structs.replace(
        metric, power=structs.replace(metric.power, expected_follow_up_size=size)
    )
