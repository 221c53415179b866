"""The one result behind the page, the charts, the terminal, JSON, CSV and the link preview.

Rates and lifts are fractions. Differences and lifts are treatment minus control whichever way is
better; probabilities, losses and outcomes follow `better`. No value is NaN or infinite: what cannot
be computed is None, with its reason in `unavailable` under the field's name.
"""

from functools import partial
from typing import Any, Literal

import msgspec

from generator.model.checks import Checks, SampleRatio
from generator.model.frozen import Frozen
from generator.model.life import Decided, Period, Plan, Progress, Status
from generator.model.metric_types import METRIC_TYPES, MetricType
from generator.model.plans import Correction
from generator.model.summaries import RowCounts, Stratification

Interval = tuple[float | None, float | None]  # None is an open side
Decision = Literal["invalid", "keep-control", "ship", "promising", "inconclusive"]
# In the order in which they are counted for readers.
DECISIONS: tuple[Decision, ...] = ("ship", "promising", "inconclusive", "keep-control", "invalid")
Outcome = Literal["better", "worse", "unclear"]
LimitState = Literal["cleared", "broken", "unresolved"]  # of a guardrail or a margin
Grounds = Literal["worse", "guardrail", "min-effect", "margin"]  # for ruling an arm out
TrendAxis = Literal["entry", "exposure"]  # periods by date of entry, or by time since exposure
Rule = Literal["significance", "probability", "expected-loss"]


class Estimate(Frozen, frozen=True):
    """One arm on one metric."""

    size: int
    estimate: float | None
    interval: Interval | None
    prob_best: float | None
    expected_loss: float | None
    events: float | None = None  # successes of a rate, or a count's total
    credible_interval: Interval | None = None
    recorded: float | None = None  # the plain average, where `estimate` is adjusted or weighted
    unavailable: dict[str, str] = {}


class NonInferiority(Frozen, frozen=True):
    """One arm against the most harm that the primary metric's `margin` tolerates."""

    state: LimitState
    p_value: float | None = None  # against harm of just the margin
    p_adjusted: float | None = None
    probability: float | None = None  # that any harm is within the margin
    withheld: bool = False  # the interval clears it, but a guard does not agree


class Comparison(Frozen, frozen=True):
    """One arm against the control on one metric."""

    difference: float | None
    difference_interval: Interval | None
    lift: float | None
    lift_interval: Interval | None
    p_value: float | None
    p_adjusted: float | None
    cohens_h: float | None
    prob_beats_control: float | None
    credible_difference: Interval | None
    credible_lift: Interval | None
    outcome: Outcome  # after correction and guards
    withheld: Literal["small-counts", "skew"] | None = None  # the guard that made it unclear
    guardrail: LimitState | None = None
    margin: NonInferiority | None = None
    min_effect_ruled_out: bool = False
    shrunk_lift: float | None = None  # the lift to expect after launch, given an archive
    shrunk_interval: Interval | None = None
    unavailable: dict[str, str] = {}


class Power(Frozen, frozen=True):
    """What the deciding test could see, for the leading arm against the control."""

    target: float  # 0.8
    detectable_difference: float | None  # signed, toward better
    detectable_lift: float | None
    basis: Literal["min-effect", "observed", "margin"]  # where the effect to plan for came from
    planned_difference: float | None
    planned_lift: float | None
    power: float | None  # at that effect and the actual size
    needed_size: int | None  # all arms together, split as in this test
    follow_up_size: int | None = None  # an arm, for the leader against the control alone
    expected_follow_up_size: int | None = None  # the same at the shrunk lift, given an archive
    textbook_size: int | None = None  # an arm, from Cohen's h: one comparison, uncorrected
    textbook_power: float | None = None  # from Cohen's h at the observed effect, uncorrected
    tightest_margin: float | None = None  # that a level arm would clear, where there is a margin
    size: int = 0  # the actual size: all arms together, less any units whose window is still open
    unavailable: dict[str, str] = {}


class Effect(Frozen, frozen=True):
    """A comparison within part of the data: one segment, or everything up to one date."""

    difference: float | None
    difference_interval: Interval | None
    lift: float | None
    lift_interval: Interval | None
    outcome: Outcome
    unavailable: dict[str, str] = {}


class Segment(Frozen, frozen=True):
    size: int
    effects: dict[str, Effect]  # by arm, corrected for every segment looked at
    sample_ratio: SampleRatio


class Breakdown(Frozen, frozen=True):
    """The segments of one column."""

    segments: dict[str, Segment]
    p_value: float | None  # of the effect being the same in every segment
    p_adjusted: float | None
    differs: bool
    arm: str | None = None  # where it differs: the arm whose effect does so most
    segment: str | None = None  # and the segment that lies furthest from the others
    regrouped: tuple[str, ...] = ()  # segments that took in groups too small to publish
    unpublished: int = 0  # segments left out as too small
    label: str | None = None  # the author's name for the column
    unavailable: dict[str, str] = {}


class TimePoint(Frozen, frozen=True):
    at: str | float
    size: int
    effects: dict[str, Effect]  # by arm: cumulative, with anytime-valid intervals


class PeriodEffects(Frozen, frozen=True):
    start: str | float  # an ISO date, elapsed time, or days since exposure
    end: str | float
    size: int
    effects: dict[str, Effect]  # by arm, corrected for the number of periods


class Trend(Frozen, frozen=True):
    """The effect in each period on its own, and one test of whether it rose or fell."""

    periods: tuple[PeriodEffects, ...]
    p_value: float | None
    p_adjusted: float | None  # for there being a trend of each kind
    drift: Outcome  # the way that the effect moved
    arm: str | None = None  # the one that was tested
    unavailable: dict[str, str] = {}


class MetricResult(Frozen, frozen=True):
    label: str
    type: str  # a key of METRIC_TYPES
    role: Literal["primary", "secondary", "guardrail"]
    better: Literal["higher", "lower"]
    method: str  # the test's name, for the reader
    variants: dict[str, Estimate]  # the control first
    comparisons: dict[str, Comparison]
    leader: str | None  # the treatment to feature: the verdict's, else the least expected loss
    unit: str | None = None
    of: str | None = None  # what a funnel step is a share of: "clicks"
    labelled: bool = True  # or else `label` is only its key
    quantile: float | None = None
    prior: tuple[float, float] | None = None  # a rate's Beta prior
    min_effect: float | None = None
    guardrail: float | None = None
    margin: float | None = None
    window: Interval | None = None  # in seconds from a unit's exposure, where its events count
    cap: float | None = None  # the value, not the quantile
    variance_saved: dict[Literal["cap", "cuped"], float] = {}
    caveats: tuple[str, ...] = ()  # whole sentences, such as that totals cannot show skew
    power: Power | None = None
    segments: dict[str, Breakdown] = {}
    timeline: tuple[TimePoint, ...] = ()
    trends: dict[TrendAxis, Trend] = {}  # of the primary metric
    contenders: tuple[str, ...] = ()  # with no control: the arms not told apart from the best
    unranked: tuple[str, ...] = ()  # arms whose chance of being best would come from the prior

    @property
    def kind(self) -> MetricType:
        return METRIC_TYPES[self.type]

    def __reduce__(self) -> tuple[Any, ...]:
        """As MessagePack, since its effects take longer to pickle than to work out."""
        return partial(msgspec.msgpack.decode, type=MetricResult), (msgspec.msgpack.encode(self),)


class Ruling(Frozen, frozen=True, kw_only=True):
    """The decision and what qualifies it, before it is put into words."""

    decision: Decision
    variant: str | None
    ties: tuple[str, ...] = ()  # arms that `variant` cannot be told apart from
    unresolved_guardrails: tuple[str, ...] = ()  # metric names
    ruled_out: dict[str, Grounds] = {}
    # How often identical arms show as strong a lead (`promising`), or pass an opt-in rule.
    chance: float | None = None
    doubted: Decision | None = None  # what the decision would be but for a warning


class Verdict(Ruling, frozen=True):
    decision: Decision  # repeated, so that these four come first in results.json
    variant: str | None
    text: str  # one plain sentence
    next_step: str  # what to do about it


class Worth(Frozen, frozen=True):
    """What launching `variant` would change over the audience, on one metric."""

    variant: str
    metric: str
    audience: int
    per: str | None
    extra: float  # events, or the metric's own unit
    extra_interval: Interval
    money: float | None = None
    money_interval: Interval | None = None
    currency: str | None = None


class Alternative(Frozen, frozen=True):
    """The verdict under another defensible analysis."""

    change: str  # "Without capping"
    decision: Decision
    variant: str | None
    lift: float | None
    prob_beats_control: float | None
    holds: bool
    uses_prior: bool = False


class Settings(Frozen, frozen=True):
    alpha: float
    alternative: Literal["two-sided", "one-sided"]
    correction: Correction
    baseline: Literal["first", "lowest"] | None  # where set, the text says baseline, not control
    status: Status
    anytime_valid: bool
    rule: Rule
    units: str  # a plural noun: "users"
    comparisons: int  # how many the correction covers
    uncorrected_error_rate: float  # of that many independent tests
    planned_size: int | None = None
    uncontrolled: bool = False
    days_as_units: bool = False
    stratification: Stratification | None = None
    threshold: float | None = None
    above_mean_lift: bool = False


class CollectionPrior(Frozen, frozen=True):
    """The spread of true effects in a collection, on the log scale."""

    sd: float  # of an arm about its test's level, in the median test
    tests: int  # rounded down to two figures
    mean: float = 0.0  # treatments' shift over their control, toward better
    collection: str | None = None  # its slug, unless it is unlisted
    unevenness: float = 0.0  # how much `sd` differs between tests: the sd of its log


class Provenance(Frozen, frozen=True):
    version: str
    data_digest: str | None = None
    rows: RowCounts | None = None


class Curve(Frozen, frozen=True):
    x: tuple[float, ...]
    y: tuple[float, ...]


class Curves(Frozen, frozen=True):
    """One metric's points to plot. They are left out of results.json."""

    posteriors: dict[str, Curve] = {}
    prior: Curve | None = None  # only where it would show
    effect: Curve | None = None  # the posterior of the leader's lift, or else of its difference
    effect_is_lift: bool = True
    power: Curve | None = None  # against the size of all arms together


class ArmInfo(Frozen, frozen=True):
    label: str  # distinct among the arms, and short enough for a sentence or a chart
    size: int
    description: str | None = None  # the author's, or the whole of a label that was shortened


class Findings(Frozen, frozen=True):
    """All of a result but the words of its verdict, which are written from this."""

    schema: int
    title: str
    control: str
    primary: str  # the deciding metric's name
    verdict: Ruling
    arms: dict[str, ArmInfo]  # the control first
    checks: Checks
    metrics: dict[str, MetricResult]
    settings: Settings
    provenance: Provenance
    worth: Worth | None = None
    further_worth: tuple[Worth, ...] = ()  # on other metrics that have a `value`
    robustness: tuple[Alternative, ...] = ()
    archive_prior: CollectionPrior | None = None
    curves: dict[str, Curves] = {}
    period: Period | None = None
    progress: Progress | None = None
    plan: Plan | None = None
    decided: Decided | None = None
    unmeasured: dict[str, str] = {}  # the labels of the site's guardrails that the data lacks


class Result(Findings, frozen=True):
    verdict: Verdict
