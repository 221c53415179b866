"""A bare repository on disk, standing in for GitHub."""

import subprocess

from tests.projects import program, snapshot


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    command = [program("git"), *identity, "-c", "core.autocrlf=false", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8")
    return done.stdout


class Remote:
    def __init__(self, folder):
        self.folder = folder
        self.bare = folder / "remote.git"
        self.clones = 0
        git(folder, "init", "--bare", self.bare)

    def attach(self, project, address="git@github.com:Acme/repo.git"):
        """Makes this the project's `origin`, under a GitHub address that git rewrites."""
        git(project.root, "init")
        git(project.root, "remote", "add", "origin", address)
        git(project.root, "config", f"url.{self.bare}.insteadOf", address)

    def commits(self):
        return git(self.bare, "rev-list", "--all").split()

    def clone(self):
        self.clones += 1
        clone = self.folder / f"clone-{self.clones}"
        git(self.folder, "clone", self.bare, clone)
        git(clone, "checkout", *(["gh-pages"] if self.commits() else ["-b", "gh-pages"]))
        return clone

    def files(self):
        return {p: c for p, c in snapshot(self.clone()).items() if not p.startswith(".git/")}

    def someone_writes(self, file, text):
        clone = self.clone()
        (clone / file).write_bytes(text.encode())
        git(clone, "add", file)
        git(clone, "commit", "-m", f"Write {file}")
        git(clone, "push", "origin", "gh-pages")
