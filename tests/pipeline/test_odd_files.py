"""Whatever lies in the project's folders gives a site or a problem that names it."""

import os
import sys

import pytest

from generator.pipeline import experiments
from tests.projects import COLLECTION, article, collection_rows, snapshot

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's file names")

LATIN_1 = b"caf\xe9".decode(errors="surrogateescape")


def test_an_empty_site_builds(project):
    assert project.build().pages == ()
    assert "Tests" in project.page("")


@on_linux
def test_every_odd_source_is_reported_in_one_run(project):
    folder = project.write(f"content/articles/{LATIN_1}.md", article()).parent
    (folder / "folder.md").mkdir()
    (folder / "gone.md").symlink_to("nowhere.md")
    (folder / "loop.md").symlink_to("loop.md")
    names = [os.path.basename(problem.file) for problem in project.problems()]
    assert names == [f"{LATIN_1}.md", "folder.md", "gone.md", "loop.md"]


def test_a_folder_that_cannot_be_listed_does_not_empty_the_site(project):
    folder = project.write("content/articles/essay.md", article()).parent
    project.build()
    before = snapshot(project.site)
    folder.rename(project.root / "moved")
    folder.symlink_to("unplugged/articles")
    assert [problem.file for problem in project.problems()] == ["content/articles"]
    assert snapshot(project.site) == before


@on_linux
@pytest.mark.parametrize("file", ["content/experiments/{}.csv", "templates/static/{}.csv"])
def test_other_names_that_are_not_utf8(project, file):
    project.write("content/experiments/all.md", COLLECTION.replace("tests.csv", '"*.csv"'))
    project.write("content/experiments/tests.csv", collection_rows(1))
    project.write(file.format(LATIN_1), collection_rows(0))
    (problem,) = project.problems()
    assert "caf" in problem.cause
    assert "Rename" in problem.remedy


def test_a_data_file_that_may_not_be_read_is_one_problem_among_the_rest(project, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(experiments, "file_digest", refuse)  # root may read anything
    project.write("content/experiments/all.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(1))
    project.write("content/pages/about.md", article(more="oops: 1"))
    places = [(problem.file, problem.line) for problem in project.problems()]
    assert places == [("content/experiments/all.md", 4), ("content/pages/about.md", 4)]


def test_symlinks_that_loop_among_the_templates(project):
    folder = project.write("templates/static/extra.css", "").parent
    for name in "abc":
        (folder / name).symlink_to("..")
    assert project.run("build").returncode == 0
    assert (project.site / "static/extra.css").exists()


@pytest.mark.parametrize("target", ["site", "unplugged/site"])
def test_an_output_that_is_a_broken_link(project, target):
    project.site.symlink_to(target)
    assert "broken link" in project.problems()[0].cause


def test_an_output_through_a_symlink(project, tmp_path):
    project.site.symlink_to("content")
    assert "own files" in project.problems()[0].cause
    project.site.unlink()
    project.site.symlink_to(project.write("../www/notes.txt", "mine").parent)
    project.build()
    assert {"notes.txt", "index.html"} <= snapshot(tmp_path / "www").keys()


def test_a_page_in_a_subfolder_is_not_passed_over_in_silence(project):
    for file in ("2026/essay.md", "_old/essay.md"):
        project.write(f"content/articles/{file}", "---\ntitle: Essay\n---\n")
    project.write("content/articles/data/README.md", "Notes on the data.")
    assert [problem.file for problem in project.problems()] == ["content/articles/2026/essay.md"]


@pytest.mark.parametrize("name", ["test #2", pytest.param("why?", marks=on_linux)])
def test_a_name_that_would_cut_its_address_short_is_refused(project, name):
    project.write(f"content/articles/{name}.md", article())
    (problem,) = project.problems()
    assert (problem.file, "address" in problem.cause) == (f"content/articles/{name}.md", True)
