"""`liftlog new`."""

import datetime
import os
import re
from pathlib import Path
from typing import Any

import click

from generator.cli.console import say
from generator.definition.sources import EXPERIMENTS_FOLDER
from generator.problems import Problem, ProblemError
from generator.windows import is_reserved

_DATA_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_TYPED_TOTALS = """\
# Replace these made-up totals with yours, then remove `draft`.
draft: true
control: Old
variants:
  Old: {size: 1000, conversions: 50}
  New: {size: 1000, conversions: 50}
metrics:  # the first decides the verdict
  conversions: {type: rate}
"""
_PLAN = """\
status: planned  # when data comes, `liftlog new` with this slug and --data starts the test
hypothesis:  # what you expect, and why
owner:
# Name the arms as the data will, or leave that to the data:
# control: old
# variants: [old, new]
metrics:  # the first decides the verdict
  conversions: {type: rate}
# To size the test, give today's rate, the lift to detect and the new users a day:
# plan: {rate: 2.5%, lift: 20%, daily: 2000}
"""


def _checked_name(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    name = name.removesuffix(".md").strip()
    if not re.fullmatch(r"[^\W_][\w -]{0,99}", name):
        raise click.BadParameter("Use letters, digits and hyphens, like new-checkout.")
    if is_reserved(name):
        raise click.BadParameter(f"Windows keeps that name for a device. Try {name}-test.")
    return name


@click.command()
@click.argument("name", metavar="SLUG", callback=_checked_name)
@click.argument("more_files", metavar="", nargs=-1, type=_DATA_FILE)
@click.option(
    "--data",
    metavar="FILE...",
    multiple=True,
    type=_DATA_FILE,
    help="The data to propose a definition for: a file, or one for each arm.",
)
@click.option("--variant", metavar="COLUMN", help="The column that names the arm.")
@click.option("--control", metavar="ARM", help="The arm to compare the others with.")
@click.option(
    "--metric", "metrics", metavar="COLUMN", multiple=True, help="A metric. The first decides."
)
@click.option("--unit-id", metavar="COLUMN", help="The column that identifies a unit, or none.")
@click.option("--sheet", help="Its sheet, if it is a workbook with several tables.")
@click.option("--encoding", help="Its encoding, if not UTF-8, like cp1252 or utf-16.")
@click.option("--plan", is_flag=True, help="Start a test that has no data yet.")
def new(
    name: str, data: tuple[Path, ...], more_files: tuple[Path, ...], plan: bool, **given: Any
) -> None:
    """Write an experiment's definition, ready to edit, or give a planned test its data."""
    from generator.cli.proposing import explain, proposal_for, start_planned
    from generator.data.propose.model import Given
    from generator.data.propose.writing import front_matter, yaml_text

    if plan and (data or more_files or any(given.values())):
        raise click.UsageError("--plan is for a test with no data yet, and takes no other option.")
    if not data and (more_files or any(given.values())):
        raise click.UsageError("Name the data with --data, like --data results.csv.")
    slug = "-".join(name.lower().split()) if " " in name else name
    file = EXPERIMENTS_FOLDER / f"{slug}.md"
    if not EXPERIMENTS_FOLDER.parent.is_dir():
        remedy = "Run liftlog in the project's folder, or start a project with `liftlog init`."
        raise ProblemError(Problem("There is no content/ folder here.", remedy))
    files = list(dict.fromkeys((*data, *more_files)))
    if files and file.is_file() and start_planned(file, files, Given(**given)):
        say(f"Added the data to {file.as_posix()}. Check it, then run: liftlog analyze {slug}")
        return
    if os.path.lexists(file):
        raise ProblemError(
            Problem("It exists already.", "Choose another slug.", file=file.as_posix())
        )
    EXPERIMENTS_FOLDER.mkdir(exist_ok=True)
    proposal = proposal_for(files, EXPERIMENTS_FOLDER, Given(**given)) if files else None
    keys = front_matter(proposal) if proposal else _PLAN if plan else _TYPED_TOTALS
    title = yaml_text(name if " " in name else re.sub(r"[-_]+", " ", name).capitalize())
    with file.open("x", encoding="utf-8", newline="\n") as definition:
        definition.write(f"---\ntitle: {title}\ndate: {datetime.date.today()}\n{keys}---\n")
    if proposal:
        explain(proposal)
    step = "Settle the questions in it" if proposal and proposal.questions else "Check it"
    step = "Fill it in" if plan else step
    say(f"Wrote {file.as_posix()}. {step}, then run: liftlog analyze {slug}")
