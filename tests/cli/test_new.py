import json

import pytest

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
