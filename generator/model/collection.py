"""What a collection of tests says as a whole, on its primary metric.

Every part of an overview is optional: it is absent where the data cannot support it, and a chart's
request carries only the part that it draws.
"""

from collections.abc import Sequence
from typing import Literal

from generator.model.frozen import Frozen
from generator.model.life import Decided, Status
from generator.model.results import CollectionPrior, Decision, Interval, Outcome

CalendarUnit = Literal["day", "week", "month", "quarter", "year"]

MIN_PRIOR_TESTS = 20
MIN_TRAIT_TESTS = 5
# One over an arm's variance, averaged over its test: for a rate, about the events in an arm.
# Below this, logs are far from normal and would pull the fitted spread toward zero.
_LEAST_PRECISION = 5


def is_precise(logs: Sequence[tuple[float, float]]) -> bool:
    """Whether a test's log estimates, each with its variance, are good enough to be pooled."""
    if not logs or not all(variance > 0 for _, variance in logs):
        return False
    return sum(1 / variance for _, variance in logs) / len(logs) >= _LEAST_PRECISION


class FlaggedCheck(Frozen, frozen=True):
    """A check that failed, warned or was waived."""

    name: str
    label: str
    status: str
    waiver: str = ""  # the author's reason

    @property
    def key(self) -> str:
        """Its value in the table's filter."""
        return f"{self.status}-{self.name}"


class ResultRow(Frozen, frozen=True):
    """One test's line in the overview. Its figures are the leading arm's against the control."""

    id: str
    title: str
    decision: Decision | None  # None where the test could not be analysed
    reason: str | None = None  # why not
    remedy: str | None = None  # how to correct or settle that
    date: str | None = None
    arms: int | None = None
    size: int | None = None
    sample_ratio_p: float | None = None
    sample_ratio_passed: bool | None = None
    leader: str | None = None  # the arm's name; no arm leads an invalid test
    lift: float | None = None
    lift_interval: Interval | None = None
    shrunk_lift: float | None = None
    p_value: float | None = None  # corrected for the test's own arms
    q_value: float | None = None  # a winner's, corrected for the whole collection
    detectable_lift: float | None = None
    leader_label: str | None = None
    leader_description: str | None = None  # such as a headline that is too long for a label
    outcome: Outcome | None = None
    in_suspect_period: bool = False  # it passed, but many tests of its time did not
    checks: tuple[FlaggedCheck, ...] = ()
    margin: float | None = None  # where set, the test sought no winner, and `ship` means safe
    # Only a separate test has these.
    metric: str | None = None  # the primary's label
    status: Status | None = None
    decided: Decided | None = None
    learned: str | None = None
    cautions: tuple[str, ...] = ()  # such as that it was not analysed as planned

    @property
    def is_under_way(self) -> bool:
        return self.status in ("planned", "running")

    @property
    def is_valid(self) -> bool:
        """Whether the test is over, and passed its checks."""
        return self.decision not in (None, "invalid") and not self.is_under_way

    @property
    def is_safe(self) -> bool:
        """Whether its verdict to ship means only that the change is within its margin."""
        return self.decision == "ship" and bool(self.margin)

    @property
    def could_win(self) -> bool:
        """A test with a margin asks only whether a change is safe."""
        return self.is_valid and not self.margin


class Wins(Frozen, frozen=True):
    valid: int  # tests that sought a winner and passed their checks
    found: int  # those whose verdict is to ship
    surviving: int  # after Benjamini-Hochberg


class Histogram(Frozen, frozen=True):
    """Equal bins of a fraction. The few values beyond them are left out."""

    start: float
    step: float
    counts: tuple[int, ...]
    total: int  # those left out included
    median: float

    @property
    def edges(self) -> list[float]:
        return [self.start + self.step * index for index in range(len(self.counts) + 1)]


class Effects(Frozen, frozen=True):
    """The lifts of the valid tests' leading arms."""

    observed: Histogram
    middle: tuple[float, float]  # the 10th and 90th percentiles
    shrunk: Histogram | None = None  # on the same bins


class Sensitivity(Frozen, frozen=True):
    """The smallest lifts that the valid tests could detect, without their sign."""

    detectable: Histogram
    wanted: float
    basis: Literal["min-effect", "typical", "convention"]  # where `wanted` came from
    too_small: int


class FaultTimeline(Frozen, frozen=True):
    """Sample-ratio failures in consecutive periods."""

    period: CalendarUnit
    starts: tuple[str, ...]  # ISO
    checked: tuple[int, ...]
    failed: tuple[int, ...]
    stretch: tuple[int, int] | None = None  # the first and last period of a cluster


class Curse(Frozen, frozen=True):
    """The leading arms of tests with one verdict. Lifts are geometric means."""

    tests: int
    observed: float
    shrunk: float


class Trait(Frozen, frozen=True):
    """Arms with a trait against arms without it, within tests, pooled."""

    tests: int  # valid tests with arms of both kinds
    lift: float | None = None  # None with too few
    interval: tuple[float, float] | None = None
    spread: float | None = None  # the sd of the log effect between tests

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] * self.interval[1] > 0


class Overview(Frozen, frozen=True):
    title: str = ""
    text: str = ""  # the collection's finding in one sentence
    metric: str = ""  # the primary's label
    better: Literal["higher", "lower"] = "higher"
    reference: Literal["control", "baseline"] = "control"
    alpha: float = 0.05
    assumed_equal: bool = False  # no allocation was given
    verdicts: dict[Decision, int] = {}
    wins: Wins | None = None
    prior: CollectionPrior | None = None
    curse: dict[Decision, Curse] = {}
    effects: Effects | None = None
    sensitivity: Sensitivity | None = None
    faults: FaultTimeline | None = None
    traits: dict[str, Trait] = {}
    rows: tuple[ResultRow, ...] = ()


class MemberResult(Frozen, frozen=True):
    row: ResultRow
    report: bytes  # in MessagePack, as thousands wait to be rendered; empty if it has none
