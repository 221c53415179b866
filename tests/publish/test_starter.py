import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from generator.publish import starter
from tests.projects import REPOSITORY, Project, program, snapshot
from tests.publish.remotes import git

WORKFLOW = ".github/workflows/pages.yml"


@pytest.fixture
def fresh(tmp_path):
    project = Project(tmp_path)
    shutil.rmtree(tmp_path / "content")
    return project


def record(monkeypatch, direct_url):
    found = SimpleNamespace(read_text=lambda name: direct_url and json.dumps(direct_url))
    monkeypatch.setattr(starter.metadata, "distribution", lambda name: found)


def test_the_starter_builds_at_once(fresh):
    assert fresh.invoke("init").exit_code == 0
    assert [page.decision for page in fresh.build().pages] == ["ship", None]


def test_init_overwrites_nothing_and_adds_no_example_to_a_real_site(project):
    project.write(".gitignore", "mine")
    before = snapshot(project.root)
    assert "Kept your .gitignore" in project.invoke("init").output
    after = snapshot(project.root)
    del after[WORKFLOW]
    assert after == before


@pytest.mark.parametrize(
    ("direct_url", "source"),
    [
        (
            {"url": "ssh://git@github.com/acme/liftlog.git", "vcs_info": {"commit_id": "abc"}},
            "git+https://github.com/acme/liftlog@abc",
        ),
        (
            {"url": "https://me:secret@example.org/liftlog", "vcs_info": {"commit_id": "abc"}},
            "git+https://example.org/liftlog@abc",
        ),
        ({"url": "https://example.org/liftlog-1.whl"}, "https://example.org/liftlog-1.whl"),
        ({"url": "file:///downloads/liftlog-1.whl"}, ""),
        (None, ""),
    ],
)
def test_the_workflow_installs_from_where_this_copy_came(fresh, monkeypatch, direct_url, source):
    record(monkeypatch, direct_url)
    output = fresh.invoke("init").output
    steps = YAML().load(fresh.root / WORKFLOW)["jobs"]["publish"]["steps"]
    assert steps[2]["env"] == {"LIFTLOG_SOURCE": source}
    assert ("set LIFTLOG_SOURCE" in output) == (not source)


def test_a_copy_installed_from_a_clone_names_the_clones_remote(tmp_path, monkeypatch):
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", "git@github.com:acme/liftlog.git")
    record(monkeypatch, {"url": tmp_path.as_uri(), "dir_info": {}})
    assert starter.installed_from() == "git+https://github.com/acme/liftlog"


def test_a_bare_package_name_is_no_source(fresh):
    assert fresh.invoke("init", "--install-from", "liftlog").exit_code == 2


def test_actionlint_accepts_every_workflow(fresh):
    actionlint = program("actionlint")
    fresh.invoke("init", "--install-from", "https://github.com/acme/liftlog")
    command = [actionlint, fresh.root / WORKFLOW, *(REPOSITORY / ".github/workflows").iterdir()]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.skipif(os.name == "nt", reason="the step runs on Linux")
@pytest.mark.parametrize(
    ("gh", "kind"), [("echo legacy", "legacy"), ("echo workflow", "workflow"), ("return 1", "")]
)
def test_the_workflow_stands_aside_where_pages_serves_a_branch(fresh, tmp_path, gh, kind):
    fresh.invoke("init")
    jobs = YAML().load(fresh.root / WORKFLOW)["jobs"]
    script = f"gh() {{ {gh}; }}; GITHUB_OUTPUT=output; {jobs['source']['steps'][0]['run']}"
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, check=True)
    assert (tmp_path / "output").read_text() == f"kind={kind}\n"
    assert jobs["publish"]["if"] == "needs.source.outputs.kind != 'legacy'"
