"""The power of the deciding tests, and the effects and sizes that reach a target."""

import math
from collections.abc import Callable

from scipy import special

from generator.stats.means import Mean, welch_difference
from generator.stats.normal import beyond, t_from_z, tail
from generator.stats.proportions import Binomial, least_expected, pooled_error
from generator.stats.roots import positive_root

SMALL_CELL = 10  # with a smaller expected cell, Fisher's test must agree
_FEW_DEGREES = 20  # of freedom; with one, the approximation gives a nil effect 16% power
_ALL_SIGNAL = 1000  # standard errors; the noncentral t takes ever longer to sum beyond it
_LARGEST_SIZE = 1e18


def rate_power(
    base: float, difference: float, size: float, control_size: float, critical: float
) -> float:
    """The chance that the score test finds this difference, in its own direction.

    Fleiss, Levin and Paik (2003). Their continuity correction stands in for Fisher's
    test where counts are small.
    """
    rate = min(1.0, max(0.0, base + difference))
    arm, control = Binomial(rate * size, size), Binomial(base * control_size, control_size)
    bar = critical * pooled_error(arm, control)
    bar += _chance_of_small_cell(arm, control) * (1 / size + 1 / control_size) / 2
    error = math.sqrt(rate * (1 - rate) / size + base * (1 - base) / control_size)
    shortfall = bar - abs(rate - base)
    return tail(shortfall / error) if error else float(shortfall < 0)


def _chance_of_small_cell(arm: Binomial, control: Binomial) -> float:
    """That the counts seen will call for Fisher's test, given those that are expected."""
    cell = least_expected(arm, control)
    share = min(arm.trials, control.trials) / (arm.trials + control.trials)
    return tail((cell - SMALL_CELL) / math.sqrt(cell * share)) if cell > 0 else 1.0


def mean_power(arm: Mean, control: Mean, difference: float, critical: float) -> float:
    """The same for Welch's test, by the noncentral t or a normal approximation to it."""
    spread = welch_difference(arm, control)
    bar = t_from_z(critical, spread.dof)
    if spread.dof < _FEW_DEGREES:
        signal = abs(difference) / spread.error
        if signal > _ALL_SIGNAL and bar > 0:  # only the estimated spread is still in doubt
            return float(
                special.chdtr(spread.dof, spread.dof * min(signal / bar, _ALL_SIGNAL) ** 2)
            )
        exact = 1 - float(special.nctdtr(spread.dof, signal, bar))
        if math.isfinite(exact):  # scipy gives up far in the tail
            return exact
    shortfall = bar * (1 - 1 / (4 * spread.dof)) - abs(difference) / spread.error
    return tail(shortfall / math.sqrt(1 + bar**2 / (2 * spread.dof)))


def rate_margin_power(arm: Binomial, control: Binomial, ratio: float, critical: float) -> float:
    """The chance that the score test tells these expected counts from `ratio` times the control.

    Farrington and Manning (1990). The test's own error is taken at the likeliest rates in that
    ratio.
    """
    rate, base, total = arm.rate, control.rate, arm.trials + control.trials
    linear = ratio * (arm.trials + control.events) + control.trials + arm.events
    events = arm.events + control.events
    fitted = 2 * events / (linear + math.sqrt(max(0.0, linear**2 - 4 * ratio * total * events)))

    def error(own: float, other: float) -> float:
        variance = own * (1 - own) / arm.trials + ratio**2 * other * (1 - other) / control.trials
        return math.sqrt(max(0.0, variance))

    bar = critical * error(ratio * fitted, fitted)
    small = _chance_of_small_cell(arm, Binomial(control.events, control.trials / ratio))
    bar += small * (1 / arm.trials + ratio / control.trials) / 2
    shortfall, spread = bar - abs(rate - ratio * base), error(rate, base)
    return tail(shortfall / spread) if spread else float(shortfall < 0)


def least_effect(
    power_at: Callable[[float], float], target: float, guess: float, room: float
) -> float | None:
    """The smallest effect, up to `room`, that is found with the target power."""
    return positive_root(lambda x: power_at(x) - target, guess, room) if room > 0 else None


def least_size(power_at: Callable[[float], float], target: float, guess: float) -> int | None:
    if power_at(2) >= target:
        return 2
    size = positive_root(lambda n: power_at(n) - target, guess, _LARGEST_SIZE)
    return math.ceil(size) if size else None


def textbook_size(h: float, alpha: float, sides: int, target: float) -> int:
    """An arm's size from Cohen's h, for one comparison (Cohen 1988)."""
    return math.ceil(2 * ((beyond(alpha / sides) + beyond(1 - target)) / h) ** 2)


def textbook_power(h: float, size: float, control_size: float, alpha: float, sides: int) -> float:
    """Power from Cohen's h, which is positive in the direction of a one-sided test."""
    z, bar = h / math.sqrt(1 / size + 1 / control_size), beyond(alpha / sides)
    return tail(bar - z) + (tail(bar + z) if sides == 2 else 0.0)
