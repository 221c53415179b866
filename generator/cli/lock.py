"""`liftlog lock`."""

import datetime
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from generator.cli.arguments import definition_file
from generator.cli.console import say
from generator.names import find
from generator.problems import Problem, ProblemError
from generator.text import numbers

if TYPE_CHECKING:
    from generator.pipeline.experiments import Definition


@click.command()
@click.argument("file", metavar="SLUG", callback=definition_file)
@click.option("--again", is_flag=True, help="Replace an earlier lock; the report will say so.")
def lock(file: Path, again: bool) -> None:
    """Record a test's plan, so that its report lists any later change."""
    from generator.definition import lock as locks
    from generator.model.planned import PlannedTest
    from generator.pipeline.loading import load_file
    from generator.pipeline.transaction import replace_file
    from generator.text.life import change_texts

    definition, target = load_file(file), locks.lock_file(file.as_posix())
    if definition.experiment.collection:
        cause, remedy = "A collection has no one plan to lock.", "Lock a single test's definition."
        raise ProblemError(Problem(cause, remedy, file=file.as_posix()))
    analysis = definition.analysis(None)
    found = analysis if isinstance(analysis, PlannedTest) else analysis.result
    last = definition.locked and definition.locked.lock
    if last and found.plan and not found.plan.changes:
        say(f"Nothing has changed since the plan was locked on {numbers.date(last.date)}.")
        return
    if last and found.plan and not again:
        cause = f"The plan was locked on {numbers.date(last.date)}, and has changed since."
        remedy = "Leave it, and the report lists the changes. To replace the lock, add --again."
        raise ProblemError(
            Problem(" ".join([cause, *change_texts(found.plan)]), remedy, file=target)
        )
    sizes = {name: arm.size for name, arm in found.arms.items()}
    if isinstance(found, PlannedTest):
        sizes = _sizes_so_far(definition)
    record = locks.Lock(
        version=locks.VERSION,
        date=datetime.date.today(),
        earlier=(*last.earlier, last.date) if last else (),
        size=sum(sizes.values()),
        arms=tuple(sizes) if len(sizes) > 1 else (),
        settings=locks.locked_settings(definition.document.values, definition.experiment),
    )
    replace_file(Path(target), locks.encode(record))
    say(f"Wrote {target}. Commit it now: it is a record, and git history is the proof.")
    if record.size:
        held = numbers.of_units(record.size, definition.experiment.units)
        say(f"The data already holds {held}, and the report will say so.")


def _sizes_so_far(definition: "Definition") -> dict[str, int]:
    """A test that is marked as planned may have data all the same."""
    from generator.definition.sizing import named_arms

    sizes = dict.fromkeys(named_arms(definition.experiment), 0)
    with suppress(ProblemError):
        arms = definition.read(definition.experiment).arms
        if len(arms) > 1:
            control = find(definition.experiment.control_name, arms)
            sizes = {name: arms[name].size for name in sorted(arms, key=lambda a: a != control)}
    return sizes
