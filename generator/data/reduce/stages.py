"""The primary metric in each part of its window, to show whether its effect wears off."""

from dataclasses import replace
from datetime import timedelta

from generator.data.plan import MetricFields, ReadPlan
from generator.data.reduce.moments import Series
from generator.data.reduce.strata import Cohort, Strata
from generator.data.reduce.units import stage_columns
from generator.data.sql import literal
from generator.model.summaries import Arms, Span

_TIMING = "timing"
_DAY = timedelta(1)


def series_of(plan: ReadPlan, analysed: str) -> list[Series]:
    """`analysed` is SQL for a unit's whole value. Where that was capped, its parts shrink alike."""
    metric = plan.measures[0].metric
    kept = f"COALESCE({analysed} / NULLIF(y0, 0), 1)" if metric.cap else "1"
    parts = [
        f"(CASE WHEN {analysed} IS NOT NULL THEN {column} * {kept} END)"
        for column in stage_columns(plan)
    ]
    middles = ((start + end) / 2 / _DAY for start, end in metric.stages)
    weighted = " + ".join(f"{literal(t)} * {part}" for t, part in zip(middles, parts, strict=True))
    series = [Series(str(n), part, binary=metric.kind.is_rate) for n, part in enumerate(parts)]
    return [*series, Series(_TIMING, f"({weighted})", f"({' + '.join(parts)})")]


def summarised(
    primary: MetricFields, strata: Strata, cohorts: list[Cohort]
) -> tuple[list[Span], Arms]:
    """Each part, and the timing of events, under the primary metric's own name."""

    def arms(series: str) -> Arms:
        return strata.arms(_renamed(cohort, series, primary.name) for cohort in cohorts)

    windows = enumerate(primary.metric.stages)
    spans = [Span(start / _DAY, end / _DAY, arms(str(n))) for n, (start, end) in windows]
    return spans, arms(_TIMING)


def _renamed(cohort: Cohort, series: str, name: str) -> Cohort:
    """With only this series and its alternates."""
    sums = {
        name + key.removeprefix(series): own
        for key, own in cohort.aggregate.sums.items()
        if key.partition("\t")[0] == series
    }
    return replace(cohort, aggregate=replace(cohort.aggregate, sums=sums))
