"""A publish says what it takes down, and refuses what looks like a mistake."""

import os
import shutil

import pytest

from generator.publish import publication
from tests.projects import COLLECTION, Project, article, collection_rows
from tests.publish.remotes import Remote, git


def write(project, *slugs):
    for slug in slugs:
        project.write(f"content/articles/{slug}.md", article(slug))
    return project


def delete(project, *slugs):
    for slug in slugs:
        (project.root / f"content/articles/{slug}.md").unlink()


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path)


@pytest.fixture
def publish(remote):
    def run(project, *arguments, code=0):
        before = remote.commits()
        result = project.invoke("publish", "--remote", str(remote.bare), *arguments)
        assert result.exit_code == code, result.output
        assert not code or remote.commits() == before
        return result.output

    return run


def as_released(remote):
    """Version 0.1 wrote this message, with nothing about the project."""
    clone = remote.clone()
    git(clone, "commit", "--amend", "-m", "Publish the site\n\nPublished-by: liftlog")
    git(clone, "push", "--force")


def test_what_is_removed_is_listed(project, publish):
    write(project, "a", "b", "c", "d", "e", "f")
    project.write("content/articles/a.md", article(body="[paper](paper.pdf)"))
    project.write("content/articles/paper.pdf", "x")
    project.write("content/experiments/headlines.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(2))
    publish(project)
    shutil.rmtree(project.root / "content/experiments")
    delete(write(project, "a"), "b")
    assert {
        "removed /articles/a/assets/paper.pdf",
        "removed /articles/b/",
        "removed /experiments/headlines/ and the 2 pages below it",
    } <= set(publish(project).splitlines())


@pytest.mark.parametrize("deleted", ["ab", "abc"])
def test_taking_down_most_pages_needs_remove(project, publish, remote, deleted):
    publish(write(project, *"abc"))
    delete(project, *deleted)
    assert "add --remove" in publish(project, "--dry-run")
    refusal = publish(project, "--replace", code=1)
    assert f"{len(deleted)} of the site's 3 pages" in refusal
    assert "/articles/b/" in refusal
    assert "removed /articles/b/" in publish(project, "--remove")
    assert "articles/b/index.html" not in remote.files()


@pytest.mark.parametrize(
    ("released", "title", "slugs"),
    [
        (False, "Tests", "abx"),  # two starters, each with a page of its own
        (False, "Other", "abc"),  # nothing is removed, and everything is overwritten
        (True, "Other", "abx"),
        (True, "Tests", "xyz"),
    ],
)
def test_a_second_project_does_not_wipe_the_first(
    project, publish, remote, tmp_path, released, title, slugs
):
    publish(write(project, *"abc"))
    if released:
        as_released(remote)
    second = write(Project(tmp_path / "second"), *slugs)
    second.write("content/site.yaml", f"title: {title}")
    assert "--remove" in publish(second, code=1)
    publish(second, "--remove")
    assert "--remove" in publish(project, code=1)


def test_a_released_branch_is_accepted(project, publish, remote):
    publish(write(project, *"abc"))
    as_released(remote)
    delete(project, "c")
    assert "removed /articles/c/" in publish(project)


def test_a_colleagues_clone_is_the_same_project(project, publish, tmp_path):
    git(write(project, *"abc").root, "init")
    git(project.root, "add", "content")
    git(project.root, "commit", "-m", "Start")
    publish(project)
    git(tmp_path, "clone", project.root, "theirs")
    theirs = Project(tmp_path / "theirs")
    theirs.write("content/site.yaml", "title: Renamed")
    delete(theirs, "c")
    assert "removed /articles/c/" in publish(theirs)


@pytest.mark.parametrize("name", ["artcles", "article", "Articles ", "blog"])
def test_a_mistyped_folder_fails_check(project, name):
    if name.endswith(" ") and os.name == "nt":
        pytest.skip("Windows drops a space at the end of a name")
    write(project, "a")
    (project.root / "content/articles").rename(project.root / "content" / name)
    result = project.invoke("check")
    assert result.exit_code == 1
    assert f"content/{name}:" in result.stderr
    assert "'articles'" in result.stderr


def test_other_folders_may_hold_anything(project):
    for folder in ("notes", "_articles-old"):
        write(project, "a").write(f"content/{folder}/idea.md", article())
    project.write("content/experiment/README.md", "Where the data came from.")
    assert len(project.build().pages) == 1


def test_a_file_that_github_would_block_is_named(project, publish, monkeypatch):
    assert publication.FILE_LIMIT_BYTES == 104_857_600
    monkeypatch.setattr(publication, "FILE_LIMIT_BYTES", 2**20)
    project.write("content/articles/a.md", article(body="[film](film.mp4)"))
    project.write("content/articles/film.mp4", bytes(2**20 + 1))
    refusal = publish(project, code=1)
    assert "/articles/a/assets/film.mp4" in refusal
    assert "again" not in refusal
    project.write("content/articles/film.mp4", bytes(2**20))
    publish(project)


@pytest.mark.parametrize("private", ["false", "true"])
def test_older_data_does_not_replace_newer(project, publish, private):
    keys = "data: {path: a.csv, variant: arm, size: n, date: day}\nmetrics: {won: {type: rate}}"
    project.write("content/experiments/a.md", f"---\ntitle: A\nprivate: {private}\n{keys}\n---\n")
    first = "day,arm,n,won\n2026-03-01,control,900,40\n2026-03-01,new,910,45\n"
    project.write("content/experiments/a.csv", first)
    publish(project)
    later = f"{first}2026-03-04,control,700,30\n2026-03-04,new,690,33\n"
    project.write("content/experiments/a.csv", later)
    publish(project)
    project.write("content/experiments/a.csv", first)
    assert "data to 4 March 2026, and yours ends on 1 March 2026" in publish(project, code=1)
    publish(project, "--remove")
