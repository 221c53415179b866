"""What `liftlog new` asks and says as it proposes a definition for some data."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from generator.cli.console import printable, say
from generator.data.propose.choices import KeyQuestion
from generator.data.propose.model import Given, Proposal
from generator.data.propose.proposal import propose
from generator.data.propose.starting import started
from generator.names import find, suggest
from generator.pipeline.loading import load_file
from generator.pipeline.transaction import replace_file
from generator.problems import Problem, ProblemError, amending


def proposal_for(files: Sequence[Path], folder: Path, given: Given) -> Proposal:
    def for_command_line(problem: Problem) -> Problem:
        """Names options in place of keys, since no definition exists yet."""
        remedy = re.sub(r"`data\.(sheet|encoding)`", r"--\1", problem.remedy)
        return replace(problem, remedy=remedy, file=problem.file or str(files[0]))

    in_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    with amending(for_command_line):
        return propose(files, folder, given, _prompt if in_terminal else None)


def start_planned(file: Path, files: Sequence[Path], given: Given) -> bool:
    """Gives a definition its data, if it is of a planned test that names none."""
    plan = load_file(file)
    experiment = plan.experiment
    if experiment.status != "planned" or experiment.data or ("status",) not in plan.document.lines:
        return False
    control = given.control or experiment.control
    given = replace(given, control=control, planned=experiment.metrics)
    proposal = proposal_for(files, file.parent, given)
    explain(proposal)
    if proposal.questions:
        remedy = "Run this in a terminal to answer, or use --variant, --control and --metric."
        raise ProblemError(Problem("It is left as it was.", remedy, file=file.as_posix()))
    text = started(file.read_text(encoding="utf-8-sig"), plan.document, proposal)
    replace_file(file, text.encode())
    return True


def _prompt(question: KeyQuestion) -> str:
    offered = [candidate.value for candidate in question.candidates]
    numbered = not any(value.isdigit() for value in offered)  # or 1 could mean two of them
    by_number = {str(n): value for n, value in enumerate(offered, 1) if numbered}
    say(question.text)
    for number, candidate in enumerate(question.candidates, 1):
        why = f": {candidate.why}" if candidate.why else ""
        say(f"  {f'{number}. ' * numbered}{candidate.value}{why}")
    while True:
        typed = click.prompt(f"Answer [{printable(offered[0])}]", "", show_default=False).strip()
        answer = by_number.get(typed) or find(typed or offered[0], question.others)
        if answer is not None:
            return answer
        say(suggest(typed, question.others))


def explain(proposal: Proposal) -> None:
    """Says what was chosen and why, and then what is still in doubt."""
    for key, answer in proposal.answers.items():
        if answer.why and not answer.open:
            say(f"{'.'.join(map(str, key))}: {answer.value} ({answer.why})")
    if not proposal.deciding:
        first = proposal.metrics[0]
        better = f"{first.keys.get('better', 'higher')} is taken as better"
        role = f"it holds the plan's {first.planned_as}" if first.planned_as else better
        reasons = filter(None, (first.why, role))
        say(f"deciding metric: {first.name} ({'; '.join(reasons)})")
    for question in proposal.questions.values():
        say(f"Not sure. {question.text}")
        for candidate in question.candidates:
            say(f"  {candidate.value}" + f": {candidate.why}" * bool(candidate.why))
    for problem in proposal.problems:
        say(f"Before it can build: {problem.cause}\n  {problem.remedy}")
