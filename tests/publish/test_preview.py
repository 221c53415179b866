"""`serve` sees a save however it is made, and wherever the file lies."""

import shutil
import time

import pytest

from generator.publish.watcher import Watcher
from tests.projects import COLLECTION, article, collection_rows

FOOTER = '{{% extends "liftlog/base.html" %}}{{% block footer %}}{}{{% endblock %}}'


class Preview:
    def __init__(self, project):
        self.folder = project.root / ".liftlog/preview"
        self.process = project.start("serve", "--port=0")
        assert any(line.startswith("Serving") for line in self.process.stdout)

    def shows(self, url, words):
        """Whether the page comes to hold those words or, given None, to be gone."""
        deadline = time.monotonic() + 20
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                if words and words in (self.folder / url / "index.html").read_text("utf-8"):
                    return True
                (self.folder / url / "index.html").stat()
            except FileNotFoundError:
                if words is None:
                    return True
            time.sleep(0.02)
        return False


@pytest.fixture
def serve(project):
    previews = []

    def start():
        previews.append(Preview(project))
        return previews[-1]

    yield start
    for preview in previews:
        preview.process.kill()
        assert "Traceback" not in preview.process.communicate()[1]


def test_saves_by_rename_deletions_and_changes_of_branch(project, serve):
    essay = project.write("content/articles/essay.md", article(body="First"))
    project.write("templates/base.html", FOOTER.format("Plain"))
    (essay.parent / ".#essay.md").symlink_to("someone@somewhere.1")  # an editor's lock
    (essay.parent / "up").symlink_to("..")
    preview = serve()
    project.write("content/articles/.essay.md.tmp", article(body="Second")).replace(essay)
    assert preview.shows("articles/essay", "Second")
    essay.unlink()
    assert preview.shows("articles/essay", None)
    shutil.rmtree(project.root / "templates")
    for footer in ("Restored", "Edited"):
        project.write("templates/base.html", FOOTER.format(footer))
        assert preview.shows("", footer)


def test_files_outside_content_are_followed_even_when_the_build_fails(project, serve):
    project.write(
        "content/experiments/all.md", COLLECTION.replace("tests.csv", '"../../data/*.csv"')
    )
    project.write("content/articles/essay.md", article(body="![Dot](../../pictures/dot.svg)"))
    project.write("README.md", article(body="First"))
    (project.root / "content/articles/readme.md").symlink_to("../../README.md")
    preview = serve()
    project.write("data/1.csv", collection_rows(1))
    time.sleep(1)  # so that the picture alone is what ends the failure
    project.write("pictures/dot.svg", "<svg/>")
    assert preview.shows("experiments/all/t0", "5,000")
    project.write("data/2.csv", collection_rows(1).replace("t0", "later"))
    assert preview.shows("experiments/all/later", "5,000")
    project.write("README.md", article(body="Second"))
    assert preview.shows("articles/readme", "Second")


@pytest.mark.parametrize("file", ["content/articles/essay.md", "data/rows.csv"])
def test_a_save_during_a_build_is_not_missed(project, file):
    project.write(file, "old")
    watcher = Watcher(project.root)
    started = time.time_ns() - 10**8  # a file's clock is coarser than ours
    project.write(file, "new")
    watcher.follow([file], started)
    assert watcher._has_events() or watcher._poll()
