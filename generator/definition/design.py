"""The schema of an experiment's design: all that the analysis needs besides the summaries."""

from collections.abc import Collection
from datetime import timedelta
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Discriminator, Field, Tag

from generator.definition.events import Duration
from generator.definition.scalars import (
    Choice,
    Count,
    Date,
    Fraction,
    Many,
    Number,
    Positive,
    Schema,
    Share,
    Size,
    Text,
    Weight,
    Words,
)
from generator.model.life import Status
from generator.model.limits import MAX_ARMS, MAX_COVARIATES, MAX_METRICS, MAX_SEGMENT_COLUMNS
from generator.model.metric_types import METRIC_TYPES, MetricType
from generator.model.plans import Correction
from generator.model.results import Rule
from generator.names import find

if TYPE_CHECKING:
    _TypeName = str
else:
    _TypeName = Literal[*METRIC_TYPES]

_MOST_STAGES = 4


def _shape(value: Any) -> str:
    return "<mapping>" if isinstance(value, dict | Schema) else "<scalar>"


class Prior(Schema):
    alpha: Positive
    beta: Positive


class Metric(Schema):
    type: Choice[_TypeName]
    label: Text | None = None
    unit: Text | None = None
    value: Annotated[Number, Field(ge=-1e15, le=1e15)] | None = None
    better: Choice[Literal["higher", "lower"]] = "higher"
    prior: Prior | None = None
    model: Choice[Literal["poisson"]] | None = None
    q: Fraction | None = None
    min_effect: Fraction | None = None
    guardrail: Fraction | None = None
    margin: Fraction | None = None
    cap: Fraction | None = None
    covariate: Annotated[Many[Text], Field(max_length=MAX_COVARIATES)] = ()
    # Its window, measured from each unit's exposure.
    within: Duration | None = None
    after: Duration | None = None
    lookback: Duration | None = None
    # Where its values are in the data.
    log: Text | None = Field(default=None, alias="from")
    column: Text | None = None
    success: Many[Text] = ()
    of: Text | None = None
    numerator: Text | None = None
    denominator: Text | None = None
    mean: Text | None = None
    sd: Text | None = None
    variance: Text | None = None
    blank: Choice[Literal["zero", "missing"]] | None = None  # left unsaid, doubt is refused
    missing: Many[Text] | None = None  # codes for no value; left unsaid, likely ones are refused
    percent: bool | None = None  # whether a number without % is a percentage
    converted: bool = False  # its values share a unit, whatever a column beside them says
    per_unit: Choice[Literal["sum", "mean"]] = "sum"

    @property
    def kind(self) -> MetricType:
        return METRIC_TYPES[self.type]

    @property
    def stages(self) -> list[tuple[timedelta, timedelta]]:
        """Its window in a few parts, of whole days or weeks. Empty unless the parts add up."""
        if not (self.within and self.kind.additive) or self.per_unit != "sum":
            return []
        start, week = self.after or timedelta(), timedelta(7)
        length = self.within - start
        unit = week if length > week and not length % week else timedelta(1)
        count = min(_MOST_STAGES, length // unit)
        edges = [start + length // unit * step // count * unit for step in range(count)]
        return list(pairwise([*edges, self.within])) if count > 1 else []

    @property
    def is_adjusted(self) -> bool:
        """Whether it is adjusted for anything known before the test."""
        return bool(self.covariate or self.lookback)


# When in a unit's window its events fell, on average. Unchecked, for a quicker start.
TIMING = Metric.model_construct(type="ratio", numerator="weighted", denominator="plain")


class TypedMean(Schema):
    """A mean or count typed in as totals."""

    mean: Number
    sd: Annotated[Number, Field(ge=0)] | None = None
    variance: Annotated[Number, Field(ge=0)] | None = None
    size: Size | None = None  # where fewer units than the arm's have a value


TypedTotal = Annotated[
    Annotated[Count, Tag("<scalar>")] | Annotated[TypedMean, Tag("<mapping>")],
    Discriminator(_shape),
]


class ArmSpec(Schema):
    """An arm. Any further key is a total, under its metric's or its denominator's name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, TypedTotal] = Field(init=False)

    size: Size | None = None
    label: Text | None = None
    description: Text | None = None
    image: Text | None = None

    @property
    def totals(self) -> dict[str, float | TypedMean]:
        return self.__pydantic_extra__


class Audience(Schema):
    size: Size
    per: Text | None = None


class DecisionRule(Schema):
    rule: Choice[Rule] = "significance"
    threshold: Weight | None = None
    above_mean_lift: bool = False


# Weights by arm, the name of a column that holds them, or "uncontrolled".
Allocation = Annotated[
    Annotated[Text, Tag("<scalar>")] | Annotated[dict[Text, Share], Tag("<mapping>")],
    Discriminator(_shape),
]


def _clock(value: Any) -> str:
    is_number = isinstance(value, int | float) or str(value).replace(".", "", 1).isdigit()
    return "<number>" if is_number else "<date>"


class Phase(Schema):
    """A stretch of the test with one planned split. It lasts until the next one."""

    start: Annotated[
        Annotated[Date, Tag("<date>")] | Annotated[Number, Tag("<number>")], Discriminator(_clock)
    ] = Field(alias="from")
    allocation: dict[Text, Share] | None = None  # the test's own by default

    @property
    def period(self) -> str | float:
        """Its start, in the form that the data's dates take."""
        return self.start if isinstance(self.start, float) else self.start.isoformat()


def _named(arms: Any) -> Any:
    """`[Old, New]` names arms that have no keys."""
    is_names = isinstance(arms, list) and all(isinstance(arm, str) for arm in arms)
    return dict.fromkeys(arms) if is_names else arms


class Design(Schema):
    title: Text = "Experiment"
    control: Text | None = None
    baseline: Choice[Literal["first", "lowest"]] | None = None
    variants: Annotated[dict[Text, ArmSpec], BeforeValidator(_named)] = Field(
        default={}, max_length=MAX_ARMS
    )
    metrics: dict[Text, Metric] = Field(min_length=1, max_length=MAX_METRICS)
    guardrails: Words = ()  # the metrics that only the site asks for, which the data may lack
    allocation: Allocation | None = None
    phases: tuple[Phase, ...] = ()
    strata: Annotated[Words, Field(max_length=MAX_SEGMENT_COLUMNS)] = ()
    waive: dict[Text, Text] = {}  # the reason, by the name of a check
    alpha: Annotated[Fraction, Field(ge=1e-6, lt=0.5)] = 0.05
    alternative: Choice[Literal["two-sided", "one-sided"]] = "two-sided"
    correction: Choice[Correction] = "dunnett"
    status: Choice[Status] = "finished"
    planned_size: Size | None = None
    audience: Audience | None = None
    decision: DecisionRule = Field(default_factory=DecisionRule.model_construct)
    units: Text = "users"
    segment_labels: dict[Text, Text] = {}  # by column, of segments or strata

    @property
    def primary(self) -> str:
        """The name of the metric that decides the verdict."""
        return next(iter(self.metrics))

    @property
    def primary_metric(self) -> Metric:
        return self.metrics[self.primary]

    @property
    def uncontrolled(self) -> bool:
        return isinstance(self.allocation, str) and self.allocation.lower() == "uncontrolled"

    @property
    def control_name(self) -> str:
        """The name to look for among the arms, unless there is a `baseline`."""
        return self.control or "control"

    def segment_label(self, column: str) -> str | None:
        return self.segment_labels.get(find(column, self.segment_labels) or "")

    def for_test(self, title: str, arms: Collection[str]) -> Self:
        """A collection's design as it applies to one of its tests, which may lack some arms."""
        variants = {name: each for name, each in self.variants.items() if find(name, arms)}
        return self.model_copy(update={"title": title, "variants": variants})

    def without(self, metrics: Collection[str]) -> Self:
        kept = {name: metric for name, metric in self.metrics.items() if name not in metrics}
        guardrails = tuple(name for name in self.guardrails if name in kept)
        return self.model_copy(update={"metrics": kept, "guardrails": guardrails})

    @property
    def typed_allocations(self) -> list[dict[str, float]]:
        found = (self.allocation, *(phase.allocation for phase in self.phases))
        return [weights for weights in found if isinstance(weights, dict)]

    @property
    def deciding_metrics(self) -> list[str]:
        """The primary metric, then those with a guardrail."""
        primary, *others = self.metrics
        return [primary, *(name for name in others if self.metrics[name].guardrail)]
