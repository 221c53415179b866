"""A slip gives an error, never a public page."""

import os
import shutil

import pytest

from tests.private.projects import OTHER_SECRET, SECRET, link
from tests.projects import COLLECTION, article, collection_rows, experiment, snapshot
from tests.publish.remotes import git

PRIVATE = "private: true"


@pytest.mark.parametrize(
    "line",
    ["private:", "private: ~", "private: ture", "privat: true", "Private: true", "private:true",
     'private: ""', "draft:", "draft: ture", "darft: true", "unlisted:"],
)  # fmt: skip
def test_an_empty_or_misspelt_key_is_an_error(project, line):
    project.write("content/articles/memo.md", article(more=line))
    assert project.problems()[0].file == "content/articles/memo.md"


@pytest.mark.parametrize("line", ["private:", "privte: true", "defaults: {private: }"])
def test_so_is_one_in_the_settings(project, line):
    project.write("content/site.yaml", f"title: T\n{line}")
    assert project.problems()[0].file == "content/site.yaml"


def test_a_page_of_a_private_site_cannot_be_public(project):
    project.write("content/site.yaml", f"title: T\n{PRIVATE}")
    project.write("content/articles/memo.md", article(more="private: false"))
    assert project.problems()[0].line == 4


@pytest.mark.parametrize(
    "body",
    [
        "{{ plan: lift }}",
        "{{ plan: chart }}",
        "[x](../experiments/plan.md)",
        "[x](/experiments/plan/)",
        "[x](/experiments/plan/results.csv)",
        "[x](/old/)",
        "<https://example.org/experiments/plan/>",
    ],
)
def test_a_public_page_cannot_use_a_page_that_turns_private(project, body):
    project.write("content/site.yaml", "title: T\nurl: https://example.org")
    project.write("content/experiments/plan.md", experiment(more="aliases: /old/"))
    project.write("content/articles/essay.md", article(body=body))
    project.build()
    project.write("content/experiments/plan.md", experiment(more=f"aliases: /old/\n{PRIVATE}"))
    for output in (project.site, None):
        (problem,) = project.problems(output=output)
        assert (problem.file, problem.line) == ("content/articles/essay.md", 6)
        assert "private" in problem.cause


def test_nor_hold_its_key_or_list_it_in_the_navigation(project):
    project.write("content/pages/memo.md", article(more=PRIVATE))
    project.write("content/articles/essay.md", article(body=f"[x]({link(project, 'memo')})"))
    project.write("content/site.yaml", "title: T\nnavigation: {Memo: /memo}")
    places = [(problem.file, problem.line) for problem in project.problems()]
    assert places == [("content/articles/essay.md", 6), ("content/site.yaml", 2)]


def test_nor_borrow_its_prior_or_read_its_data(project):
    project.write("content/experiments/all.md", COLLECTION.replace("title:", f"{PRIVATE}\ntitle:"))
    project.write("content/experiments/tests.csv", collection_rows(3))
    project.write("content/experiments/next.md", experiment(more="prior_from: all"))
    figure = "```python figure\n#| inputs: ../experiments/tests.csv\npass\n```"
    project.write("content/articles/essay.md", article(body=figure))
    data, prior = project.problems()
    assert "read its data" in data.cause
    assert "borrow its prior" in prior.cause
    (project.root / "content/articles/essay.md").unlink()
    project.write("content/experiments/next.md", experiment(more=f"prior_from: all\n{PRIVATE}"))
    project.build()


@pytest.mark.parametrize(
    "weak",
    ["", "hunter2", "a" * 64, "0123456789abcdef" * 4, SECRET[:24], "Password1!" * 5,
     "correct horse battery staple and more words", "our-company-secret-for-the-ab-tests-2026"],
)  # fmt: skip
def test_a_weak_secret_is_refused(project, monkeypatch, weak):
    monkeypatch.setenv("LIFTLOG_SECRET", weak)
    project.write("content/articles/memo.md", article(more=PRIVATE))
    (problem,) = project.problems()
    assert "LIFTLOG_SECRET" in str(problem)
    assert not weak or weak not in str(problem)


def test_the_first_secret_is_made_and_kept_out_of_git(project, monkeypatch):
    monkeypatch.delenv("LIFTLOG_SECRET")
    git(project.root, "init")
    project.write(".gitignore", "site")
    project.build()
    file = project.root / ".liftlog-secret"
    assert not file.exists()
    project.write("content/articles/memo.md", article(more=PRIVATE))
    assert "Keep a copy" in project.invoke("build").stderr
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0  # Windows has no such modes
    git(project.root, "add", "--all")
    tracked = set(git(project.root, "ls-files", ":!content").split())
    assert tracked == {".gitignore", ".liftlog-links"}
    first, secret = link(project, "memo"), file.read_text()
    file.write_bytes(b"\xef\xbb\xbf" + secret.strip().encode() + b"\r\n")  # as Notepad saves it
    assert link(project, "memo") == first
    file.write_text(OTHER_SECRET)
    monkeypatch.setenv("LIFTLOG_SECRET", secret)
    assert link(project, "memo") == first


@pytest.mark.parametrize("evidence", ["site", ".liftlog-links"])
def test_a_missing_secret_is_not_replaced(project, monkeypatch, evidence):
    project.write("content/articles/memo.md", article(more=PRIVATE))
    project.build()
    monkeypatch.delenv("LIFTLOG_SECRET")
    if evidence == "site":
        (project.root / ".liftlog-links").unlink()
    else:
        shutil.rmtree(project.site)
    before = snapshot(project.site)
    for command in (["build"], ["link", "memo"]):
        assert "secret that is missing" in project.invoke(*command).stderr
    assert not (project.root / ".liftlog-secret").exists()
    assert snapshot(project.site) == before


def test_the_workflow_makes_no_secret_and_says_that_sources_are_public(project, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    project.write("content/articles/memo.md", article(more=PRIVATE))
    with monkeypatch.context() as patch:
        patch.delenv("LIFTLOG_SECRET")
        assert "Actions secret" in project.problems()[0].remedy
    assert "as public as the repository" in project.invoke("build").stderr


ROWS = "arm,user,bought\n" + "".join(f"{'AB'[n % 2]},u{n},{int(n % 7 == 0)}\n" for n in range(80))


def with_rows(data="", more="", body=""):
    keys = f"control: A\ndata: {{path: rows.csv, variant: arm, unit_id: user{data}}}\n{more}"
    return f"---\n{keys}\nmetrics: {{bought: {{type: rate}}}}\n---\n{body}"


@pytest.mark.parametrize("name", ["rows.csv", "/experiments/rows.csv", "copy.txt"])
def test_a_link_to_the_data_needs_the_authors_word(project, name):
    for file in ("rows.csv", "copy.txt"):
        project.write(f"content/experiments/{file}", ROWS)
    project.write("content/experiments/shop.md", with_rows(body=f"[data]({name})"))
    (problem,) = project.problems()
    assert problem.line == 7
    assert "every row" in problem.cause
    project.write("content/experiments/shop.md", with_rows(", publish: true", "", f"[x]({name})"))
    project.build()
    assert ROWS.encode() in snapshot(project.site).values()


@pytest.mark.parametrize(("data", "more"), [("", ""), ("", "draft: y"), (", publish: y", PRIVATE)])
def test_so_does_one_from_another_page(project, data, more):
    project.write("content/experiments/rows.csv", ROWS)
    project.write("content/articles/essay.md", article(body="[x](../experiments/rows.csv)"))
    project.build()
    project.write("content/experiments/shop.md", with_rows(data, more))
    assert [problem.file for problem in project.problems()] == ["content/articles/essay.md"]
    assert project.invoke("export", "essay").exit_code == 1
