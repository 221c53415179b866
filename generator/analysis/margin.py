"""Non-inferiority: the evidence that an arm's relative harm is within the metric's `margin`."""

from dataclasses import replace

from generator.analysis.inference import Inference
from generator.model.results import NonInferiority
from generator.stats.normal import tail
from generator.stats.posteriors import Posterior
from generator.stats.roots import positive_root

_LARGEST_Z = 8.0  # its p-value is far under any that is printed


def non_inferiority(
    inference: Inference, arm: str, difference: Posterior | None, lift: Posterior | None
) -> NonInferiority | None:
    """`difference` and `lift` are the posteriors of the arm's effect, where it has them."""
    state, margin = inference.margin(arm), inference.metric.margin
    if state is None or margin is None:
        return None
    if difference is None:
        return NonInferiority(state)
    criterion = inference.criterion
    if criterion.correction == "holm":  # the intervals decide, and they are Bonferroni's
        criterion = replace(criterion, correction="bonferroni")
    z, tested = _score(inference, arm, margin), len(inference.contrasts)
    limit = -inference.sign * margin * (1 if lift else abs(inference.contrasts[arm].base))
    return NonInferiority(
        state,
        p_value=criterion.p_value(z, criterion.sides),
        p_adjusted=criterion.adjusted([z] * tested, inference.loadings, criterion.sides)[0],
        probability=tail(inference.sign * (lift or difference).score_of(limit)),
        withheld=state == "unresolved" and z > inference.critical(criterion.sides),
    )


def _score(inference: Inference, arm: str, margin: float) -> float:
    """The critical value at which the interval just reaches the margin, so the two always agree.

    For a rate that is Farrington and Manning's (1990) score, and otherwise Sasabuchi's (1988) t.
    It is zero where the estimate itself is beyond the margin.
    """

    def overshoot(critical: float) -> float:
        return -inference.gains_over(arm, -margin, critical)[0]

    if overshoot(1e-3) >= 0:
        return 0.0
    return positive_root(overshoot, 2.0, _LARGEST_Z) or _LARGEST_Z
