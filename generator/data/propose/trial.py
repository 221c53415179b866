"""Reads the data as a build would, so that its questions are met now and not later."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generator.data.propose.choices import Answer, Ask, Candidate, Question, choose
from generator.data.propose.model import Proposal, ProposedMetric
from generator.data.propose.writing import as_values
from generator.data.summarise import summarise, summarise_collection
from generator.definition.schema import Experiment
from generator.definition.validation import validate
from generator.problems import Problem, ProblemError

_MOST_ROUNDS = 12


def settle(proposal: Proposal, folder: Path, ask: Ask | None) -> None:
    """Answers what a build would ask, and notes any problem that is left."""
    proposal.problems = _problems(as_values(proposal), folder)


def _problems(values: dict[str, Any], folder: Path) -> Sequence[Problem]:
    try:
        experiment = validate(Experiment, values)
        (summarise_collection if experiment.collection else summarise)(experiment, folder)
    except ProblemError as error:
        return error.problems
    return ()
