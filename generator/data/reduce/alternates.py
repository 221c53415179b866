"""Each metric's values as analysed, and the other forms of them that the checks compare."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from generator.data.plan import MetricFields, ReadPlan
from generator.data.reduce import units
from generator.data.reduce.moments import Group, Series, grouped_sums
from generator.data.reduce.outliers import find_limits
from generator.data.reduce.quantiles import grouped_quantiles
from generator.data.reduce.sums import Alternate, Sums, alternate
from generator.data.source import Source
from generator.data.sql import indicator, values
from generator.model.summaries import Outliers

_BOUNDLESS = 1e300


class MetricSeries:
    """Caps and adjusts each metric in SQL, from what the first pass's `groups` show."""

    def __init__(
        self, plan: ReadPlan, source: Source, relation: str, groups: list[Group], stratified: bool
    ) -> None:
        self._source, self._groups, self._stratified = source, groups, stratified
        self._tests, self._joins = sorted({group.record["test"] for group in groups}), 0
        self._open_columns = plan.open_columns
        self.relation = relation  # gains a column for each constant that differs between tests
        self.caps: dict[str, dict[str, float]] = defaultdict(dict)  # by test, then metric
        self.outliers: dict[str, dict[str, Outliers]] = defaultdict(dict)
        self.covariate_means = _covariate_means(groups)
        self.analysed: list[Series] = []  # what segments and dates need
        self.for_checks: list[Series] = []
        self.y: dict[str, str] = {}  # by metric, after any cap
        deciding = plan.experiment.deciding_metrics
        for measure, series in zip(plan.measures, units.series_of(plan), strict=True):
            self._add(measure, series, measure.name in deciding)

    def _add(self, measure: MetricFields, recorded: Series, decides: bool) -> None:
        metric = measure.metric
        series = self._capped(recorded, metric.cap) if metric.cap else recorded
        self.y[measure.name] = series.y
        others = [_named(recorded, "uncapped")] if metric.cap else []
        if decides and not (metric.kind.is_rate or metric.q):
            others += self._trimmed(series)
        if self._stratified and series.x_optional:
            prediction = self._prediction(series)
            self.analysed += _with_adjusted(series, prediction)
            others = [form for each in others for form in _with_adjusted(each, prediction)]
            others.append(Series(alternate(series.name, "covariate"), series.axes[1]))
        else:
            self.analysed.append(series)
        if decides and (self._stratified or metric.log):
            measured = indicator(f"{series.y} IS NOT NULL")
            if is_open := self._open_columns.get(measure.name):  # a value to come is not missing
                measured = f"(CASE WHEN {is_open} = 0 THEN {measured} END)"
            others.append(Series(alternate(series.name, "measured"), measured, binary=True))
        self.for_checks += others

    def _capped(self, series: Series, q: float) -> Series:
        """Winsorises at one quantile of all arms' nonzero values."""
        y = series.y
        found = grouped_quantiles(self._source, self.relation, ["test"], f"NULLIF({y}, 0)", q)
        for (test,), quantile in found.items():
            self.caps[test][series.name] = quantile.value
        cap = self._constant({test: each.value for (test,), each in found.items()}, _BOUNDLESS)
        return replace(series, y=f"(CASE WHEN {y} > {cap} AND {y} <> 0 THEN {cap} ELSE {y} END)")

    def _trimmed(self, series: Series) -> Iterator[Series]:
        """Caps any outliers at the next most extreme value. A ratio's two parts shrink alike."""
        is_ratio = series.x is not None and not series.x_optional
        factors, y = [], series.y
        for axis, side in ((0, 1), (1, 1) if is_ratio else (0, -1)):
            limits = find_limits(self._source, self.relation, self._groups, series, axis, side)
            if not limits:
                continue
            for test, limit in limits.items():
                found = (limit.outliers, self.outliers[test].get(series.name, limit.outliers))
                self.outliers[test][series.name] = max(found, key=lambda each: each.share)
            own = series.axes[axis]
            bound = self._constant({t: each.value for t, each in limits.items()}, side * _BOUNDLESS)
            beyond = f"{own} {'>' if side > 0 else '<'} {bound}"
            factors.append(f"CASE WHEN {beyond} AND {own} > 0 THEN {bound} / {own} ELSE 1 END")
            y = f"(CASE WHEN {beyond} THEN {bound} ELSE {y} END)"
        if factors and is_ratio:
            y, x = (f"({own} * LEAST(1, {', '.join(factors)}))" for own in series.axes)
            yield _named(replace(series, y=y, x=x), "trimmed")
        elif factors:
            yield _named(replace(series, y=y), "trimmed")

    def _prediction(self, series: Series) -> str:
        """What the covariate predicts of a value, less its mean, by the slope within arms."""
        groups = self._groups
        if any(series.name in caps for caps in self.caps.values()):
            groups = grouped_sums(self._source, self.relation, ("test", "arm"), [series], {})
        slopes = _slopes(groups, series.name)
        means = {test: float(self.covariate_means[test, series.name]) for test in slopes}
        slope, mean = self._constant(slopes, 0.0), self._constant(means, 0.0)
        return f"COALESCE({slope} * ({series.x} - {mean}), 0)"

    def _constant(self, by_test: Mapping[str, float], otherwise: float) -> str:
        """Joins a value for each test to the units, and names its column."""
        self._joins += 1
        name = f"constant{self._joins}"
        rows = [(test, float(by_test.get(test, otherwise))) for test in self._tests]
        table = values(f"{name}s", ("tested", name), rows)
        self.relation = (
            f"(SELECT units.*, {name} FROM {self.relation} JOIN {table} ON tested = test) AS units"
        )
        return name


def _named(series: Series, key: Alternate) -> Series:
    return replace(series, name=alternate(series.name, key))


def _with_adjusted(series: Series, prediction: str) -> list[Series]:
    """Clusters need a sample's second value for their sizes, so the covariate is taken off here."""
    adjusted = Series(alternate(series.name, "adjusted"), f"({series.y} - {prediction})")
    return [Series(series.name, series.y), adjusted]


def _slopes(groups: Sequence[Group], name: str) -> dict[str, float]:
    squares: dict[str, Decimal] = defaultdict(Decimal)
    products: dict[str, Decimal] = defaultdict(Decimal)
    for group in groups:
        if (sums := group.sums.get(name)) and name not in group.without_x:
            mean = Decimal(sums[0, 1]) / sums.size
            squares[group.record["test"]] += sums[0, 2] - mean * sums[0, 1]
            products[group.record["test"]] += sums[1, 1] - mean * sums[1, 0]
    return {test: float(products[test] / own) for test, own in squares.items() if own > 1e-60}


def _covariate_means(groups: Sequence[Group]) -> dict[tuple[str, str], Decimal]:
    """Each covariate's mean over all arms, which stands in where a unit lacks it."""
    pooled: dict[tuple[str, str], Sums] = {}
    for group in groups:
        for name, sums in group.sums.items():
            if (0, 1) in sums.powers and name not in group.without_x:
                key = (group.record["test"], name)
                pooled[key] = pooled[key] + sums if key in pooled else sums
    return {key: Decimal(sums[0, 1]) / sums.size for key, sums in pooled.items()}
