"""The planned split of units between the arms, which may differ by phase or stratum."""

from collections import Counter, defaultdict
from typing import NamedTuple

from generator.definition.design import Design
from generator.model.checks import SampleRatio
from generator.model.limits import CHECK_ALPHA
from generator.model.summaries import Arm, Arms, stratum_parts
from generator.names import find, listed, suggest
from generator.problems import Key, Problem, raise_any
from generator.stats.homogeneity import goodness_of_fit
from generator.stats.normal import reportable

Shares = dict[str, float]  # by arm


class PlannedSplit(NamedTuple):
    """Strata that follow one plan, and what they were in fact assigned."""

    period: str  # the first date of the phase, if there are phases
    strata: frozenset[str]
    shares: Shares  # empty where a platform chose the split
    assigned: dict[str, int]  # units, or clusters where those were randomised


def assigned(arm: Arm) -> int:
    return arm.size if arm.clusters is None else arm.clusters


def planned_splits(design: Design, arms: Arms) -> list[PlannedSplit]:
    strata: dict[str, Arms] = defaultdict(dict)
    for name, arm in arms.items():
        for key, own in (arm.strata or {"": arm}).items():
            strata[key][name] = own
    typed = _typed_weights(design, arms)
    same_plan: dict[object, list[tuple[str, Shares]]] = defaultdict(list)
    for key, own_arms in strata.items():
        period = stratum_parts(key)[0]
        if design.uncontrolled:
            weights = {}
        elif isinstance(design.allocation, str):
            weights = _column_weights(design.allocation, own_arms)
        else:
            weights = typed.get(period) or typed[""]
        whole = sum(weights.values()) or 1
        shares = {arm: weights.get(arm, 0) / whole for arm in arms if weights}
        plan = tuple(round(share, 9) for share in shares.values()) or key
        same_plan[period, plan].append((key, shares))
    splits = []
    for (first, shares), *others in same_plan.values():
        keys = frozenset((first, *(key for key, _ in others)))
        counts: Counter[str] = Counter()
        for key in keys:
            counts.update({arm: assigned(own) for arm, own in strata[key].items()})
        splits.append(
            PlannedSplit(stratum_parts(first)[0], keys, shares, {arm: counts[arm] for arm in arms})
        )
    return sorted(splits, key=lambda split: min(split.strata))


def _typed_weights(design: Design, arms: Arms) -> dict[str, Shares]:
    """By the first date of each phase, and under "" for the test as a whole."""
    whole = dict.fromkeys(arms, 1.0)
    if isinstance(design.allocation, dict):
        whole = _by_arm(design.allocation, arms, ("allocation",))
    phases = {
        str(phase.period): whole
        if phase.allocation is None
        else _by_arm(phase.allocation, arms, ("phases", number, "allocation"))
        for number, phase in enumerate(design.phases)
    }
    # A phase may leave an arm out, as when one joins late.
    if missing := [a for a in arms if all(a not in each for each in phases.values() or [whole])]:
        cause = f"`allocation` leaves out {listed(missing)}."
        key = ("phases",) if phases else ("allocation",)
        raise_any([Problem(cause, "Give every arm its planned weight.", key)])
    return phases | {"": whole}


def _by_arm(allocation: dict[str, float], arms: Arms, key: Key) -> Shares:
    weights: Shares = {}
    problems = []
    for name, weight in allocation.items():
        if (arm := find(name, arms)) in weights:
            problems.append(
                Problem(f"`allocation` names '{arm}' twice.", "Keep one.", (*key, name))
            )
        elif arm is not None:
            weights[arm] = weight
        elif weight:  # an arm with no weight and no units is no arm
            cause = f"`allocation` names '{name}', which is not an arm of the data."
            problems.append(Problem(cause, suggest(name, arms), (*key, name)))
    raise_any(problems)
    return weights


def _column_weights(column: str, arms: Arms) -> Shares:
    weights = {name: arm.weight for name, arm in arms.items() if arm.weight is not None}
    if missing := [name for name, arm in arms.items() if arm.size and name not in weights]:
        cause = f"There is no column '{column}' with a weight for {listed(missing)}."
        remedy = "Name such a column, or write weights like `{Old: 95, New: 5}`, or `uncontrolled`."
        raise_any([Problem(cause, remedy, ("allocation",))])
    return weights


def compare_split(sizes: dict[str, int], planned: Shares, assumed_equal: bool) -> SampleRatio:
    total = sum(sizes.values())
    observed = {arm: size / total for arm, size in sizes.items()} if total else {}
    if not (planned and total):
        reason = "There is no single planned split to check it against."
        reason = reason if total else "There are no units."
        missing = dict.fromkeys(("statistic", "p_value", "passed"), reason)
        return SampleRatio(None, None, None, observed=observed, unavailable=missing)
    statistic, p = goodness_of_fit(list(sizes.values()), [planned[arm] for arm in sizes])
    return SampleRatio(statistic, reportable(p), p >= CHECK_ALPHA, planned, observed, assumed_equal)
