"""Whatever stops a build, no page is half written, no file is lost and the next build is clean."""

import errno
import os
import sys
import threading
from pathlib import Path

import pytest
from filelock import FileLock

from generator.windows import long_path
from tests.projects import (
    COLLECTION,
    Project,
    article,
    collection_rows,
    experiment,
    patched,
    snapshot,
    write_wide_test,
)

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

KILLED = 9 if sys.platform == "win32" else -9  # a process's status after signal 9
EAGER = (
    "from generator.pipeline import workers; workers.TRIAL_SECONDS = workers.WORTHWHILE_SECONDS = 0"
)
KILL_AT = """
import os
calls = 0
def fatal(original):
    def call(*arguments, **keywords):
        global calls
        calls += 1
        if calls == {}:
            os.kill(os.getpid(), 9)
        return original(*arguments, **keywords)
    return call
os.replace, os.unlink, os.makedirs = map(fatal, (os.replace, os.unlink, os.makedirs))
"""
IN_A_WORKER = f"""{EAGER}
import multiprocessing, os, signal
multiprocessing.set_start_method("fork")
original = workers._run
def _run(task):
    {{}}
    return original(task)
workers._run = _run
"""


class Edited:
    """A built site with an edit waiting: pages to change, to add and to remove."""

    def __init__(self, project):
        self.project = project
        for n in range(8):
            project.write(f"content/articles/{n}.md", article(f"Old {n}"))
        project.write("site/notes.txt", "mine")
        project.build()
        self.old = snapshot(project.site)
        (project.root / "content/articles/0.md").unlink()
        for n in range(1, 9):
            project.write(f"content/articles/{n}.md", article(f"New {n}"))
        project.build(output=project.root / "clean", cache=False)
        self.new = snapshot(project.root / "clean") | {"notes.txt": b"mine"}

    def assert_recovers(self):
        files = snapshot(self.project.site)
        del files[".liftlog-manifest.json"]
        assert files["notes.txt"] == b"mine"
        assert [p for p in files if files[p] not in (self.old.get(p), self.new.get(p))] == []
        assert self.project.run("build").returncode == 0
        assert snapshot(self.project.site) == self.new


@pytest.fixture
def edited(project):
    return Edited(project)


@pytest.mark.parametrize("step", [2, 8, 15, 17, 19, 23, 27])
def test_killed_at_any_point(edited, step):
    result = edited.project.run("build", "--jobs=1", command=patched(KILL_AT.format(step)))
    assert result.returncode == KILLED
    edited.assert_recovers()


def test_a_kill_does_not_orphan_files_when_the_edit_is_undone(edited):
    root = edited.project.root
    kill_once_there = (
        "import os\noriginal = os.replace\n"
        "def replace(a, b):\n original(a, b)\n if os.path.basename(b) == '8': os._exit(9)\n"
        "os.replace = replace"
    )
    assert edited.project.run("build", command=patched(kill_once_there)).returncode == 9
    assert (root / "site/articles/8").exists()
    (root / "content/articles/8.md").unlink()
    edited.project.build()
    assert not (root / "site/articles/8").exists()


@on_linux
def test_a_disk_that_takes_no_more(edited):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    result = edited.project.run(
        "build", command=patched(no_room), env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert result.returncode == 1
    assert "disk has room" in result.stderr
    assert snapshot(edited.project.site) == edited.old
    edited.assert_recovers()


@on_linux
@pytest.mark.parametrize(
    ("event", "code", "words"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", 1, "worker process died"),
        ("os.killpg(0, signal.SIGINT) if task.slug == '6' else None", 1, "Aborted"),
        ("os.kill(os.getpgid(0), signal.SIGKILL)", KILLED, ""),
    ],
    ids=["dead worker", "ctrl-c", "dead parent"],
)
def test_trouble_among_the_processes(edited, event, code, words):
    # `run` waits for the pipes to close, so it would time out on any worker left behind.
    command = patched(IN_A_WORKER.format(event))
    result = edited.project.run("build", "--jobs=2", command=command, start_new_session=True)
    assert result.returncode == code
    assert words in result.stderr
    assert "Traceback" not in result.stderr
    assert snapshot(edited.project.site) == edited.old
    edited.assert_recovers()


@pytest.mark.parametrize("hard_links", [True, False])
@pytest.mark.parametrize("held", ["articles/0/index.html", "articles/8", "sitemap.xml"])
def test_a_file_that_cannot_be_changed_leaves_the_site_as_it_was(
    edited, monkeypatch, held, hard_links
):
    site, replace = edited.project.site, os.replace

    def refuse(source, target):
        raise PermissionError(errno.EACCES, "Permission denied", source)

    def replace_unless_held(*paths):
        (refuse if long_path(site / held) in map(str, paths) else replace)(*paths)

    folders = set(site.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_unless_held)
        patch.setattr(os, "link", os.link if hard_links else refuse)
        result = edited.project.invoke("build", "--jobs=1")
    assert result.exit_code == 1
    assert f"\nsite/{held}: This cannot be changed" in f"\n{result.stderr}"  # after any progress
    assert (snapshot(site), set(site.rglob("*"))) == (edited.old, folders)
    edited.project.build()
    assert snapshot(site) == edited.new


@pytest.mark.parametrize("is_done", [False, True])
def test_ctrl_c_while_files_move_leaves_the_site_as_it_was(edited, monkeypatch, is_done):
    replace, waiting = os.replace, [long_path(edited.project.site / "articles/8")]

    def interrupted(source, target):
        if is_done or target not in waiting:
            replace(source, target)
        if target in waiting:
            waiting.clear()
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    assert "Aborted" in edited.project.invoke("build", "--jobs=1").stderr
    assert snapshot(edited.project.site) == edited.old


def test_a_build_that_waits_reads_its_sources_afterwards(project, monkeypatch):
    project.write("content/articles/essay.md", article("Before"))
    project.build()
    waiting, acquire = threading.Event(), FileLock.acquire
    builder = threading.Thread(target=project.build)
    with FileLock(project.root / ".liftlog/build.lock"):
        monkeypatch.setattr(FileLock, "acquire", lambda lock: waiting.set() or acquire(lock))
        builder.start()
        assert waiting.wait(60)
        project.write("content/articles/essay.md", article("After"))
    builder.join()
    assert "After" in project.page("articles/essay")


def test_builds_at_once(edited):
    processes = [edited.project.start("build") for _ in range(3)]
    errors = [process.communicate(timeout=120)[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0], errors
    assert snapshot(edited.project.site) == edited.new


def test_an_output_on_another_file_system(edited):
    if not os.access("/dev/shm", os.W_OK):
        pytest.skip("there is no second file system to write to")
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(dir="/dev/shm") as folder:
        edited.project.build(output=Path(folder))
        assert snapshot(Path(folder)) | {"notes.txt": b"mine"} == edited.new


def test_metrics_shared_among_workers_and_a_result_not_decoded_change_no_byte(tmp_path):
    def site(folder, setup, jobs):
        project = Project(tmp_path / folder)
        write_wide_test(project, "wide")
        result = project.run("build", f"--jobs={jobs}", command=patched(setup))
        assert result.returncode == 0, result.stderr
        return snapshot(project.site), result.stdout.count("in processes")

    setup = f"""{EAGER}
from generator.pipeline import analyses
analyses._SLOW_TO_DECODE = 0
original = workers._in_processes
workers._in_processes = lambda *given: print("in processes", flush=True) or original(*given)
"""
    plain, pools = site("plain", setup.replace("DECODE = 0", "DECODE = 1e9"), 1)
    assert pools == 0
    assert site("shared", setup, 2) == (plain, 2 * (sys.platform == "linux"))


def test_the_machine_and_the_number_of_jobs_change_no_byte(tmp_path):
    def site(folder, *arguments, **keywords):
        project = Project(tmp_path / folder)
        project.write("content/experiments/café test.md", experiment("Café 日本"))
        project.write("content/experiments/headlines.md", COLLECTION.replace("tests.csv", "é.csv"))
        project.write("content/experiments/é.csv", collection_rows(6))
        for n in range(6):
            project.write(f"content/articles/{n}.md", article(more="tags: [été, b, c]"))
        result = project.run("build", *arguments, **keywords)
        assert result.returncode == 0, result.stderr
        return snapshot(project.site)

    plain = site("plain", "--jobs=1", env={"PYTHONHASHSEED": "1"})
    ascii_locale = {"LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert site("déjà vu [1]", env=ascii_locale | {"TZ": "Pacific/Kiritimati"}) == plain
    for method in ("fork", "spawn") if sys.platform == "linux" else ("spawn",):
        setup = f"{EAGER}; import multiprocessing; multiprocessing.set_start_method('{method}')"
        assert site(method, "--jobs=2", command=patched(setup)) == plain
