"""Records what a release writes from project/: `python -m tests.released.record CHECKOUT VERSION`.

VERSION.tar.xz holds the output folder, the cache, and the published branch's files and last commit
message. To keep it small, its PNGs are emptied, and of the cache little but results is kept.
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.projects import Project
from tests.publish.remotes import Remote, git

HERE = Path(__file__).parent


def copy_project(root):
    project = Project(root)
    shutil.copytree(HERE / "project", root, dirs_exist_ok=True)
    return project


def record(checkout, version, scratch):
    project, remote = copy_project(scratch / "project"), Remote(scratch)

    def run(*arguments):
        done = project.run(*arguments, env={"PYTHONPATH": str(checkout.resolve())})
        assert done.returncode == 0, done.stderr

    run("publish", "--remote", str(remote.bare))
    remote.someone_writes("robots.txt", "User-agent: *\n")
    # A second publish marks that file as kept. This page is then not in project/, and so is stale.
    project.write("content/pages/retired.md", "---\ntitle: Retired\n---\n")
    run("publish", "--remote", str(remote.bare))
    run("build")

    kept = scratch / "kept"
    unwanted = shutil.ignore_patterns("*.git", "templates", "outputs")
    shutil.copytree(remote.clone(), kept / "branch", ignore=unwanted)
    shutil.copytree(project.site, kept / "site")
    shutil.copytree(project.root / ".liftlog", kept / ".liftlog", ignore=unwanted)
    (kept / "message.txt").write_text(git(remote.bare, "log", "-1", "--format=%B", "gh-pages"))
    for picture in kept.rglob("*.png"):
        picture.write_bytes(b"")
    with tarfile.open(HERE / f"{version}.tar.xz", "w:xz") as archive:
        archive.add(kept, ".")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(Path(sys.argv[1]), sys.argv[2], Path(folder))
