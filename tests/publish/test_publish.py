import os

import pytest

from generator.publish import branch, publication
from generator.publish.github import pages_url
from tests.projects import Project, article, experiment, program, snapshot
from tests.publish.remotes import Remote, git


@pytest.fixture
def remote(project, tmp_path):
    project.write("content/articles/essay.md", article())
    remote = Remote(tmp_path)
    remote.attach(project)
    return remote


def publish(project, *arguments, code=0):
    result = project.invoke("publish", *arguments)
    assert result.exit_code == code, result.output
    return result.output


def test_the_first_publish(project, remote):
    project.write("content/experiments/checkout.md", experiment())
    project.write(".gitignore", "*.html\n")
    git(project.root, "add", "content/site.yaml")
    status = git(project.root, "status", "--porcelain", "--branch")
    output = publish(project)
    assert "https://acme.github.io/repo/experiments/checkout/" in output
    assert "public, even when its repository is private" in output
    assert git(project.root, "status", "--porcelain", "--branch") == status
    assert not project.site.exists()
    project.build(base_url="https://acme.github.io/repo/")
    expected = snapshot(project.site) | {".nojekyll": b""}
    del expected[".liftlog-manifest.json"]
    assert remote.files() == expected


def test_publishing_again_adds_one_commit_on_top(project, remote):
    publish(project)
    (first,) = remote.commits()
    assert "up to date" in publish(project)
    (project.root / "content/articles/essay.md").rename(project.root / "content/articles/new.md")
    assert "is public" not in publish(project)
    assert remote.commits()[1:] == [first]
    assert "articles/new/index.html" in (files := remote.files())
    assert "articles/essay/index.html" not in files


def test_a_custom_domain_and_other_added_files_survive_every_publish(project, remote):
    publish(project)
    remote.someone_writes("CNAME", "tests.example.org\n")
    proof = "proof é.txt" if os.name == "nt" else 'proof "1".txt'  # a name that git quotes
    remote.someone_writes(proof, "verified")
    for title in ("Second", "Third"):
        project.write("content/articles/essay.md", article(title))
        assert "https://tests.example.org/articles/essay/" in publish(project)
        files = remote.files()
        assert (files["CNAME"], files[proof]) == (b"tests.example.org\n", b"verified")
        assert title.encode() in files["articles/essay/index.html"]


@pytest.mark.parametrize("ours_before", [False, True])
def test_someone_elses_work_is_replaced_only_when_told(project, remote, ours_before):
    if ours_before:
        publish(project)
    remote.someone_writes("index.html", "theirs")
    remote.someone_writes("CNAME", "example.org")
    history = remote.commits()
    assert "--replace" in publish(project, code=1)
    assert remote.commits() == history
    publish(project, "--replace")
    assert remote.commits()[1:] == history
    assert remote.files()["CNAME"] == b"example.org"
    assert remote.files()["index.html"] != b"theirs"


def test_a_custom_domain_survives_being_amended_into_our_commit(project, remote):
    publish(project)
    clone = remote.clone()
    (clone / "CNAME").write_text("example.org")
    git(clone, "add", "CNAME")
    git(clone, "commit", "--amend", "--no-edit")
    git(clone, "push", "--force")
    publish(project)
    assert remote.files()["CNAME"] == b"example.org"


def test_someone_elses_file_is_not_lost_to_a_folder_of_its_name(project, remote):
    publish(project)
    remote.someone_writes("about", "theirs")
    project.write("content/pages/about.md", article())
    assert "wrote 'about'" in publish(project, code=1)


def test_a_remote_that_pushes_elsewhere_is_read_there_too(project, remote, tmp_path):
    (tmp_path / "fork").mkdir()
    fork, address = Remote(tmp_path / "fork"), "git@github.com:Me/fork.git"
    git(project.root, "config", f"url.{fork.bare}.insteadOf", address)
    git(project.root, "remote", "set-url", "--push", "origin", address)
    for title in ("First", "Second"):
        project.write("content/articles/essay.md", article(title))
        assert "https://me.github.io/fork/articles/essay/" in publish(project)
    assert (len(fork.commits()), remote.commits()) == (2, [])


@pytest.mark.parametrize("kind", ["shallow", "partial", "worktree", "subfolder"])
def test_from_any_kind_of_checkout(project, remote, tmp_path, monkeypatch, kind):
    publish(project)
    remote.someone_writes("proof.txt", "verified")
    git(project.root, "add", "content")
    git(project.root, "commit", "-m", "Start")
    git(project.root, "push", "origin", "HEAD:refs/heads/main", "HEAD:refs/heads/old/gh-pages")
    git(remote.bare, "config", "uploadpack.allowFilter", "true")
    flags = {"shallow": ["--depth=1", "--no-single-branch"], "partial": ["--filter=blob:none"]}
    folder = tmp_path / "checkout"
    git(tmp_path, "clone", "--branch=main", *flags.get(kind, []), remote.bare.as_uri(), folder)
    git(folder, "config", "user.useConfigOnly", "true")  # and so, no identity
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    if kind == "worktree":
        git(folder, "worktree", "add", "--detach", folder := tmp_path / "worktree")
    other = Project(folder / "blog" if kind == "subfolder" else folder)
    other.write("content/articles/essay.md", article("Changed"))
    publish(other)
    assert b"Changed" in (files := remote.files())["index.html"]
    assert files["proof.txt"] == b"verified"


def test_a_hook_may_refuse_the_push(project, remote):
    project.write(".git/hooks/pre-push", "#!/bin/sh\necho Not on Fridays >&2; exit 1").chmod(0o755)
    assert "Not on Fridays" in (refusal := publish(project, code=1))
    assert "publish again" not in refusal
    assert remote.commits() == []


def test_a_push_that_loses_a_race_is_not_forced(project, remote, monkeypatch):
    publish(project)
    project.write("content/articles/essay.md", article("Changed"))
    push = branch.Branch.push

    def overtaken(*arguments):
        remote.someone_writes("CNAME", "example.org")
        push(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(branch.Branch, "push", overtaken)
        assert "pushed meanwhile; publish again" in publish(project, code=1)
    assert b"Changed" not in remote.files()["index.html"]
    publish(project)
    assert b"Changed" in remote.files()["index.html"]
    assert "CNAME" in remote.files()


def test_drafts_stay_out_right_after_a_build_with_them(project, remote):
    project.write("content/articles/secret.md", article("Zebra", "draft: true"))
    assert project.invoke("build", "--drafts").exit_code == 0
    publish(project)
    assert not any(b"Zebra" in content for content in remote.files().values())


def test_a_dry_run_lists_pages_and_pushes_nothing(project, remote):
    publish(project)
    (project.root / "content/articles/essay.md").rename(project.root / "content/articles/new.md")
    lines = [line.split() for line in publish(project, "--dry-run").splitlines()]
    assert ["added", "/articles/new/"] in lines
    assert ["changed", "/"] in lines
    assert ["removed", "/articles/essay/"] in lines
    assert len(remote.commits()) == 1


def test_a_site_over_the_limit_is_refused(project, remote, monkeypatch):
    monkeypatch.setattr(publication, "PAGES_LIMIT_BYTES", 1000)
    assert "1 GB" in publish(project, code=1)
    assert remote.commits() == []


@pytest.mark.parametrize("in_git", [False, True])
def test_with_no_remote(project, in_git):
    program("git")
    if in_git:
        git(project.root, "init")
    assert "git remote add origin" in publish(project, code=1)


def test_a_project_outside_git_publishes_to_an_address(project, tmp_path):
    remote = Remote(tmp_path)
    assert "Set `url`" in publish(project, "--remote", "../remote.git")
    assert "index.html" in remote.files()
    assert not (project.root / ".git").exists()


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("https://github.com/Acme/My.Tests.git", "https://acme.github.io/My.Tests/"),
        ("https://me:token@github.com/acme/tests/", "https://acme.github.io/tests/"),
        ("git@github.com:Acme/acme.github.io.git", "https://acme.github.io/"),
        (
            "ssh://git@ssh.github.com:443/acme/other.github.io",
            "https://acme.github.io/other.github.io/",
        ),
        ("https://example.org/github.com/acme/tests", None),
    ],
)
def test_the_address_of_a_pages_site(address, url):
    assert pages_url(address) == url
