"""From the options of a plan, in a definition or on the command line, to a question of size."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from generator.definition.life import PlanSpec
from generator.definition.schema import STANDARD, Experiment
from generator.model.plans import Assumptions
from generator.names import find, fold
from generator.problems import Problem, ProblemError


class Question(NamedTuple):
    assumptions: Assumptions
    power: float
    difference: float | None
    size: int | None


def question(spec: PlanSpec) -> Question:
    given, size = _assumptions(spec), _size(spec)
    difference = _assumed_difference(spec, given) if spec.margin else _difference(spec, given)
    if difference is None and size is None:
        remedy = "Give an effect (`lift` or `difference`) or a size (`size`, `days`)."
        raise _refusal("The plan has nothing to solve for.", remedy)
    return Question(given, spec.power, difference, size)


def question_of(experiment: Experiment, arms: Sequence[str]) -> Question:
    """The question that `plan` asks of a test with these arms, the control first."""
    assert experiment.plan
    spec, name, metric = experiment.plan, experiment.primary, experiment.primary_metric
    if (spec.mean if metric.kind.is_rate else spec.rate) is not None:
        remedy = "Give `rate`." if metric.kind.is_rate else "Give `mean` and `sd`."
        raise _refusal(f"The first metric, '{name}', is a {metric.type}.", remedy)
    if (spec.lift or spec.difference or 0) < 0 and metric.better == "higher" and not metric.margin:
        remedy = "Add `better: lower` to the metric, or plan for a rise."
        raise _refusal(f"The plan is for a fall, but more '{name}' counts as better.", remedy)
    cluster = experiment.data and experiment.data.cluster_column
    if experiment.status == "planned" and cluster and not spec.icc:
        cause = f"Each '{cluster}' is assigned whole, which takes more units than this plan gives."
        raise _refusal(cause, _CLUSTERS)
    weights = planned_weights(experiment, arms)
    own = {key: getattr(experiment, key) for key in STANDARD}
    own |= {"better": metric.better, "arms": len(arms), "allocation": weights or spec.allocation}
    own["margin"] = metric.margin
    for key, value in own.items():
        if (given := getattr(spec, key)) and _comparable(given) != _comparable(value):
            remedy = f"Remove it from `plan`, and {_HOMES.get(key, 'set it at the top level')}."
            raise _refusal(f"`{key}` in the plan disagrees with the definition.", remedy, key)
    if experiment.planned_size:
        own |= {"size": experiment.planned_size, "days": None}
    if not (spec.size or spec.days) and spec.lift is None and spec.difference is None:
        own["lift"] = metric.min_effect
    if experiment.baseline == "lowest":
        own["alternative"] = "two-sided"
    return question(spec.model_copy(update=own))


_CLUSTERS = "Give both `cluster_size`, the units in each, and `icc`, the correlation between them."
_HOMES = {
    "better": "set it on the first metric",
    "margin": "set it on the first metric",
    "arms": "name the arms under `variants`",
    "allocation": "write `allocation: {Old: 95, New: 5}` at the top level",
}


def named_arms(experiment: Experiment) -> list[str]:
    """The arms that the definition names anywhere, the control first."""
    split = [arm for weights in experiment.typed_allocations for arm in weights if weights[arm]]
    files = experiment.data.arms if experiment.data else {}
    names: dict[str, str] = {}
    for name in (*experiment.variants, *split, *files):
        names.setdefault(fold(name), name)
    if experiment.control and (len(names) < 2 or experiment.data):
        names.setdefault(fold(experiment.control), experiment.control)
    control = None if experiment.baseline else find(experiment.control_name, names.values())
    return sorted(names.values(), key=lambda name: name != control)


def planned_weights(experiment: Experiment, arms: Sequence[str]) -> tuple[float, ...]:
    """Of the last phase in which every arm runs. Empty where a column or a platform decides."""
    full = [
        each for each in experiment.typed_allocations if sum(map(bool, each.values())) >= len(arms)
    ]
    split = (full[-1] if full else experiment.allocation) or dict.fromkeys(arms, 1.0)
    if isinstance(split, str):
        return ()
    weights = {fold(name): weight for name, weight in split.items()}
    if lacking := next((arm for arm in arms if not weights.get(fold(arm))), None):
        cause, remedy = f"`allocation` leaves out '{lacking}'.", "Give every arm its weight."
        raise ProblemError(Problem(cause, remedy, ("allocation",)))
    return tuple(weights[fold(arm)] for arm in arms)


def _comparable(value: object) -> object:
    if isinstance(value, tuple):
        return [round(weight / sum(value), 9) for weight in value]
    return value


def _refusal(cause: str, remedy: str, *key: str) -> ProblemError:
    return ProblemError(Problem(cause, remedy, ("plan", *key)))


def _only_one(spec: PlanSpec, first: str, second: str) -> float | None:
    given = [value for key in (first, second) if (value := getattr(spec, key)) is not None]
    if len(given) > 1:
        remedy = f"Give `{first}` or `{second}`, not both."
        raise _refusal("The plan says one thing twice.", remedy, second)
    return given[0] if given else None


def _assumptions(spec: PlanSpec) -> Assumptions:
    base = _only_one(spec, "rate", "mean")
    if base is None or (spec.mean is None) != (spec.sd is None):
        remedy = "Give `rate`, or both `mean` and `sd`."
        raise _refusal("The plan does not describe the control.", remedy)
    if (spec.cluster_size is None) != (spec.icc is None):
        raise _refusal("The plan describes its clusters in part.", _CLUSTERS)
    weights = spec.allocation or (1.0,) * (spec.arms or 2)
    if spec.arms not in (None, len(weights)):
        cause = f"`allocation` has {len(weights)} weights, but `arms` disagrees."
        raise _refusal(cause, "Give a weight for each arm.", "allocation")
    falls = (_only_one(spec, "lift", "difference") or 0) < 0 and not spec.margin
    if falls and spec.better == "higher":
        raise _refusal("The effect is a fall, but `better` says higher.", "Leave one out.")
    return Assumptions(
        base=base,
        sd=spec.sd,
        weights=weights,
        better="lower" if falls else spec.better or "higher",
        alpha=spec.alpha or 0.05,
        alternative=spec.alternative or "two-sided",
        correction=spec.correction or "dunnett",
        anytime_valid=spec.running,
        daily=spec.daily,
        margin=spec.margin,
        cluster_size=spec.cluster_size,
        icc=spec.icc,
        correlation=spec.correlation,
    )


def _size(spec: PlanSpec) -> int | None:
    size = _only_one(spec, "size", "days")
    if size is None or spec.days is None:
        return None if size is None else math.ceil(size)
    if spec.daily is None:
        raise _refusal("`days` needs `daily`.", "Give the units that enter each day.", "days")
    return math.ceil(spec.days * spec.daily)


def _assumed_difference(spec: PlanSpec, given: Assumptions) -> float:
    """The true change that a non-inferiority test is sized for: none, unless the plan gives one."""
    if given.base <= 0:
        raise _refusal("A margin needs a mean above zero.", "It is a share of the mean.", "margin")
    change = spec.difference or (spec.lift or 0.0) * given.base
    limit = (spec.margin or 0) * given.base * (-1 if given.better == "higher" else 1)
    if change / limit >= 1 - 1e-9:
        cause = (
            "The change that the plan expects is not within the margin, so no test can clear it."
        )
        raise _refusal(cause, "Expect less harm, or widen the `margin`.")
    if given.sd is None and not all(0 < given.base + each < 1 for each in (change, limit)):
        cause = "Neither the margin nor the effect may take a rate outside 0 to 100%."
        raise _refusal(cause, "Check their sizes.")
    return change


def _difference(spec: PlanSpec, given: Assumptions) -> float | None:
    effect = _only_one(spec, "lift", "difference")
    if effect is None:
        return None
    if spec.lift is not None and given.base <= 0:
        raise _refusal("A lift needs a mean above zero.", "Use `difference`.", "lift")
    change = abs(effect) * (1 if spec.lift is None else given.base)
    change *= 1 if given.better == "higher" else -1
    if not change or (given.sd is None and not 0 <= given.base + change <= 1):
        cause = "The effect must not be zero, nor take a rate outside 0 to 100%."
        raise _refusal(cause, "Check its size.")
    return change
