"""`liftlog analyze`."""

from pathlib import Path

import click

from generator.cli.arguments import definition_file
from generator.cli.console import progress
from generator.cli.reminders import remind_of_old_data
from generator.text.life import running_to


@click.command()
@click.argument("file", callback=definition_file)
@click.option("--json", "as_json", is_flag=True, help="Print its results.json and nothing else.")
def analyze(file: Path, as_json: bool) -> None:
    """Show one definition's verdict and tables. FILE is its path or its slug."""
    from generator.model.planned import PlannedTest
    from generator.model.results import Result
    from generator.pipeline.alone import analyse_file
    from generator.pipeline.workers import Workers

    with progress() as report:
        result = analyse_file(file, Workers(None, report))
    if as_json:
        from generator.pages.downloads import results_json

        click.echo(results_json(result), nl=False)
    elif isinstance(result, Result):
        from generator.text.terminal import print_result

        print_result(result)
        remind_of_old_data(file.stem, running_to(result))
    elif isinstance(result, PlannedTest):
        from generator.text.terminal_planned import print_planned

        print_planned(result)
    else:
        from generator.text.terminal_overview import print_overview

        print_overview(result)
