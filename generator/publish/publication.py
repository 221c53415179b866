"""Builds the site afresh, without drafts, and pushes it to GitHub Pages."""

from dataclasses import dataclass
from pathlib import Path

from generator.definition.documents import parse, site_settings
from generator.definition.sources import SETTINGS_FILE, read_settings
from generator.pipeline.manifest import owned_files
from generator.pipeline.options import BuildOptions, Built, ProgressCallback, work_folder
from generator.pipeline.run import build, one_at_a_time
from generator.private.secret import SECRET_ID_FILE, find_secret
from generator.problems import Problem, ProblemError, raise_any
from generator.publish.branch import Branch
from generator.publish.github import DOMAIN_FILE, domain_url, pages_url, repository_url
from generator.publish.remote import destination, remember_address
from generator.publish.removals import described, objection, page_urls, project_ids
from generator.publish.stale_data import TRAILER, date_marks, rolled_back
from generator.windows import long_path

PAGES_LIMIT_BYTES = 10**9
FILE_LIMIT_BYTES = 100 * 2**20


@dataclass(frozen=True)
class Publication:
    built: Built
    added: list[str]
    changed: list[str]
    removed: list[str]  # pages and files, as they are shown
    objection: str | None  # why it needs --remove
    exposed: list[str]  # the URLs of private pages that the branch's history holds in the clear
    is_first: bool
    repository: str | None  # its address on GitHub


def publish_site(
    root: Path,
    remote: str,
    progress: ProgressCallback,
    *,
    dry_run: bool,
    replace: bool,
    remove: bool,
    erase_history: bool,
) -> Publication:
    read_settings(root)  # refuses a folder that is no project
    with one_at_a_time(root, "publish"):
        settings = site_settings(parse(SETTINGS_FILE, read_settings(root)))
        git, target, address = destination(root, remote)
        branch = Branch.fetch(git, target)
        url = settings.url or domain_url(branch.read(DOMAIN_FILE)) or pages_url(address)
        branch.theirs((), replace)  # refuses before a long build, where it can
        site = Path(long_path(work_folder(root) / "publish"))
        has_links = SECRET_ID_FILE in branch.files
        built = build(BuildOptions(root, site, base_url=url, has_links=has_links), progress)
        files = owned_files(site)
        _check_sizes({path: (site / path).stat().st_size for path in files})
        ids = project_ids(root)
        secret = (find_secret(root) or "") if any(page.private for page in built.pages) else ""
        notes = [f"Project: {id}" for id in sorted(ids)]
        notes += (f"{TRAILER}: {mark}" for mark in date_marks(built.pages, secret))
        commit = branch.commit(site, files, branch.theirs(files, replace), notes, erase_history)
        before, after = branch.files, git.files(commit)
        removed = sorted(before.keys() - after.keys())
        private = tuple(url for p in built.pages if p.private for url in (p.url, *p.aliases))
        gone = [url for url in page_urls(removed) if not url.startswith(private)]
        doubt = None if remove else objection(branch, commit, ids, gone)
        if doubt and not dry_run:
            cause = "\n    would remove ".join([doubt, *described(removed)])
            remedy = "Nothing was published. Check the folder and the remote; or add --remove."
            raise ProblemError(Problem(cause, remedy))
        older = None if remove else rolled_back(built.pages, set(branch.trailers(TRAILER)), secret)
        if older and not dry_run:
            remedy = "Nothing was published. Get the newer data; or add --remove to go back."
            raise ProblemError(Problem(older, remedy))
        if not dry_run and (before != after or erase_history or not branch.last_publish):
            branch.push(commit, erase_history)
        if not dry_run:
            remember_address(root, url)
    return Publication(
        built,
        added=sorted(after.keys() - before.keys()),
        changed=sorted(path for path in after if before.get(path, after[path]) != after[path]),
        removed=described(removed),
        objection=doubt or older,
        exposed=[] if erase_history else branch.once_held(private),
        is_first=not branch.last_publish,
        repository=repository_url(address),
    )


def _check_sizes(sizes: dict[str, int]) -> None:
    """Refuses, before any upload, what GitHub would block or not serve."""
    remedy = "Shrink its images, or publish part of a collection with `data.where`."
    raise_any(
        Problem(
            f"/{path} is {size / 2**20:,.1f} MiB, and GitHub blocks files over 100 MiB.",
            "Make it smaller, or keep it elsewhere and link to it there.",
        )
        for path, size in sorted(sizes.items())
        if size > FILE_LIMIT_BYTES
    )
    if (total := sum(sizes.values())) > PAGES_LIMIT_BYTES:
        cause = f"The site is {total / 1e9:.2f} GB, and GitHub Pages takes 1 GB at most."
        raise ProblemError(Problem(cause, remedy))
