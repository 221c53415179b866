"""The split of units between the arms, against its plan."""

from generator.definition.design import Design
from generator.model.limits import SAMPLE_RATIO_ALPHA
from generator.model.results import Check, KeyFigure, SampleRatio
from generator.model.summaries import Arms
from generator.names import find, listed, suggest
from generator.problems import Problem, raise_any
from generator.stats.homogeneity import goodness_of_fit
from generator.text import numbers


def measure(design: Design, arms: Arms) -> SampleRatio:
    sizes = {name: arm.size for name, arm in arms.items()}
    return check_split(design, sizes, planned_shares(design, arms))


def check(design: Design, ratio: SampleRatio) -> Check:
    if ratio.passed is not False:
        return Check("sample_ratio", "passed" if ratio.passed else "skipped")
    how, plan = ("evenly", "an equal split") if ratio.assumed_equal else ("as planned", "the plan")
    gap = max(abs(ratio.observed[arm] - share) for arm, share in ratio.planned.items())
    detail = f"Sample-ratio check: {numbers.p_equals(ratio.p_value, SAMPLE_RATIO_ALPHA)}"
    remedy = "If an uneven split was planned, the author should say so under “allocation”."
    finding = f"{design.units} were not split {how} between its arms"
    figure = KeyFigure(f"Largest gap from {plan}", numbers.points.unsigned(gap), detail, "worse")
    return Check("sample_ratio", "failed", finding, remedy * ratio.assumed_equal, figure)


def check_split(design: Design, sizes: dict[str, int], planned: dict[str, float]) -> SampleRatio:
    total = sum(sizes.values())
    observed = {arm: size / total for arm, size in sizes.items()} if total else {}
    if not (planned and total):
        reason = "A platform chose the split, so there is no plan to check it against."
        reason = reason if total else "There are no units."
        missing = dict.fromkeys(("statistic", "p_value", "passed"), reason)
        return SampleRatio(None, None, None, observed=observed, unavailable=missing)
    statistic, p = goodness_of_fit(list(sizes.values()), [planned[arm] for arm in sizes])
    return SampleRatio(
        statistic,
        max(p, 1e-300),
        p >= SAMPLE_RATIO_ALPHA,
        planned=planned,
        observed=observed,
        assumed_equal=design.allocation is None,
    )


def planned_shares(design: Design, arms: Arms) -> dict[str, float]:
    """Empty where a platform chose the split."""
    if design.uncontrolled:
        return {}
    if isinstance(design.allocation, dict):
        weights = _typed_weights(design.allocation, arms)
    elif design.allocation:
        weights = _column_weights(design.allocation, arms)
    else:
        weights = dict.fromkeys(arms, 1.0)
    total = sum(weights.values())
    return {arm: weights[arm] / total for arm in arms}


def _typed_weights(allocation: dict[str, float], arms: Arms) -> dict[str, float]:
    weights: dict[str, float] = {}
    problems = []
    for name, weight in allocation.items():
        key = ("allocation", name)
        if (arm := find(name, arms)) is None:
            cause = f"`allocation` names '{name}', which is not an arm of the data."
            problems.append(Problem(cause, suggest(name, arms), key))
        elif arm in weights:
            problems.append(Problem(f"`allocation` names '{arm}' twice.", "Keep one.", key))
        else:
            weights[arm] = weight
    if not problems and (missing := [arm for arm in arms if arm not in weights]):
        cause = f"`allocation` leaves out {listed(missing)}."
        problems.append(Problem(cause, "Give every arm its planned weight.", ("allocation",)))
    raise_any(problems)
    return weights


def _column_weights(column: str, arms: Arms) -> dict[str, float]:
    weights = {name: arm.weight for name, arm in arms.items() if arm.weight and arm.weight > 0}
    if missing := [arm for arm in arms if arm not in weights]:
        cause = f"There is no column '{column}' with a positive weight for {listed(missing)}."
        remedy = "Name such a column, or write weights like `{Old: 95, New: 5}`, or `uncontrolled`."
        raise_any([Problem(cause, remedy, ("allocation",))])
    return weights
