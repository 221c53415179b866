import json

import pytest
from openpyxl import Workbook

from tests.data.reading import as_csv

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
