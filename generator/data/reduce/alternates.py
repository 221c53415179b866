"""Each metric's values as analysed, and the other forms of them that the checks compare."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from generator.data.plan import MetricFields, ReadPlan
from generator.data.reduce import units
from generator.data.reduce.covariates import Covariates
from generator.data.reduce.moments import Group, Series
from generator.data.reduce.outliers import find_limits
from generator.data.reduce.quantiles import GroupKey, grouped_quantiles
from generator.data.reduce.sums import Alternate, Sums, alternate
from generator.data.reduce.unit_table import UnitTable
from generator.data.source import Source
from generator.data.sql import indicator
from generator.model.summaries import Outliers

_BOUNDLESS = 1e300


class MetricSeries:
    """Caps and adjusts each metric in SQL, from what the first pass's `groups` show."""

    def __init__(
        self,
        plan: ReadPlan,
        source: Source,
        relation: str,
        groups: list[Group],
        stratified: bool,
        by_period: bool,
    ) -> None:
        self._source, self._groups, self._stratified = source, groups, stratified
        self._open_columns = plan.open_columns
        self.units = UnitTable(relation, sorted({group.record["test"] for group in groups}))
        self.covariates = Covariates(plan, source, self.units, by_period)
        self.caps: dict[str, dict[str, float]] = defaultdict(dict)  # by test, then metric
        self.outliers: dict[str, dict[str, Outliers]] = defaultdict(dict)
        self.covariate_means = _covariate_means(groups)
        self.analysed: list[Series] = []  # what segments and dates need
        self.for_checks: list[Series] = []
        self.y: dict[str, str] = {}  # by metric, after any cap
        deciding = plan.experiment.deciding_metrics
        for measure, series in zip(plan.measures, units.series_of(plan), strict=True):
            self._add(measure, series, measure.name in deciding)
        self.for_checks += self.covariates.for_balance
        self.units.complete()

    def _add(self, measure: MetricFields, recorded: Series, decides: bool) -> None:
        metric = measure.metric
        if recorded.x_optional and self._stratified:  # clusters need the second value for sizes
            recorded = Series(recorded.name, recorded.y)
        series = self._capped(recorded, metric.cap) if metric.cap else recorded
        self.y[measure.name] = series.y
        self.analysed.append(series)
        others = [_named(recorded, "uncapped")] if metric.cap else []
        if decides and not (metric.kind.is_rate or metric.q):
            others += self._trimmed(series)
        if measure.covariates and not series.x_optional:
            is_complete = self._is_complete(series.name)
            adjusted, *more = self.covariates.adjusted(measure, [series, *others], is_complete)
            self.analysed.append(adjusted)
            others += more
        elif measure.covariates and not self._is_complete(series.name):
            self.covariates.compare(measure, {})
        if decides and (self._stratified or metric.log):
            measured = indicator(f"{series.y} IS NOT NULL")
            if is_open := self._open_columns.get(measure.name):  # a value to come is not missing
                measured = f"(CASE WHEN {is_open} = 0 THEN {measured} END)"
            others.append(Series(alternate(series.name, "measured"), measured, binary=True))
        self.for_checks += others

    def _is_complete(self, name: str) -> bool:
        """Whether every unit has the metric, and its covariate if it has just one."""
        return all(
            name in g.sums and g.sums[name].size == g.record["units"] and name not in g.without_x
            for g in self._groups
        )

    def _capped(self, series: Series, q: float) -> Series:
        """Winsorises at one quantile of all arms' nonzero values."""
        y = series.y
        sizes: Counter[GroupKey] = Counter()
        for group in self._groups:
            sizes[group.record["test"],] += group.record["units"]
        wanted = {series.name: (f"NULLIF({y}, 0)", q)}
        found = grouped_quantiles(self._source, self.units.relation, ["test"], sizes, wanted)
        by_test = {test: quantile.value for _, (test,), quantile in found}
        for test, value in by_test.items():
            self.caps[test][series.name] = value
        cap = self.units.constant(by_test, _BOUNDLESS)
        return replace(series, y=f"(CASE WHEN {y} > {cap} AND {y} <> 0 THEN {cap} ELSE {y} END)")

    def _trimmed(self, series: Series) -> Iterator[Series]:
        """Caps any outliers at the next most extreme value. A ratio's two parts shrink alike."""
        is_ratio = series.x is not None and not series.x_optional
        factors, y = [], series.y
        for axis, side in ((0, 1), (1, 1) if is_ratio else (0, -1)):
            limits = find_limits(
                self._source, self.units.relation, self._groups, series, axis, side
            )
            if not limits:
                continue
            for test, limit in limits.items():
                found = (limit.outliers, self.outliers[test].get(series.name, limit.outliers))
                self.outliers[test][series.name] = max(found, key=lambda each: each.share)
            own = series.axes[axis]
            bound = self.units.constant(
                {t: each.value for t, each in limits.items()}, side * _BOUNDLESS
            )
            beyond = f"{own} {'>' if side > 0 else '<'} {bound}"
            factors.append(f"CASE WHEN {beyond} AND {own} > 0 THEN {bound} / {own} ELSE 1 END")
            y = f"(CASE WHEN {beyond} THEN {bound} ELSE {y} END)"
        if factors and is_ratio:
            y, x = (f"({own} * LEAST(1, {', '.join(factors)}))" for own in series.axes)
            yield _named(replace(series, y=y, x=x), "trimmed")
        elif factors:
            yield _named(replace(series, y=y), "trimmed")


def _named(series: Series, key: Alternate) -> Series:
    return replace(series, name=alternate(series.name, key))


def _covariate_means(groups: Sequence[Group]) -> dict[tuple[str, str], Decimal]:
    """Each covariate's mean over all arms, which stands in where a unit lacks it."""
    pooled: dict[tuple[str, str], Sums] = {}
    for group in groups:
        for name, sums in group.sums.items():
            if sums.with_x and name not in group.without_x:
                key = (group.record["test"], name)
                pooled[key] = pooled[key] + sums if key in pooled else sums
    return {key: Decimal(sums[0, 1]) / sums.size for key, sums in pooled.items()}
