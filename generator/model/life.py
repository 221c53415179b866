"""What a result says of a test's life: its plan, the dates that it ran, and the team's decision."""

from typing import Literal

from generator.model.frozen import Frozen
from generator.model.plans import SizePlan

Status = Literal["planned", "running", "finished"]


class Period(Frozen, frozen=True):
    """The first and last date in the data, in ISO form."""

    first: str
    last: str


class Decided(Frozen, frozen=True):
    """What the team did, and how that stands with the verdict."""

    arm: str  # the one that everyone got
    launched: bool  # false where that was the control
    evidence: Literal["agrees", "unclear", "disagrees"]
    label: str  # for a badge: "Launched"
    text: str  # one sentence, which says so where the evidence does not agree
    date: str | None = None  # ISO
    why: str | None = None


class Progress(Frozen, frozen=True):
    """How far a running test has come."""

    share: float  # of the planned size
    days_left: int | None  # at its recent pace, or else at the planned one
    finish: str | None  # the ISO date, where the data is dated


class Change(Frozen, frozen=True):
    """A setting that differs from the locked plan."""

    key: str  # "alpha", "metrics.spend.cap"
    text: str  # one sentence, with no query, path or column's name


class LockedVerdict(Frozen, frozen=True):
    """What the same data says under the locked plan."""

    decision: str
    variant: str | None
    text: str
    same: bool  # as the verdict that the report gives


class Plan(Frozen, frozen=True):
    """What was settled beforehand. `changes` is None unless the plan was locked."""

    sizing: SizePlan | None = None
    locked: str | None = None  # ISO
    locked_earlier: tuple[str, ...] = ()  # the dates of locks that this one replaced
    size_at_lock: int = 0  # units already in the data
    changes: tuple[Change, ...] | None = None
    verdict: LockedVerdict | None = None  # where something changed, and the data allows
