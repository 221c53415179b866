"""The link to a page or to the site, with its key where it is private."""

from pathlib import Path
from urllib.parse import quote

from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.definition.sources import read_settings, read_sources
from generator.names import suggest
from generator.pipeline import one_page
from generator.pipeline.experiments import Definition
from generator.pipeline.loading import load_content
from generator.pipeline.options import BuildOptions, Only
from generator.pipeline.run import one_at_a_time
from generator.private.keys import FolderKey, secret_id
from generator.private.secret import SECRET_ID_FILE, record_links, require_secret
from generator.problems import Problem, ProblemError, Problems
from generator.publish.branch import BRANCH
from generator.publish.git import Git
from generator.publish.remote import published_address


def link_to(root: Path, only: Only | None, base_url: str | None) -> tuple[str, list[str]]:
    """Gives the link, and anything that its sender should know. With no page, it is the site's."""
    problems = Problems()
    # As for one page, so that a fault in another does not stand in the way.
    options = BuildOptions(root, None, base_url, drafts=True, only=only or Only(""))
    content = load_content(options, read_settings(root), read_sources(root, problems), problems)
    problems.raise_any()
    url, key_root = "", "" if content.site.private else None
    if only:
        document = one_page.chosen(content, only.name)
        if document.meta.draft:
            remedy = "Remove `draft`, or send the file that `liftlog export` makes."
            raise ProblemError(Problem(f"'{only.name}' is a draft, so it has no link.", remedy))
        url = _test_url(root, document, only.test) if only.test else document.url
        key_root = document.url if document.meta.private else key_root
    notes: list[str] = []
    fragment = ""
    if key_root is not None:
        with one_at_a_time(root, "build"):
            secret = require_secret(root, _has_links(root))
            notes += record_links(root, secret_id(secret))
        key = FolderKey.from_secret(secret, key_root).below(url)
        url, fragment = key.url, f"#{key.key.hex()}"
    if address := content.site.url or published_address(root):
        return address + quote(url) + fragment, notes
    notes.append("This link opens site/ on this machine. Publish, or set `url` in site.yaml.")
    return (root / "site" / url / "index.html").as_uri() + fragment, notes


def _test_url(root: Path, collection: Document, id: str) -> str:
    from generator.pages.collection.members import member_urls

    is_collection = isinstance(collection.meta, Experiment) and collection.meta.collection
    members = Definition.of(collection, root).members()[0] if is_collection else []
    urls = member_urls(collection.url, (member.id for member in members))
    if id not in urls:
        raise ProblemError(Problem(f"'{collection.slug}' has no test '{id}'.", suggest(id, urls)))
    return urls[id]


def _has_links(root: Path) -> bool:
    """Whether the built site, or the published one as git last saw it, has private pages."""
    published = Git(root).ask("cat-file", "-e", f"origin/{BRANCH}:{SECRET_ID_FILE}")
    return published is not None or (root / "site" / SECRET_ID_FILE).exists()
