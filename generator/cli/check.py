"""`liftlog check`."""

from pathlib import Path

import click

from generator.cli.console import contents, progress, say


@click.command()
@click.option("--drafts", is_flag=True, help="Check drafts too.")
def check(drafts: bool) -> None:
    """Validate definitions, data and links; write no site."""
    from generator.pipeline.options import BuildOptions
    from generator.pipeline.run import build

    with progress() as report:
        built = build(BuildOptions(Path.cwd(), output=None, drafts=drafts), report)
    say(f"No problems in {contents(built)}.")
