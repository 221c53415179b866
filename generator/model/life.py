"""What a result says of a test's life: its plan, the dates that it ran, and the team's decision."""

from typing import Literal

from generator.model.frozen import Frozen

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
