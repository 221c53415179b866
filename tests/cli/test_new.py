import json
import ntpath
import os
import subprocess
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest
from openpyxl import Workbook

from generator import locations
from tests.data.propose.proposing import AMOUNTS, table
from tests.data.reading import as_csv
from tests.projects import COMMAND, REPOSITORY

FILE = "content/experiments/trial.md"


def results(project):
    done = project.invoke("analyze", FILE, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def test_a_file_of_units(project):
    rows = [
        {
            "User ID": n // 2,
            "country": ["UK", "US", "FR"][n // 2 % 3],
            "bucket: 1": ["Control", "New"][n // 2 % 2],
            "day": f"2026-03-{n % 9 + 1:02}",
            "bought": "yes" if n % 7 == 0 else "no",
            "spend": f"{n % 13 * 100.5:,}",
        }
        for n in range(400)
    ]
    project.write("my exports/users.csv", "Export\n" + as_csv(rows))
    assert project.invoke("new", "trial", "--data", "my exports/users.csv").exit_code == 0
    found = results(project)
    assert (found["control"], list(found["metrics"])) == ("Control", ["bought", "spend"])
    assert found["metrics"]["bought"]["variants"]["New"]["size"] == 100
    text = (project.root / FILE).read_text(encoding="utf-8")
    assert "date: day" in text
    assert "# segments: [country]" in text


def test_a_file_of_totals(project):
    project.write(
        "t.csv", "Version;Visitors;Orders\ncontrol;12.040;301\nB;11.987;355\nTotal;24.027;656"
    )
    project.invoke("new", "trial", "--data", "t.csv")
    arms = results(project)["metrics"]["Orders"]["variants"]
    assert {name: arm["size"] for name, arm in arms.items()} == {"control": 12040, "B": 11987}


def test_cookie_cats_builds_once_the_control_is_named(project, public_data):
    project.invoke("new", "trial", "--data", str(public_data("cookie_cats.csv")))
    assert "'gate_30', 'gate_40'" in project.invoke("analyze", FILE).stderr
    text = (project.root / FILE).read_text(encoding="utf-8")
    project.write(FILE, text.replace("# control:", "control:"))
    found = results(project)["metrics"]["retention_7"]["comparisons"]["gate_40"]
    assert found["p_value"] == pytest.approx(0.0016, abs=5e-5)


@pytest.fixture
def unclear(project):
    rows = table(
        user=lambda n, row: n // 2,
        colour=lambda n, row: ["red", "blue"][n // 2 % 2],
        shape=lambda n, row: ["round", "square"][n // 4 % 2],
        width=AMOUNTS,
        depth=AMOUNTS,
    )
    project.write("t.csv", as_csv(rows))
    return project


def test_nothing_builds_on_a_guess(unclear):
    done = unclear.invoke("new", "trial", "--data", "t.csv")
    assert done.exit_code == 0
    assert "Not sure. Which column names the arm?" in done.stdout
    text = (unclear.root / FILE).read_text(encoding="utf-8")
    assert "Perhaps colour or shape" in text
    assert "`metrics` is commented out" in unclear.invoke("analyze", "trial").stderr
    for key in ("control:", "variant:", "metrics:"):
        assert unclear.invoke("analyze", "trial").exit_code == 1
        text = text.replace(f"# {key}", key).replace("#   width", "  width")
        unclear.write(FILE, text)
    assert list(results(unclear)["metrics"]) == ["width"]


def test_options_leave_nothing_to_ask(unclear):
    options = "--variant Shape --control SQUARE --metric depth --metric width --unit-id user"
    assert (
        "Not sure" not in unclear.invoke("new", "trial", "--data", "t.csv", *options.split()).stdout
    )
    found = results(unclear)
    assert (found["control"], list(found["metrics"])) == ("square", ["depth", "width"])
    assert found["metrics"]["depth"]["variants"]["round"]["size"] == 100


def test_a_named_control_shows_the_arm(unclear):
    unclear.invoke("new", "trial", "--data", "t.csv", "--control", "square", "--metric", "depth")
    assert results(unclear)["control"] == "square"


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--variant color", "Did you mean 'colour'?"),
        ("--variant colour --control bleu", "Did you mean 'blue'?"),
        ("--variant width", "2 to 50 arms"),
        ("--metric dept", "Did you mean 'depth'?"),
        ("--unit-id usr", "Did you mean 'user'?"),
    ],
)
def test_a_wrong_option_writes_nothing(unclear, options, remedy):
    done = unclear.invoke("new", "trial", "--data", "t.csv", *options.split())
    assert done.exit_code == 1
    assert remedy in done.stderr
    assert not (unclear.root / FILE).exists()


def test_in_a_terminal_it_asks_and_offers_its_best_guess(unclear):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, b"2\nsqare\nsquare\n\n")
    subprocess.run(
        [*COMMAND, "new", "trial", "--data", "t.csv"],
        cwd=unclear.root,
        env=os.environ | {"PYTHONPATH": str(REPOSITORY)},
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        timeout=60,
        check=True,
    )
    shown = os.read(keyboard, 4096).decode()
    os.close(keyboard)
    os.close(terminal)
    assert "Answer [colour]" in shown
    assert "Did you mean 'square'?" in shown
    found = results(unclear)
    assert (found["control"], list(found["metrics"])) == ("square", ["width"])


def test_a_stray_word_is_pointed_out_and_hides_no_outcome(project):
    rows = table(group=["control", "new"], clicked=[0, 1], converted=[0, 1])
    rows[7]["converted"] = "error"
    project.write("t.csv", as_csv(rows))
    said = project.invoke("new", "trial", "--data", "t.csv").stdout
    assert "deciding metric: converted" in said
    assert "Row 9, column 'converted' has 'error'" in said


def test_several_files_follow_one_option(project):
    project.write("control.csv", "paid\n1\n0\n0\n0\n")
    project.write("new.csv", "paid\n1\n0\n")
    project.invoke("new", "trial", "--data", "control.csv", "new.csv")
    arms = results(project)["metrics"]["paid"]["variants"]
    assert {name: arm["estimate"] for name, arm in arms.items()} == {"control": 0.25, "new": 0.5}


def test_a_file_on_another_drive_keeps_its_whole_path(monkeypatch):
    monkeypatch.setattr(locations, "os", SimpleNamespace(path=ntpath))
    monkeypatch.setattr(locations, "Path", PureWindowsPath)
    folder = PureWindowsPath("C:/site/content")
    assert locations.path_from(folder, PureWindowsPath("D:/x/t.csv")) == "D:/x/t.csv"
    assert locations.path_from(folder, PureWindowsPath("C:/site/t.csv")) == "../t.csv"


def test_without_data_it_is_a_draft_and_nothing_is_overwritten(project):
    project.invoke("new", "trial")
    assert results(project)["verdict"]["decision"] == "inconclusive"
    project.build()
    assert not (project.site / "experiments/trial").exists()
    project.write(FILE, "mine")
    assert project.invoke("new", "trial").exit_code == 1
    assert (project.root / FILE).read_text(encoding="utf-8") == "mine"
    assert project.invoke("new", "../trial").exit_code == 2


def test_a_marketers_workbook(project):
    book = Workbook()
    book.active.append(["Notes on the export"])
    sheet = book.create_sheet("Results")
    for row in (
        ["Spring test"],
        ["Variation", "Visitors", "Orders", "Rate", "Revenue"],
        ["A - Original", 12040, 301, 0.025, 900],
        ["B - Short", 11987, 372, 0.031, 950],
        ["Total", 24027, 673, 0.028, 1850],
        ["* From our tool"],
    ):
        sheet.append(row)
    book.save(project.root / "t.xlsx")
    assert project.invoke("new", "Spring A test", "--data", "t.xlsx").exit_code == 0
    found = json.loads(project.invoke("analyze", "spring-a-test", "--json").stdout)
    assert (found["title"], found["control"]) == ("Spring A test", "A - Original")
    assert list(found["metrics"]) == ["Orders"]


def test_totals_in_another_language_and_encoding(project):
    text = "Variante;Besucher;Käufe\nKontrolle;12.040;301\nNeu;11.987;355\nGesamt;24.027;656"
    (project.root / "t.csv").write_bytes(text.encode("cp1252"))
    assert "--encoding" in project.invoke("new", "trial", "--data", "t.csv").stderr
    project.invoke("new", "trial", "--data", "t.csv", "--encoding", "cp1252")
    assert results(project)["metrics"]["Käufe"]["variants"]["Kontrolle"]["estimate"] == 0.025


def test_an_event_log(project):
    rows = [
        {
            "event_id": f"{user}-{step}",
            "user_id": user,
            "group": ["control", "new"][user % 2],
            "device": ["web", "app", "app"][step],
            "event": "purchase" if step == 2 else "view",
            "revenue": 20 if step == 2 else None,
            "latency_ms": 100 + user % 2,
        }
        for user in range(80)
        for step in range(3 if user < 20 else 2)
    ]
    project.write("log.csv", as_csv(rows))
    project.invoke("new", "trial", "--data", "log.csv")
    metrics = results(project)["metrics"]
    found = {name: metric["variants"]["new"]["estimate"] for name, metric in metrics.items()}
    assert found == {"purchase": 0.25, "revenue": 5, "latency_ms": 101}
    assert "segments" not in (project.root / FILE).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ("data: {path: t.csv, variant: v}\nmetrics: {y: {type: rate}}", "Write '../../t.csv'"),
        ("data: t.csv\nmetrics: {y: {type: rate}}", "like {path: t.csv}"),
        ("metrics: {y: rate}", "like {type: rate}"),
        ("unit_id: user", "Move `unit_id` under `data`"),
        ("guardrail: 2%", "Move `guardrail` into a metric"),
        ("data: {segments: [os]}", "Move `segments` to the top level"),
    ],
)
def test_first_mistakes_are_told_what_to_write(project, keys, remedy):
    project.write("t.csv", "v,y\n")
    project.write(FILE, f"---\n{keys}\n---\n")
    assert remedy in project.invoke("analyze", "trial").stderr
