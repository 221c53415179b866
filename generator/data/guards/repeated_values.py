"""Notices a unit's one value that stands on each of its rows, and that a sum would multiply."""

from collections.abc import Iterator

from generator.data.reduce.rows import Rows
from generator.data.sql import indicator, select
from generator.problems import Problem

_ROWS_LOOKED_AT = 100_000
_LEAST_VALUES = 20  # a few prices would be paid again by chance
_LEAST_ALIKE = 0.95  # of the units that have several values


def repeated_values(rows: Rows) -> Iterator[Problem]:
    """A second export with other row numbers does this, and so does a join to a unit's total."""
    plan = rows.plan
    assert plan.unit
    summed = [
        measure
        for measure in plan.own_measures
        if not (measure.metric.kind.is_rate or measure.metric.per_unit == "mean" or measure.x)
    ]
    if not summed:
        return
    columns = {f"v{n}": f"NULLIF({plan.name_of(m.y)}, 0)" for n, m in enumerate(summed)}
    top = select(columns | {"test": "test", "id": plan.unit.text}, rows.analysed)
    top += f" LIMIT {_ROWS_LOOKED_AT}"
    by_unit, counts = {}, {}
    for v in columns:
        by_unit[f"several_{v}"] = indicator(f"COUNT({v}) > 1")
        by_unit[f"same_{v}"] = f"CASE WHEN COUNT({v}) > 1 AND MIN({v}) = MAX({v}) THEN MIN({v}) END"
        counts[f"several_{v}"] = f"SUM(several_{v})"
        counts[f"alike_{v}"] = f"COUNT(same_{v})"
        counts[f"values_{v}"] = f"COUNT(DISTINCT same_{v})"
    units = f"{select(by_unit, f'({top}) AS top')} GROUP BY test, id"
    (found,) = rows.source.fetch(select(counts, f"({units}) AS units"))
    for v, measure in zip(columns, summed, strict=True):
        is_varied = found[f"values_{v}"] >= _LEAST_VALUES
        if is_varied and found[f"alike_{v}"] >= _LEAST_ALIKE * int(found[f"several_{v}"]):
            cause = f"Units have the same '{measure.y.column.name}' on each of their rows, "
            cause += "so adding the rows up may count it several times."
            remedy = "If it is the unit's one value, give the metric `per_unit: mean`. "
            remedy += "If each row's is separate, set `data.duplicates: keep`."
            yield Problem(cause, remedy, ("metrics", measure.name))
