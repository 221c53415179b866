"""`liftlog new`."""

import datetime
import os
import re
from pathlib import Path

import click

from generator.problems import Problem, ProblemError

_FOLDER = Path("content", "experiments")


def _checked_slug(_context: click.Context, _parameter: click.Parameter, slug: str) -> str:
    slug = slug.removesuffix(".md")
    if not re.fullmatch(r"[^\W_][\w-]{0,99}", slug):
        raise click.BadParameter("Use letters, digits and hyphens, like new-checkout.")
    return slug


@click.command()
@click.argument("slug", callback=_checked_slug)
@click.option(
    "--data",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A data file whose columns to propose.",
)
def new(slug: str, data: Path | None) -> None:
    """Write an experiment's definition, ready to edit."""
    from generator.data.proposal import TYPED_TOTALS, propose, yaml_text

    file = _FOLDER / f"{slug}.md"
    if not _FOLDER.parent.is_dir():
        remedy = "Run liftlog in the project's folder, or start a project with `liftlog init`."
        raise ProblemError(Problem("There is no content/ folder here.", remedy))
    if os.path.lexists(file):
        raise ProblemError(
            Problem("It exists already.", "Choose another slug.", file=file.as_posix())
        )
    keys = TYPED_TOTALS
    if data:
        keys = propose(data, Path(os.path.relpath(data.resolve(), _FOLDER.resolve())).as_posix())
    title = yaml_text(re.sub(r"[-_]+", " ", slug).capitalize())
    _FOLDER.mkdir(exist_ok=True)
    with file.open("x", encoding="utf-8") as definition:
        definition.write(f"---\ntitle: {title}\ndate: {datetime.date.today()}\n{keys}---\n")
    step = "Name the control in it" if "# control:" in keys else "Check it"
    click.echo(f"Wrote {file.as_posix()}. {step}, then run: liftlog analyze {file.as_posix()}")
