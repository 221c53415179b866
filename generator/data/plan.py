"""What a definition asks of its data: which columns, and how each is to be read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from generator.content.design import Metric
from generator.content.schema import Data, Experiment
from generator.data.source import Column
from generator.names import fold, suggest
from generator.problems import Key, Problem, raise_any

ARM_COLUMN = "arm"  # holds the names under `data.arms`
Reading = Literal["number", "count", "size", "share", "spread", "flag"]
Finder = Callable[[str, Key], Column]


@dataclass(frozen=True)
class Field:
    """A column read as numbers."""

    column: Column
    reading: Reading
    success: tuple[str, ...] = ()
    key: Key = field(default=(), compare=False)


@dataclass(frozen=True)
class Measure:
    """Where a metric's values are."""

    name: str
    metric: Metric
    y: Field
    x: Field | None = None  # a ratio's denominator, or a covariate
    of: Field | None = None
    spread: Field | None = None  # a total's sd or variance


@dataclass(frozen=True)
class Needs:
    """What is known before a source is opened. Columns go by their folded names."""

    columns: frozenset[str]
    names: frozenset[str]  # the columns that hold names, which stay as typed
    ordered: bool


class Plan:
    def __init__(self, experiment: Experiment, data: Data, find: Finder) -> None:
        self.experiment, self.data, self._find = experiment, data, find
        collection = experiment.collection
        self.test, self.title, self.started, label = (
            self._column(getattr(collection, key, None), "collection", key)
            for key in ("id", "title", "date", "label")
        )
        self.label = label or self._column(data.label, "data", "label")
        self.traits = list(collection.traits) if collection else []
        arm = data.variant or (ARM_COLUMN if data.arms else None)
        self.arm = self._column(arm, "data", "variant")
        unit = None if (data.unit_id or "").lower() == "none" else data.unit_id
        self.unit = self._column(unit, "data", "unit_id")
        self.date = self._column(data.date, "data", "date")
        self.segments = {
            name: find(name, ("segments", n)) for n, name in enumerate(experiment.segments)
        }
        self.keep = {name: find(name, ("data", "keep", name)) for name in data.keep}
        self.size = self._field(data.size, "size", ("data", "size"))
        weights = experiment.allocation if isinstance(experiment.allocation, str) else None
        self.weight = self._field(
            None if experiment.uncontrolled else weights, "number", ("allocation",)
        )
        self.measures = [self._measure(*named) for named in experiment.metrics.items()]
        parts = [part for m in self.measures for part in (m.y, m.x, m.of, m.spread)]
        self.fields = list(dict.fromkeys(filter(None, (*parts, self.size, self.weight))))
        self.ordered = experiment.baseline == "first" or not self.arm or bool(self.title)

        # The columns of the parsed rows, besides fate, test, arm and the fields.
        self.segment_columns = [f"s{number}" for number in range(len(self.segments))]
        self.trait_columns = [f"t{number}" for number in range(len(self.traits))]
        facts = {"place": self.ordered, "label": self.label, "title": self.title}
        facts |= {"moment": self.date, "started": self.started}
        self.fact_columns = [name for name, used in facts.items() if used]
        self.fact_columns += ["weight"] if self.weight else []

    def name_of(self, field: Field) -> str:
        """The field's column in the parsed rows."""
        return f"n{self.fields.index(field)}"

    @property
    def named_arms(self) -> list[str]:
        """The arms that the definition speaks of, the spelling that wins first."""
        experiment = self.experiment
        planned = experiment.allocation if isinstance(experiment.allocation, dict) else {}
        control = [experiment.control] if experiment.control else []
        return [*experiment.variants, *self.data.arms, *control, *planned]

    def _column(self, name: str | None, *key: str) -> Column | None:
        return self._find(name, key) if name else None

    def _field(self, name: str | None, reading: Reading, key: Key) -> Field | None:
        return Field(self._find(name, key), reading, key=key) if name else None

    def _measure(self, name: str, metric: Metric) -> Measure:
        def option(option: str, reading: Reading) -> Field | None:
            return self._field(getattr(metric, option), reading, ("metrics", name, option))

        def own(reading: Reading) -> Field:
            key = ("metrics", name, "column")
            return Field(self._find(metric.column or name, key), reading, metric.success, key)

        if metric.type == "ratio":
            y = option("numerator", "number") or own("number")
            return Measure(name, metric, y, option("denominator", "number"))
        if self.data.size:
            mean = option("mean", "share" if metric.type == "rate" else "number")
            spread = option("sd", "spread") or option("variance", "spread")
            return Measure(name, metric, mean or own("count"), None, option("of", "size"), spread)
        y = own(
            "flag" if metric.type == "rate" else "count" if metric.type == "count" else "number"
        )
        return Measure(name, metric, y, option("covariate", "number"), option("of", "flag"))


def needs_of(experiment: Experiment, data: Data) -> Needs:
    raise_any(_conflicts(experiment, data))
    asked: list[str] = []

    def note(name: str, _key: Key) -> Column:
        asked.append(fold(name))
        return Column(name, "")

    plan = Plan(experiment, data, note)
    names = [plan.test, plan.arm, plan.unit, plan.label, plan.title, *plan.segments.values()]
    names += plan.keep.values()
    return Needs(frozenset(asked), frozenset(fold(c.name) for c in names if c), plan.ordered)


def resolve(experiment: Experiment, data: Data, columns: list[Column]) -> Plan:
    """The plan, with each column found among the source's."""
    by_name = {fold(column.name): column for column in columns}
    problems = []

    def find(name: str, key: Key) -> Column:
        alike = [column for column in columns if _bare(column.name) == _bare(name)]
        column = by_name.get(fold(name)) or (alike[0] if len(alike) == 1 else None)
        if column is None:
            remedy = suggest(name, (other.name for other in columns))
            problems.append(Problem(f"The data has no column '{name}'.", remedy, key))
        elif column.repeated:
            cause = f"The data has more than one column called '{name}'."
            problems.append(Problem(cause, "Give each column its own name.", key))
        return column or Column(name, "")

    plan = Plan(experiment, data, find)
    raise_any(problems)
    return plan


def _bare(name: str) -> str:
    """What 'User ID' and 'user_id' share."""
    return fold(name).replace("_", "").replace(" ", "")


def conditions(experiment: Experiment) -> dict[str, tuple[Key, str]]:
    """The user's SQL conditions, with their keys, by their column in the source."""
    found: dict[str, tuple[Key, str]] = {}
    if experiment.data and experiment.data.where:
        found["kept"] = (("data", "where"), experiment.data.where)
    traits = experiment.collection.traits if experiment.collection else {}
    for number, (name, condition) in enumerate(traits.items()):
        found[f"t{number}"] = (("collection", "traits", name), condition)
    return found


def _conflicts(experiment: Experiment, data: Data) -> Iterator[Problem]:
    rows_are_arms = not data.variant and not data.arms
    has_unit = bool(data.unit_id) and (data.unit_id or "").lower() != "none"
    rules = [
        (
            rows_are_arms and not (experiment.collection and data.size),
            "variant",
            "Nothing says which arm a row belongs to.",
            "Name that column with `data.variant`, or give each arm a file under `data.arms`.",
        ),
        (
            rows_are_arms and experiment.collection and (data.date or experiment.segments),
            "variant",
            "Each row is taken as an arm, so there is nothing to break down by date or segment.",
            "Name the arm's column with `data.variant`, or date each test with `collection.date`.",
        ),
        (
            data.variant and data.arms,
            "arms",
            "Both `variant` and `arms` name the arms.",
            "Keep one.",
        ),
        (
            data.size and has_unit,
            "size",
            "With `size` a row is a total over many units, and with `unit_id` it is part of one.",
            "Keep one. For totals by store or cluster, keep `unit_id` and use `type: ratio`.",
        ),
        (
            data.cumulative and not (data.size and data.date),
            "cumulative",
            "Running totals need a size and a date.",
            "Name their columns with `data.size` and `data.date`.",
        ),
        (
            data.database and (not data.query or data.path or data.arms or data.tables),
            "database",
            "A database is read through `data.query` alone.",
            "Give a query, like SELECT * FROM experiment_users, and name no files.",
        ),
        (
            any(variant.size or variant.totals for variant in experiment.variants.values()),
            "path",
            "The experiment has both typed totals and data.",
            "Remove `data`, or the numbers under `variants`.",
        ),
        (
            data.tables and not data.query,
            "tables",
            "Only a query reads `data.tables`.",
            "Add `data.query`, or name the one file with `data.path`.",
        ),
    ]
    yield from (Problem(cause, fix, ("data", key)) for broken, key, cause, fix in rules if broken)
    for name, metric in experiment.metrics.items():
        for option, cause, remedy in _metric_conflicts(name, metric, data):
            yield Problem(cause, remedy, ("metrics", name, option))


def _metric_conflicts(name: str, metric: Metric, data: Data) -> Iterator[tuple[str, str, str]]:
    if metric.sd and metric.variance:
        yield "sd", f"'{name}' has both `sd` and `variance`.", "Keep one."
    if not data.size:
        for option in ("mean", "sd", "variance"):
            if getattr(metric, option):
                cause = f"`{option}` is for rows of totals, but each row is taken as one unit."
                yield option, cause, "Name the column with each row's units in `data.size`."
        return
    units = "Use data with a row for each unit"
    for option in ("cap", "covariate", "success"):
        if getattr(metric, option):
            yield option, f"`{option}` cannot be applied to totals.", f"{units}, or remove it."
    if metric.type == "quantile":
        yield "type", f"Totals cannot give the quantile '{name}'.", f"{units}."
    if metric.type == "ratio" and not data.date:
        cause = f"Totals alone cannot show how uncertain the ratio '{name}' is."
        yield "type", cause, f"{units}, or name the days in `data.date`, or use a rate with `of`."
    spread_known = metric.mean and (metric.sd or metric.variance)
    if metric.type in ("mean", "count") and not spread_known and metric.model != "poisson":
        other = "set `model: poisson`" if metric.type == "count" else "use a `ratio` over days"
        cause = f"Rows are totals, so '{name}' needs its mean and its spread between units."
        yield "type", cause, f"Name their columns with `mean` and `sd` (or `variance`), or {other}."
