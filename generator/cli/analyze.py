"""`liftlog analyze`."""

import os
from pathlib import Path

import click

from generator.cli.console import progress
from generator.cli.reminders import remind_of_old_data
from generator.text.life import running_to


def definition_file(context: click.Context, parameter: click.Parameter, name: str) -> Path:
    by_slug = Path("content", "experiments", f"{name.removesuffix('.md')}.md")
    file = by_slug if not os.path.isfile(name) and os.path.isfile(by_slug) else Path(name)
    click.Path(exists=True, dir_okay=False).convert(file, parameter, context)
    return file


@click.command()
@click.argument("file", callback=definition_file)
@click.option("--json", "as_json", is_flag=True, help="Print its results.json and nothing else.")
def analyze(file: Path, as_json: bool) -> None:
    """Show one definition's verdict and tables. FILE is its path or its slug."""
    from generator.model.planned import PlannedTest
    from generator.model.results import Result
    from generator.pipeline.analyses import analyse_file
    from generator.pipeline.workers import Workers

    with progress() as report:
        result = analyse_file(file, Workers(None, report))
    if isinstance(result, Result) and as_json:
        from generator.pages.downloads import results_json

        click.echo(results_json(result), nl=False)
    elif isinstance(result, Result):
        from generator.text.terminal import print_result

        print_result(result)
        remind_of_old_data(file.stem, running_to(result))
    elif isinstance(result, PlannedTest) and as_json:
        from generator.pages.downloads import planned_json

        click.echo(planned_json(result), nl=False)
    elif isinstance(result, PlannedTest):
        from generator.text.terminal_planned import print_planned

        print_planned(result)
    elif as_json:
        from generator.pages.downloads import json_bytes

        click.echo(json_bytes(result), nl=False)
    else:
        from generator.text.terminal_overview import print_overview

        print_overview(result)
