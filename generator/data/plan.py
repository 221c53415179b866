"""What a definition asks of its data: which columns, and how each is to be read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from generator.data.parse.numbers import ERRORS
from generator.data.source import Column
from generator.definition.design import Metric
from generator.definition.schema import Data, Experiment
from generator.names import bare_name, find, fold, suggest
from generator.problems import Key, Problem, ProblemError, Problems

ARM_COLUMN = "arm"  # holds the names under `data.arms`
FieldKind = Literal["number", "count", "size", "share", "spread", "flag", "covariate", "category"]
Finder = Callable[[str, Key], Column]


@dataclass(frozen=True)
class Field:
    """A column read as numbers, or as a covariate's categories."""

    column: Column
    reading: FieldKind
    success: tuple[str, ...] = ()
    key: Key = field(default=(), compare=False)
    missing: tuple[str, ...] = ()  # codes for no value
    percent: bool | None = None
    is_joined: bool = False  # a unit's value from an event log, and no column of the source

    @property
    def is_category(self) -> bool:
        return self.reading == "category"

    @property
    def refused_errors(self) -> frozenset[str]:
        """A spreadsheet's error cells, which `blank: zero` does not count unless `missing` says."""
        return ERRORS - set(map(fold, self.missing))


@dataclass(frozen=True)
class MetricFields:
    """Where a metric's values are."""

    name: str
    metric: Metric
    y: Field
    x: Field | None = None  # a ratio's denominator
    of: Field | None = None
    spread: Field | None = None  # a total's sd or variance
    lookbacks: tuple[Field, ...] = ()  # y, and any denominator, from before exposure
    covariates: tuple[Field, ...] = ()  # as listed, and then the lookbacks
    stages: tuple[Field, ...] = ()  # y in each part of its window, for the primary metric

    @property
    def lone_covariate(self) -> Field | None:
        """A single number needs no regression of its own, as it can be summed beside y."""
        is_lone = len(self.covariates) == 1 and not (self.x or self.covariates[0].is_category)
        return self.covariates[0] if is_lone else None


class ReadPlan:
    def __init__(self, experiment: Experiment, data: Data, finder: Finder) -> None:
        self.experiment, self.data, self._find = experiment, data, finder
        collection = experiment.collection
        self.test, self.title, self.started, label = (
            self._column(getattr(collection, key, None), "collection", key)
            for key in ("id", "title", "date", "label")
        )
        self.label = label or self._column(data.label, "data", "label")
        self.traits = list(collection.traits) if collection else []
        arm = data.variant or (ARM_COLUMN if data.arms else None)
        self.arm = self._column(arm, "data", "variant")
        self.unit = self._column(data.unit_column, "data", "unit_id")
        self.date = self._column(data.date, "data", "date")
        self.segments = {
            name: finder(name, ("segments", n)) for n, name in enumerate(experiment.segments)
        }
        self.strata = [finder(name, ("strata", n)) for n, name in enumerate(experiment.strata)]
        self.cluster = self._column(data.cluster_column, "data", "cluster")
        self.keep = {name: finder(name, ("data", "keep", name)) for name in data.keep}
        self.size = self._field(data.size, "size", ("data", "size"))
        weights = experiment.allocation if isinstance(experiment.allocation, str) else None
        self.weight = self._field(
            None if experiment.uncontrolled else weights, "number", ("allocation",)
        )
        self._list_fields([self._measure(*named) for named in experiment.metrics.items()])
        self.named_categories = [finder(name, ("data", "categories")) for name in data.categories]
        rows_are_arms = not (self.arm or self.unit)
        self.coded_metrics: set[str] = set()  # those whose only gaps are their `missing` codes
        self.ordered = experiment.baseline == "first" or rows_are_arms or bool(self.title)

        # The columns of the parsed rows, besides status, test, arm and the fields.
        self.segment_columns = [f"s{number}" for number in range(len(self.segments))]
        self.stratum_columns = [f"g{number}" for number in range(len(self.strata))]
        # Rows that differ in any of these share no unit.
        self.subgroup_columns = [*self.segment_columns, *self.stratum_columns]
        self.subgroup_columns += ["cluster_id"] if self.cluster else []
        self.trait_columns = [f"t{number}" for number in range(len(self.traits))]
        details = {"place": self.ordered, "label": self.label, "title": self.title}
        details |= {"moment": self.date, "started": self.started}
        self.detail_columns = [name for name, used in details.items() if used]
        self.detail_columns += ["weight"] if self.weight else []
        # The logs give each unit these counts: whether a metric's window is open, and its events.
        self.open_columns = {
            each.name: f"{each.y.column.sql}_open" for each in self.measures if each.y.is_joined
        }
        self.event_columns = {
            name: {count: f"log{n}_{count}" for count in ("earlier", "since", "undated")}
            for n, name in enumerate(data.events)
        }
        self.count_columns = [*self.open_columns.values()]
        self.count_columns += [name for own in self.event_columns.values() for name in own.values()]

    def _list_fields(self, measures: list[MetricFields]) -> None:
        self.measures = measures
        self.own_measures = [measure for measure in measures if not measure.y.is_joined]
        self.covariates = list(dict.fromkeys(each for m in measures for each in m.covariates))
        self.categories = [each for each in self.covariates if each.is_category]
        parts = [part for m in measures for part in (m.y, m.x, *m.covariates, m.of, m.spread)]
        fields = dict.fromkeys(filter(None, (*parts, self.size, self.weight)))
        self.fields = [each for each in fields if not (each.is_joined or each.is_category)]
        self._names = {each: f"n{place}" for place, each in enumerate(self.fields)}
        self._names |= {each: f"k{place}" for place, each in enumerate(self.categories)}

    def read_as_categories(self, columns: set[Column]) -> None:
        """Covariates are taken for numbers until their cells have been seen."""

        def settled(own: Field) -> Field:
            return replace(own, reading="category") if own.column in columns else own

        self._list_fields(
            [replace(m, covariates=tuple(map(settled, m.covariates))) for m in self.measures]
        )

    def name_of(self, field: Field) -> str:
        """The field's column in the parsed rows."""
        return field.column.sql if field.is_joined else self._names[field]

    @property
    def named_arms(self) -> list[str]:
        """The arms that the definition speaks of, the spelling that wins first."""
        experiment = self.experiment
        planned = [name for weights in experiment.typed_allocations for name in weights]
        control = [experiment.control] if experiment.control else []
        return [*experiment.variants, *self.data.arms, *control, *planned]

    def _column(self, name: str | None, *key: str) -> Column | None:
        return self._find(name, key) if name else None

    def _field(self, name: str | None, reading: FieldKind, key: Key) -> Field | None:
        return Field(self._find(name, key), reading, key=key) if name else None

    def _joined(self, metric: str, part: str) -> Field:
        column = Column(metric, f"e{list(self.experiment.metrics).index(metric)}_{part}", "float")
        return Field(column, "number", key=("metrics", metric), is_joined=True)

    def _measure(self, name: str, metric: Metric) -> MetricFields:
        def option(option: str, reading: FieldKind) -> Field | None:
            found = self._field(getattr(metric, option), reading, ("metrics", name, option))
            percent = metric.percent if option in ("mean", "sd", "numerator") else None
            return found and replace(found, missing=metric.missing or (), percent=percent)

        def own(reading: FieldKind) -> Field:
            key = ("metrics", name, "column")
            column = self._find(metric.column or name, key)
            return Field(column, reading, metric.success, key, metric.missing or (), metric.percent)

        def covariate(column: str) -> Field:
            key = ("metrics", name, "covariate")
            return Field(self._find(column, key), "covariate", (), key, metric.missing or ())

        listed = tuple(map(covariate, metric.covariate))
        if metric.log:
            y, x = self._joined(name, "y"), self._joined(name, "x") if metric.denominator else None
            sides = "yx" if x else "y"
            before = tuple(
                self._joined(name, f"{side}_before") for side in sides if metric.lookback
            )
            steps = [key for key, m in self.experiment.metrics.items() if m.log and m.kind.is_rate]
            step = find(metric.of or "", (key for key in steps if key != name))
            of = self._joined(step, "y") if step else option("of", "flag")
            parts = metric.stages if name == next(iter(self.experiment.metrics)) else []
            stages = tuple(self._joined(name, f"stage{n}") for n in range(len(parts)))
            return MetricFields(
                name, metric, y, x, of, lookbacks=before, covariates=listed + before, stages=stages
            )
        if metric.denominator:
            y = option("numerator", "number") or own("number")
            return MetricFields(name, metric, y, option("denominator", "number"), covariates=listed)
        if self.data.size:
            mean = option("mean", "share" if metric.kind.is_rate else "number")
            spread = option("sd", "spread") or option("variance", "spread")
            return MetricFields(
                name, metric, mean or own("count"), None, option("of", "size"), spread
            )
        y = own(metric.kind.values)
        return MetricFields(name, metric, y, of=option("of", "flag"), covariates=listed)


def resolve(experiment: Experiment, data: Data, columns: list[Column]) -> ReadPlan:
    """The plan, with each column found among the source's."""
    problems = Problems()

    def found(name: str, key: Key) -> Column:
        with problems.gathering():
            return find_column(columns, name, key)
        return Column(name, "")

    plan = ReadPlan(experiment, data, found)
    problems.raise_any()
    return plan


def find_column(columns: list[Column], name: str, key: Key) -> Column:
    by_name = {fold(column.name): column for column in columns}
    alike = [column for column in columns if bare_name(column.name) == bare_name(name)]
    column = by_name.get(fold(name)) or (alike[0] if len(alike) == 1 else None)
    if column is None:
        remedy = suggest(name, (other.name for other in columns))
        raise ProblemError(Problem(f"The data has no column '{name}'.", remedy, key))
    if column.repeated:
        cause = f"The data has more than one column called '{name}'."
        raise ProblemError(Problem(cause, "Give each column its own name.", key))
    return column
