"""What is left of the rows: all that the analysis sees, whatever the source."""

from generator.model.frozen import Frozen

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


class Sample(Frozen, frozen=True):
    """One metric over one group of units."""

    size: int  # units with a value; for a funnel step, its own denominator
    total: float  # for a rate, the successes; for a ratio, the numerator's sum
    variance: float | None = None  # n - 1 divisor; None for a plain rate, or where not known
    third: float | None = None  # third central moment, n divisor; None where rows were not seen
    nonzero: int | None = None
    paired: Paired | None = None
    cap: float | None = None  # the value that larger ones were lowered to
    uncapped: "Sample | None" = None
    quantile: float | None = None
    order: tuple[tuple[int, float], ...] = ()  # (rank from 1, value), at ORDER_STEPS
    days: "Sample | None" = None  # the same as a ratio whose units are days, from dated totals
    withheld: bool = False  # cut down by the analysis, as it would show a unit's own value

    @property
    def mean(self) -> float | None:
        return self.total / self.size if self.size else None


class Arm(Frozen, frozen=True):
    size: int  # units assigned: what the sample-ratio check counts
    samples: dict[str, Sample]  # by metric; a metric with no data here is absent
    label: str | None = None  # from a column; a label in the definition wins
    weight: float | None = None  # the planned share, from a column
    traits: dict[str, bool] = {}


Arms = dict[str, Arm]


class Look(Frozen, frozen=True):
    """Everything up to and including one date."""

    at: str | float  # an ISO date, or elapsed time
    arms: Arms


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


class Evidence(Frozen, frozen=True):
    arms: Arms  # in display order; file order under `baseline: first`
    segments: dict[str, dict[str, Arms]] = {}  # column -> value -> arms
    timeline: tuple[Look, ...] = ()
    rows: RowCounts | None = None  # None for typed totals
    unpublished: dict[str, int] = {}  # by segment column: values that the analysis held back


class Member(Frozen, frozen=True):
    """One test of a collection."""

    id: str
    evidence: Evidence
    title: str | None = None
    date: str | None = None  # ISO
    fault: str | None = None  # why its rows cannot be analysed
