"""A test that has no results yet. Its keys have the names and meanings of a result's."""

from typing import Literal

from generator.model.frozen import Frozen
from generator.model.life import Plan
from generator.model.plans import Correction
from generator.model.results import ArmInfo, Curve, Provenance, Rule


class PlannedMetric(Frozen, frozen=True):
    label: str
    type: str
    role: Literal["primary", "secondary", "guardrail"]
    better: Literal["higher", "lower"]
    unit: str | None = None
    min_effect: float | None = None
    guardrail: float | None = None
    margin: float | None = None
    labelled: bool = True  # or else `label` is only its key


class PlannedSettings(Frozen, frozen=True):
    alpha: float
    alternative: Literal["two-sided", "one-sided"]
    correction: Correction
    baseline: Literal["first", "lowest"] | None
    status: Literal["planned", "running"]
    rule: Rule
    units: str
    planned_size: int | None = None
    threshold: float | None = None
    above_mean_lift: bool = False


class PlannedVerdict(Frozen, frozen=True):
    decision: Literal["planned"]
    variant: None
    text: str
    next_step: str


class Waiting(Frozen, frozen=True):
    """A test that is running, but whose units are all too recent to have a result."""

    sizes: dict[str, int]
    through: str  # the last day of the data
    due: str  # the day on which the first window closes


class PlannedTest(Frozen, frozen=True, tag=True):
    schema: int
    title: str
    control: str
    primary: str
    verdict: PlannedVerdict
    arms: dict[str, ArmInfo]  # the control first, each of size 0 unless it is `waiting`
    metrics: dict[str, PlannedMetric]
    settings: PlannedSettings
    provenance: Provenance
    plan: Plan
    shares: dict[str, float]  # the planned split; empty where the definition does not fix it
    power_curve: Curve | None = None
    waiting: Waiting | None = None

    @property
    def label(self) -> str:
        return self.settings.status.capitalize()
