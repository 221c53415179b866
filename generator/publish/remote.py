"""The repository that a site is pushed to, and the address at which it is then served."""

from contextlib import suppress
from pathlib import Path

from generator.names import suggest
from generator.pipeline.options import work_folder
from generator.problems import Problem, ProblemError
from generator.publish.branch import BRANCH
from generator.publish.git import Git
from generator.publish.github import DOMAIN_FILE, domain_url, pages_url, repository_url

_ADDRESS_FILE = "published-address"


def remember_address(root: Path, url: str | None) -> None:
    (work_folder(root) / _ADDRESS_FILE).write_text(url or "", encoding="utf-8")


def published_address(root: Path) -> str | None:
    """The site's address as the last publish found it, or else as GitHub would give `origin`."""
    with suppress(OSError, UnicodeDecodeError):
        return (work_folder(root) / _ADDRESS_FILE).read_text(encoding="utf-8") or None
    with suppress(ProblemError):
        domain = Git(root).ask("cat-file", "blob", f"origin/{BRANCH}:{DOMAIN_FILE}") or ""
        return domain_url(domain) or pages_url(_pushed_to(Git(root), "origin")[1])
    return None


def destination(root: Path, remote: str) -> tuple[Git, str, str]:
    """The repository to work in, what to call the remote there, and the remote's address."""
    git = Git(root)
    git.run("version")
    names = git.ask("remote")  # None outside a repository
    if remote in (names or "").split():
        return git, *_pushed_to(git, remote)
    if (root / remote).is_dir():
        remote = str((root / remote).resolve())
    elif ":" not in remote:
        remedy = "Give a repository's URL to --remote, or run `git remote add origin URL`."
        if names is None:
            remedy = "Give a repository's URL to --remote. To keep it for next time, run "
            remedy += "`git init` and `git remote add origin URL`."
        remedy = f"{suggest(remote, names.split())} {remedy}" if names else remedy
        raise ProblemError(Problem(f"There is no git remote named '{remote}'.", remedy))
    if names is None:  # a project that is not in git borrows a repository of ours
        git.run("init", "--quiet", "--bare", str(work_folder(root) / "pages.git"))
        git = Git(work_folder(root) / "pages.git")
    return git, remote, remote


def _pushed_to(git: Git, name: str) -> tuple[str, str]:
    """A remote may fetch from one repository and push to another. We read where we write."""
    url = git.run("remote", "get-url", "--push", "--", name)
    target = name if url == git.run("remote", "get-url", "--", name) else url
    # An `insteadOf` rule may lead to GitHub's address, or away from it.
    typed = (git.ask("config", "--get-all", f"remote.{name}.{key}") for key in ("pushurl", "url"))
    return target, url if repository_url(url) else next(filter(None, typed), url).splitlines()[0]
