"""Takes what its covariates predict off a metric, and lists what the balance check compares."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from generator.data.plan import Field, MetricFields, ReadPlan
from generator.data.reduce.cross_products import ProductsFound, cross_products
from generator.data.reduce.moments import Series
from generator.data.reduce.predictions import CovariateFit
from generator.data.reduce.sums import alternate, covariate_term
from generator.data.reduce.unit_table import UnitTable
from generator.data.source import Source
from generator.data.sql import indicator
from generator.model.summaries import Adjustment, BalanceTerm

_SUSPECTS = 3  # the levels of a category that are tested in full


class Covariates:
    """A test's slopes are fitted once, to all its units, and serve each segment and date."""

    def __init__(self, plan: ReadPlan, source: Source, table: UnitTable, by_period: bool) -> None:
        self._plan, self._source, self._table = plan, source, table
        self._strata = [*plan.stratum_columns, *["entry"] * (by_period and not plan.cluster)]
        self._is_held = bool(plan.unit or plan.cluster)
        self._checked: set[Field] = set()
        self._shared: ProductsFound = {}  # among the metrics that every unit has
        if plan.test and plan.covariates:  # a test with faults may have values that are no numbers
            table.drop_other_tests()
        # By test and then by metric. A test that nothing was fitted to has no inflation.
        self.inflations: dict[str, dict[str, float]] = defaultdict(dict)
        self.adjustments: dict[str, dict[str, Adjustment]] = defaultdict(dict)
        self.for_balance: list[Series] = []

    def adjusted(
        self, measure: MetricFields, forms: Sequence[Series], is_complete: bool
    ) -> list[Series]:
        """Each form of the metric less its own prediction. The first is the one analysed."""
        outcomes = list(dict.fromkeys(axis for form in forms for axis in form.axes))
        places = [[outcomes.index(axis) for axis in form.axes] for form in forms]
        fits = self._fit(measure, outcomes, self._shared if is_complete else {})
        useful = {test: fit for test, fit in fits.items() if fit.helps(places[0])}
        for test, fit in useful.items():
            self.inflations[test][measure.name] = fit.regression.inflation
        predictions = [self._prediction(measure, useful, axes) for axes in places]
        self.compare(measure, fits, predictions[0])
        return [
            replace(
                form, name=alternate(form.name, "adjusted"), y=f"({form.y} - {own})", binary=False
            )
            for form, own in zip(forms, predictions, strict=True)
        ]

    def compare(
        self, measure: MetricFields, fits: dict[str, CovariateFit], prediction: str | None = None
    ) -> None:
        """Adds the balance terms. A column that several metrics name is compared once."""
        terms = list(self._terms(measure, fits))
        self._checked.update(measure.covariates)
        if prediction and measure is self._plan.measures[0]:
            terms.append((BalanceTerm("prediction"), prediction))
        for place, (term, sql) in enumerate(terms):
            name = covariate_term(measure.name, place)
            self.for_balance.append(Series(name, sql, binary=term.is_share))
        for test in self._table.tests:
            fit = fits.get(test)
            self.adjustments[test][measure.name] = Adjustment(
                terms=tuple(term for term, _ in terms),
                levels=fit.level_count if fit else 0,
                left_out=fit.regression.left_out if fit else 0,
            )

    def _terms(
        self, measure: MetricFields, fits: dict[str, CovariateFit]
    ) -> Iterator[tuple[BalanceTerm, str]]:
        categories = self._columns(measure)[1]
        for place, field in enumerate(measure.covariates):
            if field in self._checked:
                continue
            name = self._plan.name_of(field)
            if name in categories:
                ranks = {
                    (test, level): rank + 1
                    for test, fit in fits.items()
                    for rank, level in enumerate(fit.suspects(categories.index(name))[:_SUSPECTS])
                }
                rank_of = self._table.looked_up(name, ranks)
                for rank in sorted(set(ranks.values())):
                    yield BalanceTerm("level", place), indicator(f"{rank_of} = {rank}")
            else:
                yield BalanceTerm("value", place), name
            yield BalanceTerm("missing", place), indicator(f"{name} IS NULL")

    def _columns(self, measure: MetricFields) -> tuple[list[str], list[str]]:
        """The numbers and the categories."""
        names = {self._plan.name_of(each): each.is_category for each in measure.covariates}
        return [n for n in names if not names[n]], [n for n in names if names[n]]

    def _fit(
        self, measure: MetricFields, outcomes: list[str], known: ProductsFound
    ) -> dict[str, CovariateFit]:
        table, (numbers, categories) = self._table, self._columns(measure)
        if not self._is_held:  # the passes to come would each parse the file again
            table.relation = f"{self._source.hold(f'SELECT * FROM {table.relation}')} AS units"
            self._is_held = True
        found = cross_products(
            self._source,
            table.relation,
            [*outcomes, *numbers],
            categories,
            self._strata,
            clustered=bool(self._plan.cluster),
            known=known,
        )
        return {test: CovariateFit(own, len(outcomes)) for test, own in found.items()}

    def _prediction(
        self, measure: MetricFields, fits: dict[str, CovariateFit], axes: list[int]
    ) -> str:
        table, (numbers, categories) = self._table, self._columns(measure)
        found = {test: fit.prediction(axes) for test, fit in fits.items()}
        rows = {t: [p.constant, *p.means, *p.slopes, *p.when_missing] for t, p in found.items()}
        constant, *names = table.constants(rows, 1 + 3 * len(numbers))
        parts = [constant]
        for place, number in enumerate(numbers):
            mean, slope, when_missing = names[place :: len(numbers)]
            parts.append(f"COALESCE({slope} * ({number} - {mean}), {when_missing})")
        for place, category in enumerate(categories):
            by_level = {
                (test, level): value
                for test, own in found.items()
                for (number, level), value in own.levels.items()
                if number == place and value
            }
            parts.append(table.looked_up(category, by_level))
        return table.computed(" + ".join(parts))
