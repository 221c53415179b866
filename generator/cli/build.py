"""`liftlog build`."""

import re
import time
from pathlib import Path

import click

from generator.cli.console import contents, progress, say
from generator.text.numbers import counted


def site_address(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    from generator.model.site import SITE_ADDRESS

    if url and not re.fullmatch(SITE_ADDRESS, url):
        raise click.BadParameter("give a full address, like https://example.github.io/reports/")
    return url.rstrip("/") + "/" if url else None


@click.command()
@click.option("--output", type=click.Path(path_type=Path), default="site", show_default=True)
@click.option("--base-url", callback=site_address, help="The site's address; overrides `url`.")
@click.option("--drafts", is_flag=True, help="Include pages marked `draft: true`.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--jobs", type=click.IntRange(min=1), help="At most this many processes.")
def build(
    output: Path, base_url: str | None, drafts: bool, no_cache: bool, jobs: int | None
) -> None:
    """Build the site."""
    from generator.pipeline import run
    from generator.pipeline.options import BuildOptions

    start = time.perf_counter()
    options = BuildOptions(Path.cwd(), output.absolute(), base_url, drafts, not no_cache, jobs)
    with progress() as report:
        built = run.build(options, report)
    changes = f"{counted(built.written, 'file')} written, {built.removed:,} removed"
    seconds = time.perf_counter() - start
    say(f"Built {contents(built)} in {seconds:.1f} s ({changes}).")
    say(f"Open {output / 'index.html'}")
