"""The remote's gh-pages branch: which of its files are ours, and a new commit on top of it.

Our commits say so in their message, identify their project, and name the files of others that
they kept.
"""

import dataclasses
import json
import os
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from generator.names import listed
from generator.pages.urls import file_of, folders_of
from generator.problems import Problem, ProblemError, amending
from generator.publish.git import Git
from generator.publish.github import DOMAIN_FILE

BRANCH = "gh-pages"
_FETCHED, _NEXT = "refs/liftlog/published", "refs/liftlog/next"
_OURS = "Published-by: liftlog"
_DEEP = 1_000_000  # --unshallow would fetch the history of the user's own branches too


@dataclass(frozen=True)
class Branch:
    git: Git
    remote: str
    tip: str | None
    files: dict[str, str]
    last_publish: str | None

    @classmethod
    def fetch(cls, git: Git, remote: str) -> "Branch":
        remedy = "Check the remote's address, and that you may push to it."
        heads = git.run("ls-remote", "--", remote, f"refs/heads/{BRANCH}", remedy=remedy)
        if not heads:
            return cls(git, remote, None, {}, None)
        spec = f"+refs/heads/{BRANCH}:{_FETCHED}"
        flags = ["--quiet", "--no-tags", "--no-write-fetch-head"]
        if git.run("rev-parse", "--is-shallow-repository") == "true":
            flags.append(f"--depth={_DEEP}")  # our last commit may lie below the cut
        git.run("fetch", *flags, "--", remote, spec)
        tip = git.run("rev-parse", _FETCHED)
        last = git.run("rev-list", "-1", f"--grep=^{_OURS}$", tip, "--")
        return cls(git, remote, tip, git.files(tip), last or None)

    def read(self, file: str) -> str:
        """A published file's text; empty where there is no such file."""
        return self.git.run("cat-file", "blob", f"{self.tip}:{file}") if file in self.files else ""

    def trailers(self, name: str) -> list[str]:
        """The values of the lines `name: value` in the message of our last commit."""
        message = self.git.run("cat-file", "commit", self.last_publish) if self.last_publish else ""
        return re.findall(rf"^{name}: (.*)", message, re.MULTILINE)

    def theirs(self, ours_next: Collection[str], replace: bool) -> dict[str, str]:
        """Lists the files that others put on the branch; refuses to overwrite them unless told."""
        if replace or not self.tip:
            return {path: entry for path, entry in self.files.items() if path == DOMAIN_FILE}
        remedy = f"To replace all but its {DOMAIN_FILE}, add --replace. Its history is kept."
        if not self.last_publish:
            raise ProblemError(Problem(f"liftlog did not make the {BRANCH} branch.", remedy))
        kept = set(map(json.loads, self.trailers("Kept")))
        kept.add(DOMAIN_FILE)  # even if someone amended it into our commit
        ours = {p: entry for p, entry in self.git.files(self.last_publish).items() if p not in kept}
        theirs = {path: entry for path, entry in self.files.items() if ours.get(path) != entry}
        needed = {*ours, *ours_next, *folders_of(ours_next)}
        lost = [p for p in theirs if p in needed or not folders_of([p]).isdisjoint(ours_next)]
        if lost:
            cause = f"Since the last publish, someone else wrote {listed(lost)} on {BRANCH}."
            raise ProblemError(Problem(cause, remedy))
        return theirs

    def once_held(self, urls: Collection[str]) -> list[str]:
        """Those of the pages that any commit on the branch has."""
        if not (self.tip and urls):
            return []
        paths = [f":(top,literal){file_of(url)}" for url in urls]
        feed = [os.fsencode("\n".join([self.tip, "--", *paths, ""]))]
        options = ["--format=", "--name-only", "--no-renames", "--no-relative", "--root", "-z"]
        held = set(self.git.run("log", *options, "--stdin", feed=feed).split("\0"))
        return [url for url in urls if file_of(url) in held]

    def commit(
        self,
        site: Path,
        files: Collection[str],
        theirs: dict[str, str],
        notes: Collection[str],
        is_first: bool,
    ) -> str:
        """Commits the site on top of the branch or, if it `is_first`, with no history.

        `notes` are further lines for its message, like `Project: ID`.
        """
        trailers = [_OURS, *notes]
        trailers += (f"Kept: {json.dumps(path)}" for path in sorted(theirs))
        message = "\n".join(["Publish the site\n", *trailers, ""])
        stream = self._stream(site, files, theirs, message, None if is_first else self.tip)
        self.git.run("update-ref", "-d", _NEXT)  # in case a killed publish left one
        self.git.run("fast-import", "--quiet", "--force", "--done", feed=stream)
        commit = self.git.run("rev-parse", _NEXT)
        self.git.run("update-ref", "-d", _NEXT)
        return commit

    def push(self, commit: str, erase_history: bool) -> None:
        """Even with `erase_history`, it fails if someone has pushed since the fetch."""
        ref = f"refs/heads/{BRANCH}"
        force = [f"--force-with-lease={ref}:{self.tip or ''}"] if erase_history else []
        arguments = ["--quiet", "--no-follow-tags", *force, "--", self.remote, f"{commit}:{ref}"]
        with amending(self._with_remedy):
            self.git.run("push", *arguments)

    def _with_remedy(self, failure: Problem) -> Problem:
        """Advises publishing again only where that can help: when the branch has moved."""
        now = self.git.ask("ls-remote", "--", self.remote, f"refs/heads/{BRANCH}")
        overtaken = now and now.split()[0] != self.tip
        advice = "Someone pushed meanwhile; publish again." if overtaken else "Mend that first."
        return dataclasses.replace(failure, remedy=f"Nothing was published. {advice}")

    def _stream(
        self,
        site: Path,
        files: Collection[str],
        theirs: dict[str, str],
        message: str,
        parent: str | None,
    ) -> Iterator[bytes]:
        """Input for git-fast-import, which no ignore rule or line-ending filter alters."""
        nobody = f"liftlog <liftlog@localhost> {int(time.time())} +0000"
        committer = self.git.ask("var", "GIT_COMMITTER_IDENT") or nobody
        yield os.fsencode(f"commit {_NEXT}\ncommitter {committer}\n")
        yield _data(message.encode())
        if parent:
            yield f"from {parent}\ndeleteall\n".encode()
        for path, entry in theirs.items():
            yield f"M {entry} ".encode() + _quoted(path)
        for path in sorted(files):
            yield b"M 100644 inline " + _quoted(path) + _data((site / path).read_bytes())
        yield b"M 100644 inline .nojekyll\n" + _data(b"") + b"done\n"


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return os.fsencode(f'"{escaped}"\n')
