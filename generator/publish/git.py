"""The few things that we ask of git. None touches the working tree, the index or a branch."""

import errno
import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from generator.problems import Problem, ProblemError


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/@\s]+@", r"\1", text)


@dataclass(frozen=True)
class Git:
    folder: Path

    def run(self, *arguments: str, feed: Iterable[bytes] = (), remedy: str = "") -> str:
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=self.folder,
                env=os.environ | {"LC_ALL": "C"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError:
            raise ProblemError(Problem("git is not installed.", "Install git.")) from None
        assert process.stdin
        with process:
            try:
                process.stdin.writelines(feed)
            except OSError as error:  # if git has stopped reading, its own message says why
                if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows'
                    raise
            output, complaint = process.communicate()
        if process.returncode:
            said = without_credentials(complaint.decode(errors="replace")).strip()
            cause = f"`git {arguments[0]}` failed:\n    " + said.replace("\n", "\n    ")
            raise ProblemError(Problem(cause, remedy or "Mend that, and run this again."))
        return os.fsdecode(output).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """Like `run`, but gives None where git fails."""
        try:
            return self.run(*arguments)
        except ProblemError:
            return None

    def files(self, commit: str) -> dict[str, str]:
        """Each path's mode and object, as fast-import takes them."""
        listing = self.run("ls-tree", "-rz", "--full-tree", commit)
        entries = (line.partition("\t") for line in listing.split("\0") if line)
        return {path: re.sub(r" \w+ ", " ", entry) for entry, _, path in entries}
