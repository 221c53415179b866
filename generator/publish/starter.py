"""A new project: a little content, a .gitignore and a workflow that publishes it."""

import json
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from generator.locations import BUILT_IN_TEMPLATES
from generator.publish.git import Git, without_credentials
from generator.publish.github import repository_url

WORKFLOW = ".github/workflows/pages.yml"
_STARTER = BUILT_IN_TEMPLATES / "starter"
_RENAMED = {"gitignore": ".gitignore", "pages.yml": WORKFLOW}


def write_starter(folder: Path, source: str | None) -> dict[str, bool]:
    """Writes the starter's files, but none that exists, and says which were written."""
    written = {}
    has_content = (folder / "content" / "site.yaml").exists()
    for original in sorted(path for path in _STARTER.rglob("*") if path.is_file()):
        name = original.relative_to(_STARTER).as_posix()
        name = _RENAMED.get(name, name)
        if has_content and name.endswith(".md"):
            continue  # made-up numbers have no place on a real site
        text = original.read_text(encoding="utf-8").replace('"@SOURCE@"', json.dumps(source or ""))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(text.encode())
            written[name] = True
        except FileExistsError:
            written[name] = False
    return written


def installed_from() -> str | None:
    """Where pip can get this copy again from another machine, by its PEP 610 record."""
    try:
        record = json.loads(metadata.distribution("liftlog").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:"):
        clone = Path(url2pathname(urlsplit(url).path))
        if not (clone / ".git").exists():
            return None
        url = Git(clone).ask("config", "--get", "remote.origin.url") or ""
        # The newest commit that the remote is known to have.
        return requirement(url, Git(clone).ask("merge-base", commit or "HEAD", "@{upstream}"), True)
    return requirement(url, commit, is_git=bool(commit))


def requirement(url: str, commit: str | None = None, is_git: bool = False) -> str | None:
    """What to give pip for a URL, or None if it is not one that a workflow could reach."""
    url = without_credentials(url)
    if on_github := repository_url(url):
        url, is_git = on_github, True
    if not url.startswith(("https://", "git+https://")):
        return None
    prefix = "git+" if (is_git or url.endswith(".git")) and not url.startswith("git+") else ""
    return f"{prefix}{url}@{commit}" if commit else prefix + url
