"""`liftlog serve`."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

from generator.cli.console import contents, progress, say, show_problems
from generator.text.numbers import counted


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="[8000, or any free port]")
@click.option("--open", "open_browser", is_flag=True, help="Open the preview in a browser.")
def serve(port: int | None, open_browser: bool) -> None:
    """Preview the site with its drafts, reloading on save."""
    from generator.definition.sources import read_settings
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
            if not count:
                say(f"Serving {server.url} (Ctrl-C stops it)")
                if open_browser:
                    click.launch(server.url)
