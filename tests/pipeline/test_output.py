"""The build writes and prunes only its own files."""

import json

import pytest
from xxhash import xxh3_128_hexdigest

from tests.projects import COLLECTION, article, collection_rows, experiment, snapshot


@pytest.fixture
def built(project):
    project.write("content/articles/essay.md", article("Zebra crossings", "tags: [roads]"))
    project.write("content/articles/other.md", article("Other"))
    project.build(base_url="https://example.org/")
    return project


@pytest.mark.parametrize("output", [".", "..", "content", "content/out", "templates", ".git/x"])
def test_the_projects_own_folders_are_refused(project, output):
    before = snapshot(project.root.parent)
    result = project.invoke("build", "--output", output)
    assert result.exit_code == 1
    assert "own files" in result.stderr
    assert snapshot(project.root.parent) == before


def test_other_files_survive_building_and_pruning(built):
    built.write("site/CNAME", "example.org")
    built.write("site/articles/essay/notes.txt", "mine")
    (built.root / "content/articles/essay.md").unlink()
    built.build()
    assert snapshot(built.site / "articles/essay") == {"notes.txt": b"mine"}
    assert (built.site / "CNAME").read_text() == "example.org"


@pytest.mark.parametrize("theirs", ["index.html", "static", "feed.xml/inside.txt"])
def test_someone_elses_file_is_never_overwritten(project, theirs):
    project.write(f"site/{theirs}", "mine")
    (problem,) = project.problems()
    assert "did not write" in problem.cause
    assert snapshot(project.site) == {theirs: b"mine"}


def test_a_symlink_in_the_output_is_not_written_or_pruned_through(built, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    (built.site / "articles/essay").rename(elsewhere)
    (built.site / "articles/essay").symlink_to(elsewhere)
    before = snapshot(elsewhere)
    built.write("content/articles/essay.md", article("Changed"))
    assert built.problems()[0].file.endswith("articles/essay")
    (built.root / "content/articles/essay.md").unlink()
    built.build()
    assert snapshot(elsewhere) == before


def test_a_manifest_of_schema_1_is_honoured_but_cannot_point_outside(project):
    claims = [xxh3_128_hexdigest(path) for path in (b"old/index.html", b"../content/site.yaml")]
    project.write("site/old/index.html", "ours")
    project.write("site/.liftlog-manifest.json", json.dumps({"schema": 1, "files": claims}))
    project.build()
    assert not (project.site / "old").exists()
    assert (project.root / "content/site.yaml").exists()


@pytest.mark.parametrize(
    ("text", "words"), [("{", "damaged"), ('{"schema": 2, "files": []}', "newer")]
)
def test_a_manifest_that_cannot_be_read_stops_the_build(built, text, words):
    built.write("site/.liftlog-manifest.json", text)
    before = snapshot(built.site)
    assert words in built.problems()[0].cause
    assert snapshot(built.site) == before


def test_no_file_gives_away_an_unlisted_page(project):
    project.write("content/articles/zebra.md", article("Quiet", "unlisted: true"))
    project.build(base_url="https://example.org/")
    naming = [path for path, content in snapshot(project.site).items() if b"zebra" in content]
    assert naming == ["articles/zebra/index.html"]


def test_a_borrowed_prior_does_not_give_away_an_unlisted_collection(project):
    project.write(
        "content/experiments/zebra.md", COLLECTION.replace("title:", "unlisted: y\ntitle:")
    )
    project.write("content/experiments/tests.csv", collection_rows(20))
    project.write("content/experiments/checkout.md", experiment(more="prior_from: zebra"))
    project.build()
    assert "Weighed against 20 tests" in project.page("experiments/checkout")
    naming = [path for path, content in snapshot(project.site).items() if b"zebra" in content]
    assert [path for path in naming if not path.startswith("experiments/zebra/")] == []


@pytest.mark.parametrize("change", ["delete", "draft"])
def test_a_page_that_goes_leaves_no_trace(built, change):
    source = built.root / "content/articles/essay.md"
    if change == "delete":
        source.unlink()
    else:
        source.write_text(article("Zebra crossings", "tags: [roads]\ndraft: true"))
    built.build(base_url="https://example.org/")
    files = snapshot(built.site)
    assert not [path for path in files if b"Zebra" in files[path] or b"/essay" in files[path]]
    assert not (built.site / "articles/essay").exists()
    assert not (built.site / "tags/roads").exists()


def test_drafts_are_built_only_when_asked_and_may_be_unfinished(project):
    project.write("content/articles/essay.md", article("Soon", "draft: true"))
    assert [page.title for page in project.build(drafts=True).pages] == ["Soon"]
    project.write("content/experiments/half.md", "---\ndraft: yes\nmetrics:\n---\n")
    assert project.build().pages == ()


def test_an_error_leaves_the_site_as_it_was(built):
    before = snapshot(built.site)
    built.write("content/articles/other.md", article("Changed"))
    built.write("content/experiments/bad.md", experiment(sales=99999))
    assert [problem.file for problem in built.problems()] == ["content/experiments/bad.md"]
    assert snapshot(built.site) == before


def test_a_failed_first_build_makes_no_folder(project):
    project.write("content/articles/essay.md", "No front matter")
    project.problems(output=project.root / "new" / "site")
    assert not (project.root / "new").exists()


@pytest.mark.parametrize(
    "files",
    [
        ("articles/Essay.md", "articles/essay.md"),
        ("pages/tags.md",),
        ("pages/feed.xml.md",),
        ("articles/index.html.md",),
    ],
)
def test_two_pages_cannot_share_an_address(project, files):
    paths = [project.write(f"content/{file}", article()) for file in files]
    if len(paths) > 1 and paths[0].samefile(paths[1]):
        pytest.skip("this file system ignores letter case")
    assert "also taken" in project.problems()[0].cause


@pytest.mark.parametrize("link", ["../../../secret.txt", "shortcut.txt", "../../.env"])
def test_no_file_from_outside_the_project_or_hidden_is_published(project, link):
    secret = project.write("../secret.txt", "password")
    project.write(".env", "password")
    project.write("content/articles/essay.md", article(body=f"![x]({link})"))
    (project.root / "content/articles/shortcut.txt").symlink_to(secret)
    assert project.problems()[0].file == "content/articles/essay.md"
    assert not project.site.exists()


def test_a_page_cannot_be_a_symlink_to_outside(project):
    secret = project.write("../secret.md", article())
    (project.root / "content/articles").mkdir()
    (project.root / "content/articles/essay.md").symlink_to(secret)
    assert "outside the project" in project.problems()[0].cause
