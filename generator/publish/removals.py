"""What a publish would take down, and whether that looks like a mistake."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from generator.locations import real
from generator.private.secret import SECRET_ID_FILE
from generator.publish.branch import Branch
from generator.publish.git import Git
from generator.text.numbers import counted

# Pages that every site has, or that only list the others.
_INDEXES = re.compile(r"((tags|series)/.*|(experiments|articles|projects|methods|search)/)?")
_FEED_TITLE = re.compile(r"<title[^>]*>(.*?)</title>", re.DOTALL)


def project_ids(root: Path) -> set[str]:
    """Digests that tell this project from others: of its folder, and of its first commit."""
    git = Git(root)
    first_commits = (git.ask("rev-list", "--max-parents=0", "HEAD", "--") or "").split()
    below = git.ask("rev-parse", "--show-prefix")
    names = [ascii(str(real(root))), *(ascii((commit, below)) for commit in first_commits)]
    return {hashlib.sha256(name.encode()).hexdigest()[:16] for name in names}


def page_urls(files: Iterable[str]) -> set[str]:
    """The addresses of the reports, articles and other pages that someone wrote."""
    urls = (file.removesuffix("index.html") for file in files if file.endswith("/index.html"))
    return {url for url in urls if not _INDEXES.fullmatch(url)}


def objection(branch: Branch, commit: str, ids: set[str], gone: Collection[str]) -> str | None:
    """Why a commit that takes down the pages `gone` needs --remove, if it does."""
    if not branch.tip or not branch.last_publish:
        return None  # --replace has answered for someone else's branch
    published = len(page_urls(branch.files))
    recorded = branch.trailers("Project")  # none, if liftlog 0.1 published it
    is_ours = not ids.isdisjoint(recorded)
    retitled = _title(branch.git, branch.tip) != _title(branch.git, commit)
    # Any one sign may be innocent: a moved folder, a new title or a deleted page.
    if not is_ours and sum(map(bool, (recorded, retitled, gone))) >= 2:
        return f"Another project seems to have published the {counted(published, 'page')} here."
    old, new = (files.get(SECRET_ID_FILE) for files in (branch.files, branch.git.files(commit)))
    if old and new and old != new:
        return "The secret is not the one last published with, so every private link would break."
    # A project may rename its only page.
    is_rename = is_ours and len(gone) == 1 and page_urls(branch.git.files(commit))
    if len(gone) > published / 2 and not is_rename:
        return f"This would take down {len(gone):,} of the site's {counted(published, 'page')}."
    return None


def described(removed: Iterable[str]) -> list[str]:
    """A line for each page removed, which covers all below it, and one for each other file."""
    files = sorted(removed)
    pages = {file.removesuffix("index.html") for file in files if file.endswith("/index.html")}
    own = page_urls(files)
    below: Counter[str] = Counter()
    for file in files:
        folders = (file[: slash.end()] for slash in re.finditer("/", file))
        top = next((folder for folder in folders if folder in own), None)
        url = file.removesuffix("index.html")
        below[top or url] += bool(top) and url != top and url in pages
    return [
        f"/{url} and the {counted(count, 'page')} below it" if count else f"/{url}"
        for url, count in below.items()
    ]


def _title(git: Git, commit: str) -> str | None:
    found = _FEED_TITLE.search(git.ask("cat-file", "blob", f"{commit}:feed.xml") or "")
    return found[1] if found else None
