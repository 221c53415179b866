"""`liftlog init`."""

from pathlib import Path

import click

from generator.cli.console import as_argument, say
from generator.windows import IS_WINDOWS


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@click.option("--install-from", metavar="URL", help="The git or wheel URL for the workflow to use.")
def init(folder: Path, install_from: str | None) -> None:
    """Start a small project that builds at once. Nothing is overwritten."""
    from generator.publish.starter import WORKFLOW, installed_from, requirement, write_starter

    source = requirement(install_from) if install_from else installed_from()
    if install_from and not source:
        raise click.BadParameter("give an https or GitHub URL", param_hint="--install-from")
    written = write_starter(folder, source)
    for name, is_new in written.items():
        say(f"{'Wrote' if is_new else 'Kept your'} {folder / name}")
    if written[WORKFLOW] and not source:
        say(
            "\nThis copy of liftlog came from no address that GitHub can reach. To publish by the"
            f"\nworkflow, set LIFTLOG_SOURCE in {WORKFLOW}. `liftlog publish` works without it."
        )
    then = "\n      " if IS_WINDOWS else " && "  # Windows PowerShell has no &&, and cmd no ;
    enter = "" if folder == Path() else f"cd {as_argument(str(folder))}{then}"
    say(f"\nNext: {enter}liftlog serve")
