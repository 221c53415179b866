"""What is left of the rows: all that the analysis sees, whatever the source."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from generator.model.checks import Checks
from generator.model.frozen import Frozen
from generator.model.life import Period
from generator.model.limits import MAX_LOOKS

T = TypeVar("T")

# A quantile's order statistics lie this many binomial standard deviations from its rank.
ORDER_STEPS = (-4.0, -3.0, -2.5, -2.0, -1.0, 0.0, 1.0, 2.0, 2.5, 3.0, 4.0)


class Paired(Frozen, frozen=True):
    """A second value x on the same units as y: a covariate, or a ratio's denominator."""

    total: float
    variance: float | None = None
    covariance: float | None = None
    # Third central co-moments, so that the skew of y - bx is known for any b.
    xxx: float | None = None
    xxy: float | None = None
    xyy: float | None = None


class WeightedEstimate(Frozen, frozen=True):
    """An arm's estimate over strata or clusters, weighted so that arms can be compared."""

    value: float
    variance: float  # of the estimate
    dof: float
    size: float  # how many equally weighted units, clusters or days would be as precise
    third: float | None  # the estimate's third cumulant
    basis: Literal["units", "clusters", "days"] = "units"  # what its noise was measured among
    paired: bool = False  # the arms' variances come from one set of differences


class BalanceTerm(Frozen, frozen=True):
    """Something about the covariates that should be alike in every arm."""

    kind: Literal["value", "missing", "level", "prediction"]
    covariate: int | None = None  # its place in the metric's list; a prediction uses them all

    @property
    def is_share(self) -> bool:
        return self.kind in ("missing", "level")


class Adjustment(Frozen, frozen=True):
    """How a metric's covariates were used."""

    terms: tuple[BalanceTerm, ...] = ()
    levels: int = 0  # of all its categories; those among `terms` are the most uneven
    left_out: int = 0  # numbers and levels that there were too few units or clusters to fit


class Sample(Frozen, frozen=True):
    """One metric over one group of units."""

    size: int  # units with a value; for a funnel step, its own denominator
    total: float  # for a rate, the successes; for a ratio, the numerator's sum
    variance: float | None = None  # n - 1 divisor; None for a plain rate, or where not known
    third: float | None = None  # third central moment, n divisor; None where rows were not seen
    nonzero: int | None = None
    paired: Paired | None = None
    cap: float | None = None  # the value that larger ones were lowered to
    adjustment: Adjustment | None = None
    inflation: float = 1.0  # what an adjusted sample's variance must be multiplied by
    uncapped: "Sample | None" = None
    quantile: float | None = None
    order: tuple[tuple[int, float], ...] = ()  # (rank from 1, value), at ORDER_STEPS
    days: "Sample | None" = None  # the same as a ratio whose units are days, from dated totals
    withheld: bool = False  # cut down by the analysis, as it would show a unit's own value
    # The analysis sets one of these two from an arm's strata.
    weighted: WeightedEstimate | None = None
    incomparable: str | None = None  # why there is no weighted estimate
    # The same units, measured in other ways.
    clusters: "Sample | None" = None  # as a ratio whose units are clusters
    adjusted: "Sample | None" = None  # less what a covariate predicts, unless `paired` holds it
    trimmed: "Sample | None" = None  # with a handful of outliers capped
    covariates: "dict[int, Sample]" = {}  # by their place among `adjustment.terms`
    measured: "Sample | None" = None  # whether each of the arm's units has a value

    @property
    def mean(self) -> float | None:
        return self.total / self.size if self.size else None

    @property
    def is_weighted(self) -> bool:
        """Whether its design has strata or clusters, even if they gave it no estimate."""
        return bool(self.weighted or self.incomparable)


class Arm(Frozen, frozen=True):
    size: int  # units assigned: what the sample-ratio check counts
    samples: dict[str, Sample]  # by metric; a metric with no data here is absent
    label: str | None = None  # from a column; a label in the definition wins
    weight: float | None = None  # the planned share, from a column
    traits: dict[str, bool] = {}
    strata: "dict[str, Arm]" = {}  # by `stratum_key`; a design with clusters has at least one
    clusters: int | None = None  # in a stratum: how many were assigned


Arms = dict[str, Arm]


def stratum_key(period: str | float | None, values: tuple[str, ...]) -> str:
    """Names a stratum by the first date of its period, if any, and its value in each column."""
    return "\t".join(("" if period is None else str(period), *values))


def stratum_parts(key: str) -> tuple[str, list[str]]:
    period, *values = key.split("\t")
    return period, values


class Stratification(Frozen, frozen=True):
    """How the arms were compared, where not simply as wholes."""

    within: tuple[Literal["phases", "days", "strata"], ...] = ()
    clusters: int | None = None  # how many were randomised, where units were not
    unshared: int = 0  # units left out, as no other arm has any in their stratum


class Intake(Frozen, frozen=True):
    """What one arm took in on one date, or from one segment."""

    group: str | float
    arm: str
    assigned: int  # units, or clusters where those were randomised
    stratum: str = ""
    measured: int = 0  # units with a value of the primary metric
    total: float = 0.0  # of those values


class Outliers(Frozen, frozen=True):
    units: int
    share: float  # of the metric's total
    excess: float = 0.0  # what they add to that total, even once capped, beyond average units


class Look(Frozen, frozen=True):
    """Everything up to and including one date."""

    at: str | float  # an ISO date, or elapsed time
    arms: Arms


def thinned(looks: Sequence[T]) -> Sequence[T]:
    """Few enough looks, or dates, to publish: evenly spaced, and the last among them."""
    stride = max(1, -(-len(looks) // MAX_LOOKS))
    return looks[(len(looks) - 1) % stride :: stride]


class Span(Frozen, frozen=True):
    """The primary metric in one period on its own."""

    start: str | float  # an ISO date, elapsed time, or days since exposure
    end: str | float  # a date is the period's last day
    arms: Arms


class EventCounts(Frozen, frozen=True):
    """The rows of one event log. All but `read` are those of analysed units."""

    read: int
    earlier: int  # before the unit's exposure
    since: int
    undated: int


class RowCounts(Frozen, frozen=True):
    """read = skipped + filtered + no_arm + merged + in_two_arms + analysed, all in rows."""

    read: int
    analysed: int  # one for each unit, or rows of totals
    skipped: int = 0  # total rows, empty rows and repeated headers
    filtered: int = 0
    no_arm: int = 0  # no arm, or no unit id
    merged: int = 0  # rows beyond a unit's first; superseded running totals
    in_two_arms: int = 0
    units_in_two_arms: int = 0
    missing: dict[str, int] = {}  # by metric: analysed rows that it left out for lack of a value
    partly_missing: dict[str, int] = {}  # by metric: blank rows of units that have other values
    open: dict[str, int] = {}  # by metric: units left out, as their window had not closed
    events: dict[str, EventCounts] = {}  # by log
    seems_cut: bool = False  # a file of totals seems to stop inside its last number


class Evidence(Frozen, frozen=True):
    arms: Arms  # in display order; file order under `baseline: first`
    segments: dict[str, dict[str, Arms]] = {}  # column -> value -> arms
    timeline: tuple[Look, ...] = ()
    rows: RowCounts | None = None  # None for typed totals
    unpublished: dict[str, int] = {}  # by segment column: values that the analysis held back
    period: Period | None = None
    regrouped: dict[str, tuple[str, ...]] = {}  # by column: the segments that took in small groups
    by_entry: tuple[Span, ...] = ()  # the analysis takes these from the timeline
    since_exposure: tuple[Span, ...] = ()  # each has all the units
    timing: Arms = {}  # the ratio of those periods' sum weighted by time to their plain sum
    # Only the checks see these four, and they are never published.
    recorded_segments: dict[str, dict[str, Arms]] = {}  # of the columns that were regrouped
    intake: tuple[Intake, ...] = ()  # by date, with no date left out
    outliers: dict[str, Outliers] = {}  # by metric
    has_ids: bool = False  # rows name their unit or cluster
    # The analysis sets these two before it cuts anything, so that published evidence has them.
    stratification: Stratification | None = None
    checks: Checks | None = None


class Member(Frozen, frozen=True):
    """One test of a collection."""

    id: str
    evidence: Evidence
    title: str | None = None
    date: str | None = None  # ISO
    fault: str | None = None  # why its rows cannot be analysed
    remedy: str = ""  # how to correct or settle that
