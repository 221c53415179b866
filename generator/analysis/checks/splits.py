"""Whether groups of units, such as dates or segments, were all split between the arms alike."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from generator.analysis.checks.inspection import Inspection
from generator.model.checks import SplitTable
from generator.model.limits import CHECK_ALPHA
from generator.model.summaries import Intake
from generator.stats.homogeneity import chi_square_p, independence
from generator.stats.normal import reportable
from generator.text import numbers

_LEAST_EXPECTED = 10  # in each arm of a pooled group, for the chi-square curve to hold far out
_TINY_SHARE, _TINY_SIZE = 0.01, 100  # an arm under both would force every group into one
_SUSPICIOUS = 2.0  # standard errors


@dataclass
class Pool:
    """Neighbouring dates, or small segments, taken together."""

    groups: list[str | float] = field(default_factory=list)
    intake: list[Intake] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=lambda: defaultdict(int))

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    def share(self, arm: str) -> float:
        return self.counts[arm] / (self.size or 1)

    def add(self, other: "Pool") -> None:
        self.groups += other.groups
        self.intake += other.intake
        for arm, count in other.counts.items():
            self.counts[arm] += count


class SplitTest(NamedTuple):
    p_value: float
    pools: list[Pool]  # of the plan whose split varies most
    arms: list[str]


def compare_groups(
    inspection: Inspection, intake: Iterable[Intake], in_order: bool
) -> SplitTest | None:
    """Pearson's test of independence within each plan, summed. None if no two groups can be had."""
    plan_of = {key: n for n, split in enumerate(inspection.splits) for key in split.strata}
    by_plan: dict[int, list[Intake]] = defaultdict(list)
    for own in intake:
        by_plan[plan_of.get(own.stratum, -1)].append(own)
    tests = []
    for rows in by_plan.values():
        pools, arms = _pooled(rows, list(inspection.arms), in_order)
        statistic, dof = independence(table(pools, arms)) if len(pools) > 1 else (0.0, 0)
        tests += [(statistic, dof, pools, arms)] if dof else []
    if not tests:
        return None
    p = chi_square_p(sum(each[0] for each in tests), sum(each[1] for each in tests))
    _, _, pools, arms = max(tests, key=lambda each: (each[0] - each[1]) / math.sqrt(each[1]))
    return SplitTest(reportable(p), pools, arms)


def table(pools: Sequence[Pool], arms: Sequence[str]) -> list[list[int]]:
    return [[pool.counts[arm] for arm in arms] for pool in pools]


def joined(pools: Iterable[Pool]) -> Pool:
    whole = Pool()
    for pool in pools:
        whole.add(pool)
    return whole


def _pooled(rows: list[Intake], arms: list[str], in_order: bool) -> tuple[list[Pool], list[str]]:
    groups: dict[str | float, Pool] = {}
    for own in rows:
        pool = groups.get(own.group) or groups.setdefault(own.group, Pool([own.group]))
        pool.intake.append(own)
        pool.counts[own.arm] += own.assigned
    whole = joined(groups.values())
    arms = [arm for arm in arms if whole.counts[arm]]
    large = [a for a in arms if whole.counts[a] >= _TINY_SIZE or whole.share(a) >= _TINY_SHARE]
    arms = large if len(large) > 1 else arms
    least = _LEAST_EXPECTED / min(map(whole.share, arms), default=1.0)
    pools: list[Pool] = []
    for pool in groups.values() if in_order else sorted(groups.values(), key=lambda p: p.size):
        if pools and pools[-1].size < least:
            pools[-1].add(pool)
        else:
            pools.append(pool)
    if len(pools) > 1 and pools[-1].size < least:
        pools[-2].add(pools.pop())
    return pools if in_order else pools[::-1], arms


def explained_arm(inspection: Inspection, pools: Sequence[Pool]) -> str | None:
    """Names an arm whose clear result comes from its getting more of the better groups.

    Such a drift can be too slight for the chi-square test, and still decide the verdict. This is
    the score test of the one imbalance that matters: in each group's own average outcome.
    """
    primary, control = inspection.trial.primary, inspection.control
    if inspection.is_stratified or not primary.metric.kind.additive:
        return None
    measured: dict[str, int] = defaultdict(int)
    for own in (own for pool in pools for own in pool.intake):
        measured[own.arm] += own.measured
    if not measured[control]:
        return None
    means = primary.model.estimates
    levels, sizes = [], []  # of each pool: its outcome net of the arms' effects; its units by arm
    for pool in pools:
        counts: dict[str, int] = defaultdict(int)
        for own in pool.intake:
            counts[own.arm] += own.measured
        excess = sum(own.total - own.measured * means.get(own.arm, 0.0) for own in pool.intake)
        levels.append(excess / (sum(counts.values()) or 1))
        sizes.append(counts)
    total = sum(measured.values())
    centre = sum(sum(n.values()) * level for n, level in zip(sizes, levels, strict=True)) / total
    spread = (
        sum(sum(n.values()) * (m - centre) ** 2 for n, m in zip(sizes, levels, strict=True)) / total
    )
    variance = _unit_variance(inspection)
    if not variance or chi_square_p(total * spread / variance, len(pools) - 1) >= CHECK_ALPHA:
        return None  # the groups are alike, so their mix cannot matter
    for arm, contrast in primary.contrasts.items():
        if not measured[arm]:
            continue
        mixes = (n[arm] / measured[arm] - n[control] / measured[control] for n in sizes)
        bias = sum(mix * level for mix, level in zip(mixes, levels, strict=True))
        bias *= math.copysign(1, contrast.difference)
        if bias <= _SUSPICIOUS * math.sqrt(spread * (1 / measured[arm] + 1 / measured[control])):
            continue
        critical = primary.critical(primary.sides_for(primary.scores[arm]))
        if abs(contrast.z) - bias / contrast.error < critical and arm in inspection.deciding_arms:
            return arm
    return None


def _unit_variance(inspection: Inspection) -> float:
    name, metric = inspection.design.primary, inspection.design.primary_metric
    sample = inspection.arms[inspection.control].samples[name]
    mean = sample.mean or 0.0
    return sample.variance or max(0.0, mean * (1 - mean) if metric.kind.is_rate else mean)


def most_uneven(test: SplitTest) -> str:
    """The arm whose share varies most between the groups; among equals, the last."""

    def reach(arm: str) -> float:
        shares = [pool.share(arm) for pool in test.pools]
        return round(max(shares) - min(shares), 12)

    return max(reversed(test.arms), key=reach)


def shares_text(one: float, other: float) -> tuple[str, str]:
    """Two shares, to as many digits as tell them apart."""
    style = numbers.rate.fitted((0, min(1.0, 20 * abs(one - other))))
    return style(one), style(other)


def split_table(
    test: SplitTest, arm: str, pools: Sequence[Pool], groups: Iterable[str | float], **details: Any
) -> SplitTable:
    shares = {name: tuple(round(pool.share(name), 4) for pool in pools) for name in test.arms}
    return SplitTable(arm, tuple(groups), tuple(pool.size for pool in pools), shares, **details)


def as_yaml(text: str) -> str:
    return text if re.fullmatch(r"\w[\w .-]*", text) else json.dumps(text, ensure_ascii=False)


def blank_weights(arms: Iterable[str]) -> str:
    """For the author to fill in from the plan. The observed split would pass any check."""
    return "{" + ", ".join(f"{as_yaml(arm)}: PLANNED" for arm in arms) + "}"
