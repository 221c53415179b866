"""Whether the split of new units stayed the same from one date to the next."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from generator.analysis.checks import splits
from generator.analysis.checks.inspection import (
    Answer,
    CheckType,
    Inspection,
    fault,
    passed,
    skipped,
)
from generator.analysis.checks.splits import Pool, SplitTest
from generator.model.checks import KeyFigure, SplitTable
from generator.model.limits import CHECK_ALPHA, MAX_LOOKS
from generator.model.summaries import Arm, Intake, Sample
from generator.stats.homogeneity import chi_square_p, independence
from generator.text import numbers
from generator.text.labels import capitalised

_MOST_CHANGES = 5


def _run(inspection: Inspection) -> Answer:
    things, intake = (
        inspection.assigned,
        inspection.evidence.intake or list(_from_looks(inspection)),
    )
    if inspection.design.uncontrolled:
        return skipped("It needs a planned split, and a platform chose this one.")
    if not intake:
        return skipped("It needs the date on which each unit entered.")
    if (test := splits.compare_groups(inspection, intake, in_order=True)) is None:
        return skipped(f"It needs enough new {things} on at least two dates under one plan.")
    if test.p_value < inspection.alpha:
        return _failure(inspection, test)
    if arm := splits.explained_arm(inspection, test.pools):
        return _warning(inspection, test, arm)
    within = " within each phase" * (len({split.period for split in inspection.splits}) > 1)
    return passed(
        f"The split was steady from date to date{within} ({inspection.p(test.p_value)}).",
        test.p_value,
    )


def _from_looks(inspection: Inspection) -> Iterator[Intake]:
    """Summaries that were given directly have only their cumulative timeline."""
    primary, nothing = inspection.design.primary, Sample(0, 0.0)
    before: dict[str, Arm] = {}
    for look in inspection.evidence.timeline:
        for name, arm in look.arms.items():
            earlier = before.get(name, Arm(0, {}))
            now, then = arm.samples.get(primary, nothing), earlier.samples.get(primary, nothing)
            new = max(0, arm.size - earlier.size)
            yield Intake(look.at, name, new, "", now.size - then.size, now.total - then.total)
        before |= look.arms


def _changes(pools: Sequence[Pool], arms: list[str], offset: int = 0, depth: int = 3) -> list[int]:
    """The places at which a new split begins, by binary segmentation (Scott and Knott 1974)."""
    counts = splits.table(pools, arms)
    whole, left, best = (
        [sum(column) for column in zip(*counts, strict=True)],
        [0] * len(arms),
        (0.0, 0, 0),
    )
    for place, row in enumerate(counts[:-1], 1):
        left = [a + b for a, b in zip(left, row, strict=True)]
        best = max(
            best, (*independence([left, [w - a for w, a in zip(whole, left, strict=True)]]), place)
        )
    statistic, dof, place = best
    if not (depth and dof) or chi_square_p(statistic, dof) * (len(pools) - 1) >= CHECK_ALPHA:
        return []
    earlier = _changes(pools[:place], arms, offset, depth - 1)
    return [*earlier, offset + place, *_changes(pools[place:], arms, offset + place, depth - 1)]


def _failure(inspection: Inspection, test: SplitTest) -> Answer:
    pools, things, arm = test.pools, inspection.assigned, splits.most_uneven(test)
    changes, name = _changes(pools, test.arms), inspection.name(arm)
    if changes and len(changes) <= _MOST_CHANGES:
        edges = [0, *changes, len(pools)]
        stretches = [splits.joined(pools[start:end]) for start, end in pairwise(edges)]
        one, other = max(pairwise(stretches), key=lambda s: abs(s[0].share(arm) - s[1].share(arm)))
        before, after = splits.shares_text(one.share(arm), other.share(arm))
        date = numbers.moment(other.groups[0])
        seen = f"The share of new {things} that got {name} went from {before} to {after} on {date}"
        finding = f"the split changed on {date}" + ", and at other times" * (len(changes) > 1)
        figure = KeyFigure(
            f"Share that got {name}, from {date}", after, f"Before: {before}", "worse"
        )
    else:
        changes = []
        one, other = (pick(pools, key=lambda pool: pool.share(arm)) for pick in (min, max))
        low, high = splits.shares_text(one.share(arm), other.share(arm))
        seen = (
            f"The share of new {things} that got {name} ran from {low} on "
            f"{numbers.moment(one.groups[0])} to {high} on {numbers.moment(other.groups[0])}"
        )
        finding = "the split kept changing from date to date"
        figure = KeyFigure(f"Share that got {name}, by date", f"{low} to {high}", tone="worse")
    diagnosis = (
        f"{seen} ({inspection.p(test.p_value)}). The arms therefore cover different dates, and "
        "what differs between dates passes for an effect. The usual causes are a ramp-up, an arm "
        "that started late or stopped early, and an outage in one arm’s logging."
    )
    remedy, lines = _remedy(inspection, pools, changes)
    table = _table(test, arm, changes)
    return fault(
        "failed",
        diagnosis,
        finding,
        remedy,
        p_value=test.p_value,
        lines=lines,
        figure=figure,
        split=table,
    )


def _remedy(inspection: Inspection, pools: list[Pool], changes: list[int]) -> tuple[str, str]:
    otherwise = "Otherwise find the fault, then test again."
    arms_by_date: dict[str | float, set[str]] = {}
    for own in (own for pool in pools for own in pool.intake if own.assigned):
        arms_by_date.setdefault(own.group, set()).add(own.arm)
    alone = [min(arms) for arms in arms_by_date.values() if len(arms) == 1]
    if len(alone) == len(arms_by_date):
        if sum(one != other for one, other in pairwise(alone)) < len(inspection.arms):
            return "The arms never ran side by side, so test them again at the same time.", ""
        remedy = (
            "If the arms took turns by design, the author should name the time slot in "
            "“data.cluster”."
        )
        return f"{remedy} {otherwise}", "data:\n  cluster: THE_SLOTS_COLUMN"
    if not changes:
        remedy = (
            "If the changes were intended, the author should give each plan under “phases”, or "
            "write “allocation: uncontrolled” if a platform chose the split."
        )
        return f"{remedy} {otherwise}", "allocation: uncontrolled"
    known = {phase.period for phase in inspection.design.phases} or {pools[0].groups[0]}
    starts = sorted(known | {pools[place].groups[0] for place in changes}, key=_in_order)
    weights = splits.blank_weights(inspection.arms)
    lines = "".join(f"\n  - {{from: {start}, allocation: {weights}}}" for start in starts)
    remedy = "If the change was intended, the author should give each planned split under “phases”."
    return f"{remedy} {otherwise}", f"phases:{lines}"


def _in_order(date: str | float) -> tuple[float, str]:
    return (0.0, date) if isinstance(date, str) else (date, "")


def _warning(inspection: Inspection, test: SplitTest, arm: str) -> Answer:
    name, label = (
        inspection.name(arm),
        inspection.metric_label(inspection.design.primary),
    )
    return fault(
        "warning",
        f"{capitalised(name)} got more of its {inspection.units} on dates that favoured its "
        f"result on {label}. The drift is slight, but without it the result would not be clear. "
        "The usual causes are a small change to the split, and chance.",
        "the arms drew unevenly on good and bad dates",
        "Check whether the split was changed. If it was, the author should say so under "
        "“phases”; if not, gather more data.",
        p_value=test.p_value,
        split=_table(test, arm, []),
    )


def _table(test: SplitTest, arm: str, changes: list[int]) -> SplitTable:
    """At most as many periods as a timeline has, none of which spans a change."""
    stride = -(-len(test.pools) // MAX_LOOKS)
    starts = sorted({*range(0, len(test.pools), stride), *changes})
    pools = [splits.joined(test.pools[a:b]) for a, b in pairwise([*starts, len(test.pools)])]
    groups = (pool.groups[0] for pool in pools)
    return splits.split_table(test, arm, pools, groups, changes=tuple(map(starts.index, changes)))


CHECK = CheckType("Split by date", _run, can_fail=True)
