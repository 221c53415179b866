"""`liftlog export`."""

import os
from pathlib import Path

import click

from generator.cli.console import progress, say


@click.command()
@click.argument("slug")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="[SLUG.html]")
def export(slug: str, output: Path | None) -> None:
    """Write one report as one self-contained HTML file.

    SLUG is a page's file, its name without .md, or COLLECTION/ID for one test of a collection.
    """
    from generator.pages.urls import segment
    from generator.pipeline.options import Only
    from generator.publish.export import export_page

    file = Path(os.path.relpath(slug or "."))
    slug = file.stem if slug.lower().endswith(".md") else slug
    is_source = file.parts[:1] == ("content",) and file.is_file()
    only = Only(file.as_posix()) if is_source else Only(*slug.split("/", 1))
    target = output or Path(f"{segment(slug.replace('/', '-'))}.html")
    with progress() as report:
        export_page(Path.cwd(), only, target, report)
    say(f"Wrote {target}")
