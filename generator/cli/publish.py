"""The commands that share a site: `publish`, `link` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from generator.cli.arguments import site_address
from generator.cli.console import as_argument, contents, progress, say
from generator.cli.reminders import point_to_private_links, remind, show_notes, warn_of_fonts
from generator.locations import shown_path
from generator.names import listed
from generator.pipeline.options import Only
from generator.text.numbers import counted

if TYPE_CHECKING:
    from generator.publish.publication import Publication

_MOST_LINKS = 20
_FIRST_PUBLISH = """
A GitHub Pages site is public, even when its repository is private, unless Enterprise Cloud
publishes it privately. On GitHub's Free plan, Pages needs a public repository."""


@click.command()
@click.option("--remote", default="origin", show_default=True, help="A git remote's name or URL.")
@click.option("--dry-run", is_flag=True, help="List what would change, and push nothing.")
@click.option("--replace", is_flag=True, help="Replace files on the branch that are not liftlog's.")
@click.option(
    "--remove",
    is_flag=True,
    help="Take down another project's pages, most pages, or newer results.",
)
@click.option("--erase-history", is_flag=True, help="Make this the branch's only commit.")
def publish(remote: str, dry_run: bool, **permissions: bool) -> None:
    """Build without drafts and push the gh-pages branch."""
    from generator.publish.git import without_credentials
    from generator.publish.publication import publish_site

    with progress() as report:
        done = publish_site(Path.cwd(), remote, report, dry_run=dry_run, **permissions)
    for change, paths in {"added": done.added, "changed": done.changed}.items() if dry_run else ():
        for path in paths:
            if path.endswith(".html"):
                say(f"{change:8}/{path.removesuffix('index.html')}")
    for removal in done.removed:
        say(f"removed {removal}")
    if not (done.added or done.changed or done.removed):
        say("The published site is already up to date.")
    elif dry_run:
        files = counted(len(done.added) + len(done.changed), "file")
        say(f"With charts and downloads, {files} would be written. Nothing was pushed.")
    else:
        say(f"Published {contents(done.built)} to gh-pages.")
    remind(done.built.pages)
    warn_of_fonts(done.built)
    if permissions["erase_history"] and not dry_run:
        say("The branch's history is erased. Clones, forks and caches may still hold copies.")
    if done.objection:
        say(f"{done.objection} To publish this, add --remove.")
    if not dry_run:
        _show_links(done)
        point_to_private_links(done.built)
    show_notes(done.built)
    if done.exposed:
        say(f"\nThe history of gh-pages still holds, unencrypted: {listed(done.exposed)}.")
        option = f" --remote {as_argument(without_credentials(remote))}" * (remote != "origin")
        say(f"To rewrite it, run: liftlog publish --erase-history{option}")
    if done.is_first:
        say(_FIRST_PUBLISH)
        settings = f"{done.repository}/settings/pages" if done.repository else "Settings > Pages"
        say(f"If the links do not open in a few minutes, choose the gh-pages branch at {settings}")


def _show_links(done: "Publication") -> None:
    if not done.built.url:
        say("Set `url` in content/site.yaml: link previews need the site's address.")
    root = done.built.url or "/"
    touched = {*done.added, *done.changed}
    if done.built.private:
        return
    public = [page for page in done.built.pages if not page.private]
    pages = sorted(public, key=lambda page: f"{page.url}index.html" not in touched)
    say(root)
    for page in pages[:_MOST_LINKS]:
        say(f"{root}{quote(page.url)}  {page.title}")
    if pages[_MOST_LINKS:]:
        say(f"and {len(pages) - _MOST_LINKS:,} more")


@click.command()
@click.argument("slug", required=False)
@click.option("--base-url", callback=site_address, help="The site's address; overrides `url`.")
def link(slug: str | None, base_url: str | None) -> None:
    """Print a page's link, or the site's, with its key if it is private.

    SLUG is a page's file, its name without .md, or COLLECTION/ID for one test of a collection.
    """
    from generator.publish.links import link_to

    address, notes = link_to(Path.cwd(), None if slug is None else _page(slug), base_url)
    say(address)
    for note in notes if sys.stderr.isatty() else ():  # a script gets the link and nothing else
        say(note, err=True)


@click.command()
@click.argument("slug")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="[SLUG.html]")
def export(slug: str, output: Path | None) -> None:
    """Write one report as one self-contained HTML file.

    SLUG is a page's file, its name without .md, or COLLECTION/ID for one test of a collection.
    """
    from generator.pages.urls import segment
    from generator.publish.export import export_page

    only = _page(slug)
    slug = Path(slug).stem if slug.lower().endswith(".md") else slug
    target = output or Path(f"{segment(slug.replace('/', '-'))}.html")
    with progress() as report:
        export_page(Path.cwd(), only, target, report)
    say(f"Wrote {target}")


def _page(name: str) -> Only:
    file = Path(shown_path(Path(name)))
    if file.parts[:1] == ("content",) and file.is_file():
        return Only(file.as_posix())
    return Only(*(file.stem if name.lower().endswith(".md") else name).split("/", 1))
