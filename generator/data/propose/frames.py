"""A definition for tables in memory, as the keys that `analyze` takes with them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from generator.data.propose.model import Given, Proposal
from generator.data.propose.proposal import propose
from generator.data.propose.writing import as_values
from generator.names import listed
from generator.problems import Problem, ProblemError, amending, raise_any

_MAIN = "exposures"
_ARGUMENTS = {"variant", "control", "metrics", "unit_id"}


def frame_definition(frame: object, logs: Mapping[str, object], given: Given) -> dict[str, Any]:
    """Raises what `liftlog new` would ask, since a guess in a dict would pass for a finding."""
    # Proposals name a log after its file, so each is given a path that holds only its name.
    frames = {_MAIN: frame} | {f"{name}.log": own for name, own in logs.items()}
    with amending(_in_python):
        proposal = propose(list(map(Path, frames)), Path(), replace(given, frames=frames), None)
    if logs and "events" not in proposal.source:
        cause = "The frames under `events` could not be joined to the exposures."
        raise ProblemError(Problem(cause, "Each frame needs the units' ids and a column of times."))
    raise_any([*_questions(proposal), *proposal.problems])
    values = as_values(proposal)
    del values["title"], values["data"]["path"]
    names = {}
    for name, log in list(values["data"].get("events", {}).items()):
        path = log.pop("path")
        names[name] = name if path == _MAIN else path.removesuffix(".log")
        values["data"]["events"][names[name]] = values["data"]["events"].pop(name)
    for keys in (keys for keys in values["metrics"].values() if "from" in keys):
        keys["from"] = names[keys["from"]]
    return values


def _questions(proposal: Proposal) -> Iterator[Problem]:
    for key, question in proposal.questions.items():
        guesses = [candidate.value for candidate in question.candidates]
        remedy = f"Perhaps {listed(guesses)}. Write the definition by hand, as in docs/python.md."
        if (argument := key[-1]) in _ARGUMENTS:
            example = guesses[:1] if argument == "metrics" else guesses[0]
            remedy = f"Choose from {listed(guesses)}, like {argument}={example!r}."
        yield Problem(question.text, remedy)


def _in_python(problem: Problem) -> Problem:
    def renamed(text: str) -> str:
        for argument in _ARGUMENTS:
            text = text.replace(
                f"--{argument.replace('_', '-').removesuffix('s')}", f"`{argument}`"
            )
        return text

    return replace(problem, cause=renamed(problem.cause), remedy=renamed(problem.remedy))
