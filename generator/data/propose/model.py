"""A proposed definition, with the reason for each key and the questions that are still open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from generator.data.propose.choices import KeyAnswer, KeyQuestion
from generator.definition.design import Metric
from generator.problems import Key, Problem

Value = str | Sequence["Value"] | Mapping[str, "Value"]


@dataclass(frozen=True)
class Given:
    """What the user has said already."""

    variant: str | None = None
    control: str | None = None
    metrics: Sequence[str] = ()
    unit_id: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    planned: Mapping[str, Metric] = field(default_factory=dict)  # the data may name them otherwise
    frames: Mapping[str, object] = field(default_factory=dict)  # by the path that each stands for


@dataclass
class ProposedMetric:
    name: str
    keys: dict[str, Value]
    why: str = ""
    used: bool = True  # otherwise it is only offered, in a comment
    open: KeyQuestion | None = None  # about one of its keys
    asked_for: bool = False
    blank: str | None = None  # what a blank is known to mean, should a build ask
    derived: str | None = None  # the SQL for a column that the file lacks
    planned_as: str | None = None  # its name in the plan


@dataclass
class Proposal:
    source: dict[str, Value]  # the keys under `data` that say where the rows are
    answers: dict[Key, KeyAnswer] = field(default_factory=dict)  # every other key but these:
    metrics: list[ProposedMetric] = field(default_factory=list)
    offered: dict[Key, KeyAnswer] = field(default_factory=dict)  # in comments, and not needed
    likely: dict[str, str] = field(default_factory=dict)  # guesses, should a build ask
    segments: list[str] = field(default_factory=list)
    deciding: KeyQuestion | None = None  # open, about which metric comes first
    problems: Sequence[Problem] = ()  # what would still stop a build

    @property
    def questions(self) -> dict[Key, KeyQuestion]:
        found = {key: answer.open for key, answer in self.answers.items()}
        found["metrics",] = self.deciding
        found |= {("metrics", m.name): m.open for m in self.metrics if m.used}
        return {key: question for key, question in found.items() if question}
