"""What the checks found: whether a test was sound, and if not, where it went wrong."""

from typing import Literal

from generator.model.frozen import Frozen

CheckStatus = Literal["passed", "skipped", "warning", "failed", "waived"]


class SampleRatio(Frozen, frozen=True):
    statistic: float | None
    p_value: float | None
    passed: bool | None  # None where the check was skipped
    planned: dict[str, float] = {}  # shares by arm
    observed: dict[str, float] = {}
    assumed_equal: bool = False  # no allocation was given
    unavailable: dict[str, str] = {}


class Crossover(Frozen, frozen=True):
    """Units seen in more than one arm."""

    units: int
    share: float
    passed: bool


class KeyFigure(Frozen, frozen=True):
    label: str
    value: str
    detail: str = ""
    tone: str = ""  # "better" or "worse", where the evidence is clear


class SplitTable(Frozen, frozen=True):
    """Each arm's share of the units in each period or segment. Small groups are pooled."""

    arm: str  # the one whose share is in question
    groups: tuple[str | float, ...]  # the name of each segment, or the start of each period
    sizes: tuple[int, ...]
    shares: dict[str, tuple[float, ...]]  # by arm
    column: str | None = None  # of the segments
    changes: tuple[int, ...] = ()  # the places in `groups` at which a new split begins


class Check(Frozen, frozen=True):
    name: str
    status: CheckStatus
    text: str  # what was seen; for a fault, also its likely causes and the remedy
    label: str
    p_value: float | None = None
    # The rest is given only for a fault, even a waived one.
    finding: str = ""  # a clause that can follow "because"
    remedy: str = ""
    lines: str = ""  # what to add to the definition, if the design was intended
    metrics: tuple[str, ...] = ()  # those that a warning puts in doubt; empty means all
    figure: KeyFigure | None = None
    split: SplitTable | None = None
    waiver: str = ""  # the author's reason

    @property
    def diagnosis(self) -> str:
        return self.text.removesuffix(self.remedy).strip()


class Checks(Frozen, frozen=True):
    sample_ratio: SampleRatio
    crossover: Crossover | None = None
    all: tuple[Check, ...] = ()

    def having(self, *statuses: CheckStatus) -> list[Check]:
        return [check for check in self.all if check.status in statuses]

    @property
    def failed(self) -> list[Check]:
        return self.having("failed")

    @property
    def uneven_split(self) -> SplitTable | None:
        """The split by date or by segment that a check found fault with, a failure's first."""
        faults = (*self.failed, *self.flagged)
        return next((check.split for check in faults if check.split), None)

    @property
    def flagged(self) -> list[Check]:
        """Those that must be shown wherever the verdict is."""
        return self.having("failed", "warning", "waived")
