"""The commands that build the site: `build`, `check` and `serve`."""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import click

from generator.cli.arguments import site_address
from generator.cli.console import contents, progress, say, show_problems
from generator.cli.reminders import point_to_private_links, remind, show_notes, warn_of_fonts
from generator.definition.sources import read_settings
from generator.pipeline import run
from generator.pipeline.options import BuildOptions
from generator.text.numbers import counted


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
    start = time.perf_counter()
    options = BuildOptions(Path.cwd(), output.absolute(), base_url, drafts, not no_cache, jobs)
    with progress() as report:
        built = run.build(options, report)
    changes = f"{counted(built.written, 'file')} written, {built.removed:,} removed"
    seconds = time.perf_counter() - start
    say(f"Built {contents(built)} in {seconds:.1f} s ({changes}).")
    if not built.private:
        say(f"Open {output / 'index.html'}")
    point_to_private_links(built)
    show_notes(built)
    remind(built.pages)
    warn_of_fonts(built)


@click.command()
@click.option("--drafts", is_flag=True, help="Check drafts too.")
def check(drafts: bool) -> None:
    """Validate definitions, data and links; write no site."""
    with progress() as report:
        built = run.build(BuildOptions(Path.cwd(), output=None, drafts=drafts), report)
    say(f"No problems in {contents(built)}.")
    show_notes(built)
    remind(built.pages)
    warn_of_fonts(built)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="[8000, or any free port]")
@click.option("--open", "open_browser", is_flag=True, help="Open the preview in a browser.")
def serve(port: int | None, open_browser: bool) -> None:
    """Preview the site with its drafts, reloading on save."""
    from generator.publish.preview import rebuilds, start_server

    read_settings(Path.cwd())  # refuses a folder that is no project
    server = start_server(Path.cwd(), port)
    # Python exits by the signal if a KeyboardInterrupt, even a caught one, passed through an exec.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt):
        outcomes = rebuilds(Path.cwd(), server, progress)
        for count, outcome in enumerate(outcomes):
            if isinstance(outcome, tuple):
                show_problems(outcome)
            elif outcome.written or not count:
                say(f"Built {contents(outcome)} ({counted(outcome.written, 'file')} written).")
                warn_of_fonts(outcome)
            if not count:
                say(f"Serving {server.url} (Ctrl-C stops it)")
                for page in () if isinstance(outcome, tuple) or outcome.private else outcome.pages:
                    if page.private:  # no index lists it
                        say(f"Private, but not encrypted here: {server.url}{quote(page.url)}")
                if open_browser:
                    click.launch(server.url)
