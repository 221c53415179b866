"""`liftlog new`."""

import datetime
import os
import re
from dataclasses import replace
from pathlib import Path

import click

from generator.cli.console import say
from generator.problems import Problem, ProblemError, amending

_FOLDER = Path("content", "experiments")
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


def _checked_name(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    name = name.removesuffix(".md").strip()
    if not re.fullmatch(r"[^\W_][\w -]{0,99}", name):
        raise click.BadParameter("Use letters, digits and hyphens, like new-checkout.")
    return name


@click.command()
@click.argument("name", metavar="SLUG", callback=_checked_name)
@click.option(
    "--data",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A data file whose columns to propose.",
)
@click.option("--sheet", help="Its sheet, if it is a workbook with several tables.")
@click.option("--encoding", help="Its encoding, if not UTF-8, like cp1252 or utf-16.")
def new(name: str, data: Path | None, sheet: str | None, encoding: str | None) -> None:
    """Write an experiment's definition, ready to edit."""
    from generator.data.propose.proposal import yaml_text

    if (sheet or encoding) and not data:
        raise click.UsageError("--sheet and --encoding describe the file that --data names.")
    slug = "-".join(name.lower().split()) if " " in name else name
    file = _FOLDER / f"{slug}.md"
    if not _FOLDER.parent.is_dir():
        remedy = "Run liftlog in the project's folder, or start a project with `liftlog init`."
        raise ProblemError(Problem("There is no content/ folder here.", remedy))
    if os.path.lexists(file):
        raise ProblemError(
            Problem("It exists already.", "Choose another slug.", file=file.as_posix())
        )
    _FOLDER.mkdir(exist_ok=True)
    keys = _proposed(data, sheet, encoding) if data else _TYPED_TOTALS
    title = yaml_text(name if " " in name else re.sub(r"[-_]+", " ", name).capitalize())
    with file.open("x", encoding="utf-8") as definition:
        definition.write(f"---\ntitle: {title}\ndate: {datetime.date.today()}\n{keys}---\n")
    step = "Name the control in it" if "# control:" in keys else "Check it"
    say(f"Wrote {file.as_posix()}. {step}, then run: liftlog analyze {slug}")


def _proposed(file: Path, sheet: str | None, encoding: str | None) -> str:
    from generator.data.propose.proposal import propose
    from generator.definition.schema import Data
    from generator.definition.validation import validate

    def for_command_line(problem: Problem) -> Problem:
        """Names options in place of keys, since no definition exists yet."""
        remedy = re.sub(r"`data\.(sheet|encoding)`", r"--\1", problem.remedy)
        return replace(problem, remedy=remedy, file=problem.file or str(file))

    path = Path(os.path.relpath(file.resolve(), _FOLDER.resolve())).as_posix()
    with amending(for_command_line):
        data = validate(Data, {"path": path, "sheet": sheet, "encoding": encoding})
        return propose(data, _FOLDER)
