"""`liftlog export`."""

from pathlib import Path

import click

from generator.cli.console import progress, say


@click.command()
@click.argument("slug")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="[SLUG.html]")
def export(slug: str, output: Path | None) -> None:
    """Write one report as one self-contained HTML file.

    SLUG is the definition's name without .md, or COLLECTION/ID for one test of a collection.
    """
    from generator.pages.urls import segment
    from generator.publish.export import export_page

    if slug.endswith(".md"):
        slug = Path(slug).stem
    target = output or Path(f"{segment(slug.replace('/', '-'))}.html")
    with progress() as report:
        export_page(Path.cwd(), slug, target, report)
    say(f"Wrote {target}")
