import shlex

import pytest

from tests.private.projects import OTHER_SECRET, link
from tests.projects import Project, article
from tests.publish.remotes import Remote, git
from tests.publish.test_publish import publish

MEMO = "content/articles/quokka-é.md"


@pytest.fixture
def remote(project, tmp_path):
    remote = Remote(tmp_path)
    remote.attach(project)
    return remote


def history(remote):
    return git(remote.bare, "log", "--all", "--patch", "--stat").lower()


@pytest.mark.parametrize("whole_site", [False, True])
def test_a_page_made_private_can_be_erased_from_the_history(project, remote, whole_site):
    project.write(MEMO, article("Quokka"))
    publish(project)
    remote.someone_writes("CNAME", "tests.example.org")
    if whole_site:
        project.write("content/site.yaml", "title: Tests\nprivate: true")
    else:
        project.write(MEMO, article("Quokka", "private: true"))
    output = publish(project)
    assert "history of gh-pages still holds, unencrypted: 'articles/quokka-é/'" in output
    assert "quokka" in history(remote)
    address, key = link(project, "quokka-é").split("#")
    assert address.removeprefix("https://tests.example.org/") + "index.html" in remote.files()
    assert key not in output

    command = shlex.split(output.partition("To rewrite it, run: liftlog publish")[2])
    assert "still holds" not in publish(project, *command)
    assert len(remote.commits()) == 1
    assert "quokka" not in history(remote)
    assert key not in history(remote)
    assert "CNAME" in remote.files()
    assert "still holds" not in publish(project)


def test_so_can_one_that_was_public_under_another_name(project, remote):
    earlier = project.write("content/articles/earlier.md", article())
    publish(project)
    earlier.unlink()
    project.write(MEMO, article(more="private: true\naliases: /articles/earlier/"))
    assert "still holds, unencrypted: 'articles/earlier/'" in publish(project)


def test_published_links_outlive_a_missing_or_wrong_secret(project, remote, tmp_path, monkeypatch):
    for slug in "abc":
        project.write(f"content/articles/{slug}.md", article())
    project.write(MEMO, article("Quokka", "private: true"))
    assert "quokka" not in publish(project).lower()
    monkeypatch.setenv("LIFTLOG_SECRET", OTHER_SECRET)
    assert "every private link would break" in publish(project, code=1)
    monkeypatch.delenv("LIFTLOG_SECRET")
    elsewhere = Project(tmp_path / "elsewhere")
    elsewhere.write(MEMO, article("Quokka", "private: true"))
    assert "secret that is missing" in publish(elsewhere, "--remote", str(remote.bare), code=1)
    assert len(remote.commits()) == 1
