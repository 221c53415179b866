import json

import pytest

from tests.projects import COLLECTION, article, collection_rows, experiment

FILE = "content/experiments/checkout.md"


def test_analyze_prints_the_results_file_and_nothing_else(project):
    project.write("content/site.yaml", "title: Tests\ndefaults: {alpha: 0.01}\n")
    project.write(FILE, experiment())
    project.build()
    printed = project.invoke("analyze", FILE, "--json").stdout
    assert printed == (project.site / "experiments/checkout/results.json").read_text("utf-8")
    assert json.loads(printed)["settings"]["alpha"] == 0.01


def test_analyze_needs_no_project_and_takes_plain_yaml(project):
    project.write("../alone.yaml", experiment().replace("---", ""))
    result = project.invoke("analyze", "../alone.yaml")
    assert result.exit_code == 0
    assert "3.1" in result.stdout  # 372 of 11,987


def test_a_file_saved_by_notepad_gives_the_same_result(project):
    project.write(FILE, experiment())
    clean = project.invoke("analyze", FILE, "--json").stdout
    project.write(FILE, "\ufeff" + experiment().replace("\n", "\r\n"))
    assert project.invoke("analyze", FILE, "--json").stdout == clean


def test_check_reports_every_kind_of_problem_in_one_run_and_writes_no_site(project):
    project.write("content/site.yaml", "title: Tests\nautor: Us\n")
    project.write("content/experiments/a.md", experiment(sales=99999))
    project.write("content/experiments/b.md", experiment(more="alhpa: 0.1"))
    project.write("content/experiments/c.md", COLLECTION)
    project.write("content/articles/d.md", article(body="[x](/nowhere/) [ok](/experiments/b/)"))
    project.write("content/articles/e.md", article("Caf\xe9").encode("latin-1"))
    result = project.invoke("check")
    places = [line.split(": ")[0] for line in result.stderr.splitlines() if line.startswith("c")]
    assert (result.exit_code, result.stdout) == (1, "")
    assert places == [
        "content/articles/d.md:6",
        "content/articles/e.md:2",
        "content/experiments/a.md:7",
        "content/experiments/b.md:10",
        "content/experiments/c.md:4",
        "content/site.yaml:2",
    ]
    assert not project.site.exists()


def test_check_follows_links_to_anchors_and_into_collections(project):
    project.write("content/experiments/all.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(2))
    project.write("content/pages/about.md", article(body="## Our team"))
    links = "[a](/experiments/all/t1/) [b](/about/#our-team)"
    project.write("content/articles/essay.md", article(body=links))
    assert project.invoke("check").exit_code == 0
    project.write(
        "content/articles/essay.md", article(body=links.replace("1", "7").replace("m)", ")"))
    )
    errors = project.invoke("check").stderr
    assert "experiments/all/t7/" in errors
    assert "Did you mean 'our-team'?" in errors


def test_a_test_borrows_a_collections_prior(project):
    project.write("content/experiments/all.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(60))
    project.write(FILE, experiment(more="prior_from: all"))
    result = json.loads(project.invoke("analyze", FILE, "--json").stdout)
    comparison = result["metrics"]["sales"]["comparisons"]["New"]
    assert 0 < comparison["shrunk_lift"] < comparison["lift"]
    assert project.invoke("check").exit_code == 0
    project.write(FILE, experiment(more="prior_from: al"))
    assert f"{FILE}:10" in project.invoke("check").stderr


def test_control_codes_never_reach_the_terminal(project):
    project.write(FILE, experiment(more='"\\e[2Jkey": 1'))
    assert "\x1b" not in project.invoke("check").stderr
    project.write(FILE, experiment(more="\u202ekey: 1"))
    assert "\\u202ekey" in project.invoke("check").stderr


@pytest.mark.parametrize(
    "arguments",
    [["bild"], ["build", "--jobs", "0"], ["build", "--base-url", "nonsense"], ["analyze"]],
)
def test_a_wrong_call_exits_2(project, arguments):
    assert project.invoke(*arguments).exit_code == 2


def test_outside_a_project(project):
    (project.root / "content/site.yaml").unlink()
    result = project.invoke("build")
    assert result.exit_code == 1
    assert "liftlog init" in result.stderr
