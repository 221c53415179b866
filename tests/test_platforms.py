"""What differs on Windows and macOS. Where it can, a test brings the difference to any system."""

import json
import mimetypes
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import pytest

from generator import windows
from generator.cli import console, init
from generator.data.read.files import matching
from generator.definition.yaml_text import read_yaml
from generator.drawing.canvas import Box
from generator.drawing.scripts import ScriptFigure
from generator.locations import path_from
from generator.model.drawings import Style
from generator.pipeline import output, transaction
from generator.problems import ProblemError
from generator.publish import preview
from generator.publish.watcher import Watcher
from tests.projects import COLLECTION, article, experiment, patched, snapshot

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
DEVICES = {"con", "prn", "aux", "nul", "com1", "lpt9"}


@pytest.mark.parametrize("command", [("analyze", "a"), ("link", "東京")], ids=["output", "errors"])
def test_a_pipe_gets_utf8_whatever_the_code_page(project, command):
    project.write("content/experiments/a.md", experiment().replace("New", "東京"))
    result = project.run(*command, env={"PYTHONIOENCODING": "cp1252"})
    assert "Traceback" not in result.stderr
    assert "東京" in result.stdout + result.stderr


def test_no_file_of_the_site_is_named_after_a_device(project):
    tests = ("aux", "CON", "com1.5")
    rows = "".join(f"{test},5000,{clicks}\n" for test in tests for clicks in (100, 120))
    project.write("content/experiments/tests.csv", f"test,views,clicks\n{rows}")
    project.write("content/experiments/all.md", COLLECTION)
    project.write("content/articles/nul_.txt", "Notes")
    essay = article(more="tags: [prn]\nseries: lpt9", body="[Notes](nul_.txt)")
    project.write("content/articles/essay.md", essay)
    project.build()
    files = snapshot(project.site)
    assert not DEVICES & {name.split(".")[0].lower() for file in files for name in file.split("/")}
    assert b"Notes" in files.values()


@pytest.mark.parametrize("alias", ["aux", "old/Con.html", "old./page"])
def test_windows_is_not_given_an_address_that_it_cannot_store(project, monkeypatch, alias):
    monkeypatch.setattr(output, "IS_WINDOWS", True)
    project.write("content/articles/essay.md", article(more=f"aliases: [{alias}]"))
    assert "Windows does not allow" in project.problems()[0].cause


def test_new_refuses_the_name_of_a_device(project):
    assert "Try Aux-test" in project.invoke("new", "Aux").output
    assert project.invoke("new", "auxiliary").exit_code == 0
    assert b"\r" not in (project.root / "content/experiments/auxiliary.md").read_bytes()


def test_a_file_on_another_drive_keeps_its_whole_path(monkeypatch):
    monkeypatch.setattr("generator.locations.os.path.relpath", _on_another_drive)
    assert path_from(Path("C:/reports"), Path("D:/exports/a.csv")) == "D:/exports/a.csv"


def _on_another_drive(*_):
    raise ValueError("path is on mount 'D:', start on mount 'C:'")


@pytest.mark.parametrize("path", [r"C:\Users\me\a.csv", r"data\new.csv", r"\\server\tests\b.csv"])
def test_a_path_may_be_pasted_from_explorer(path):
    for written in (f'"{path}"', json.dumps(path), f"'{path}'", path):
        assert read_yaml(f"data: {{path: {written}}}")[0] == {"data": {"path": path}}


def test_other_backslashes_in_double_quotes_get_the_remedy():
    with pytest.raises(ProblemError, match="single quotes"):
        read_yaml(r'tables: {users: "C:\Users\a.csv"}')


@pytest.mark.parametrize("path", [r"C:\Users\me\chart.png", "d:/chart.png"])
def test_a_picture_on_a_drive_is_not_taken_for_a_web_address(project, path):
    project.write("content/articles/essay.md", article(body=f"![A chart]({path})"))
    (problem,) = project.problems()
    assert ("place on one computer" in problem.cause, problem.line) == (True, 6)


@pytest.mark.parametrize(
    ("path", "long"),
    [
        ("C:/site/a/../b", r"\\?\C:\site\b"),
        (r"\\server\share/site", r"\\?\UNC\server\share\site"),
        (r"\\?\C:\site/b", r"\\?\C:\site\b"),
        (r"\\?\UNC\server\share\site/b", r"\\?\UNC\server\share\site\b"),
    ],
)
def test_the_long_form_of_a_path(monkeypatch, path, long):
    monkeypatch.setattr(windows, "IS_WINDOWS", True)
    assert windows.long_path(path) == long


# Stands in for Windows' limit, which a machine's settings may have lifted.
LIMITED = r"""
import sys
def refuse_long_paths(event, arguments):
    for path in arguments if event == "open" or event.startswith("os.") else ():
        if len(path := str(path)) >= 260 and path[1:2] == ":":
            raise SystemExit(f"{event} {path}")
sys.addaudithook(refuse_long_paths)
"""


@on_windows
@pytest.mark.parametrize("more", ["", "private: true"])
def test_a_site_may_have_paths_past_260_characters(project, more):
    slug = "s" * (250 - len(str(project.root / "content/experiments/.md")))
    for sales in (372, 390):
        project.write(f"content/experiments/{slug}.md", experiment(sales=sales, more=more))
        result = project.run("build", command=patched(LIMITED))
        assert (result.returncode, "(0 files written" in result.stdout) == (0, False), result.stderr
    assert "(0 files written" in project.run("build", command=patched(LIMITED)).stdout
    result = project.run("export", slug, "--output=a.html", command=patched(LIMITED))
    assert result.returncode == 0, result.stderr
    (project.root / f"content/experiments/{slug}.md").unlink()
    assert project.run("build", command=patched(LIMITED)).returncode == 0
    assert slug not in [folder.name for folder in project.site.glob("experiments/*")]


def test_a_build_waits_for_a_file_that_another_program_has_open(project, monkeypatch):
    project.write("content/articles/essay.md", article(body="First"))
    project.build()
    project.write("content/articles/essay.md", article(body="Second"))
    replace = os.replace
    with (project.site / "articles/essay/index.html").open("rb") as held:

        def replace_unless_open(source, target):
            if not held.closed and Path(target).match("essay/index.html"):
                error = PermissionError(13, "Access is denied")
                error.winerror = 5
                raise error
            replace(source, target)

        if sys.platform != "win32":
            monkeypatch.setattr(os, "replace", replace_unless_open)
        monkeypatch.setattr(transaction.time, "sleep", lambda _: held.close())
        project.build()
        assert held.closed
    assert "Second" in project.page("articles/essay")


def test_an_edit_that_keeps_a_files_size_and_date_is_seen(project):
    file = project.write("data.csv", "1")
    before = file.stat()
    time.sleep(0.05)  # a disk's clock is coarse
    watcher, started = Watcher(project.root), time.time_ns()
    time.sleep(0.05)
    file.write_bytes(b"2")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    watcher.follow(["data.csv"], started)
    assert watcher._poll()


@pytest.fixture
def server(project):
    started = preview.start_server(project.root, 0)
    yield started
    started.shutdown()
    started.server_close()


def test_a_second_preview_does_not_share_the_port(project, server, monkeypatch):
    with pytest.raises(ProblemError, match="Choose another"):
        preview.start_server(project.root, server.server_port)
    monkeypatch.setattr(preview, "DEFAULT_PORT", server.server_port)
    second = preview.start_server(project.root, None)
    second.shutdown()
    second.server_close()
    assert second.server_port != server.server_port


@pytest.mark.parametrize(
    ("name", "kind"), [("a.css", "text/css"), ("a.svg", "image/svg+xml"), ("a.woff2", "font/woff2")]
)
def test_the_preview_ignores_the_machines_media_types(project, server, monkeypatch, name, kind):
    monkeypatch.setitem(mimetypes.types_map, Path(name).suffix, "text/plain")
    project.write(f".liftlog/preview/{name}", "")
    with urlopen(server.url + name) as response:
        assert response.headers["Content-Type"] == kind


@pytest.mark.parametrize("is_stopped", [False, True])
def test_nothing_that_a_script_starts_outlives_it(monkeypatch, is_stopped):
    """The child holds a connection, which closes when it ends."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        child = f"import socket; s = socket.create_connection({listener.getsockname()}); "
        child += "print(flush=True); s.recv(1)"
        code = f"""import subprocess, sys, time
subprocess.Popen([sys.executable, "-c", {child!r}], stdout=-1).stdout.readline()
time.sleep({60 * is_stopped})"""
        listener.settimeout(60)
        connections = []

        def time_out_once_started(process, timeout=None, wait=subprocess.Popen.wait):
            if timeout:
                connections.append(listener.accept()[0])
            return wait(process, 0 if timeout and is_stopped else timeout)

        monkeypatch.setattr(subprocess.Popen, "wait", time_out_once_started)
        with pytest.raises(ProblemError, match="did not finish" if is_stopped else "no figure"):
            ScriptFigure(code).draw(Style(""))
    with connections[0] as connection, suppress(ConnectionResetError):
        connection.settimeout(10)
        assert connection.recv(1) == b""


def test_a_link_finds_a_page_whose_name_a_mac_decomposed(project):
    project.write("content/articles/cafe\u0301.md", article())
    project.write("content/articles/essay.md", article(body="[There](caf\u00e9.md)"))
    project.build()
    assert 'href="../caf%C3%A9/index.html">There' in project.page("articles/essay")


def test_files_are_read_in_the_same_order_everywhere(project):
    for name in ("a.csv", "B.csv"):
        project.write(name, "")
    assert [file.name for file in matching("*.csv", project.root, ())] == ["B.csv", "a.csv"]


@pytest.mark.parametrize("error", [-1e-13, 0, 1e-13])
def test_a_last_digit_does_not_decide_whether_a_label_fits(error):
    label = Box(10 + error, 0, 20 + error, 10)
    assert not label.touches(Box(0, 0, 10, 10))
    assert Box(10, 0, 20, 10).holds(label)


def test_the_next_step_suits_windows_shells(project, monkeypatch):
    for module in (console, init):
        monkeypatch.setattr(module, "IS_WINDOWS", True)
    said = project.invoke("init", "our tests").output
    assert said.endswith('Next: cd "our tests"\n      liftlog serve\n')


def test_a_glob_finds_an_extension_in_capitals(project):
    project.write("content/experiments/day1.csv", "arm,users,won\ncontrol,100,10\nnew,100,12\n")
    project.write("content/experiments/day2.CSV", "arm,users,won\ncontrol,50,4\nnew,55,9\n")
    data = "data: {path: day*.csv, variant: arm, size: users, duplicates: keep}"
    project.write(
        "content/experiments/a.md", f"---\n{data}\nmetrics: {{won: {{type: rate}}}}\n---\n"
    )
    arms = json.loads(project.invoke("analyze", "a", "--json").stdout)["arms"]
    assert {name: arm["size"] for name, arm in arms.items()} == {"control": 150, "new": 155}


def test_another_spelling_of_the_content_folder_is_no_output(project, monkeypatch):
    """As on a Mac's disk, which ignores letter case though its paths do not."""
    (project.root / "Content").mkdir(exist_ok=True)
    monkeypatch.setattr(Path, "samefile", lambda one, two: str(one).lower() == str(two).lower())
    result = project.invoke("build", "--output", "Content/out")
    assert "among the project's own files" in " ".join(result.output.split())
