"""`liftlog analyze`."""

from pathlib import Path

import click

from generator.cli.console import progress


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print its results.json and nothing else.")
def analyze(file: Path, as_json: bool) -> None:
    """Show one definition's verdict and tables."""
    from generator.build.single import analyse_file
    from generator.build.workers import Workers
    from generator.model.results import Result

    with progress() as report:
        result = analyse_file(file, Workers(None, report))
    if isinstance(result, Result) and as_json:
        from generator.pages.downloads import results_json

        click.echo(results_json(result), nl=False)
    elif isinstance(result, Result):
        from generator.terminal.report import print_result

        print_result(result)
    elif as_json:
        from generator.pages.archive import overview_json

        click.echo(overview_json(result), nl=False)
    else:
        from generator.terminal.archive import print_overview

        print_overview(result)
