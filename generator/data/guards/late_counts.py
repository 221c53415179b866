"""Rows with more successes than units: a platform may book a click after its impression's row."""

from generator.data.guards.cells import CellCheck
from generator.data.guards.labelled_rows import grouped
from generator.data.plan import ReadPlan
from generator.data.source import Record

_FEW = 5


def excuse_late_counts(plan: ReadPlan, checks: list[CellCheck], records: list[Record]) -> None:
    """Clears the fault of such rows where their arm's totals are possible."""
    excesses = {str(number): check.excess for number, check in enumerate(checks) if check.excess}
    if not any(record["fault"] for record in records):
        return
    for own in grouped(records, lambda r: (r["arm"], plan.data.cumulative and r["moment"])):
        faults = {record["fault"].partition(" ")[0] for record in own if record["fault"]}
        if not faults or faults - excesses.keys():
            continue
        if all(_is_possible(own, *names) for names in excesses.values()):
            for record in own:
                record["fault"] = None
            if plan.date:
                for subgroup in grouped(own, lambda r: tuple(map(r.get, plan.subgroup_columns))):
                    for names in excesses.values():
                        _backdate(subgroup, *names)


def _is_possible(records: list[Record], successes: str, units: str) -> bool:
    """Whether there are units for all successes, most of which lie in rows that can hold them."""
    pairs = [(r[successes], r[units] or 0) for r in records if r[successes] is not None]
    total, excess = sum(won for won, _ in pairs), sum(max(won - n, 0) for won, n in pairs)
    return bool(total <= sum(n for _, n in pairs) and excess <= max(_FEW, total / 2))


def _backdate(records: list[Record], successes: str, units: str) -> None:
    """Moves the successes that a row cannot hold to the nearest earlier date that can."""
    known = [r for r in records if r[successes] is not None and r[units] is not None]
    known.sort(key=lambda r: (r["moment"] or 0, r[units], r[successes]), reverse=True)
    late = 0.0
    for record in (*known, *reversed(known)):  # what the first date cannot hold goes forward
        total = record[successes] + late
        record[successes] = min(total, record[units])
        late = total - record[successes]
    if late:
        known[0][successes] += late
