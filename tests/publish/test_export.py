from tests.projects import COLLECTION, collection_rows, experiment


def test_an_export_replaces_only_an_earlier_export(project):
    project.write("content/experiments/checkout.md", experiment())
    assert project.invoke("export", "checkout").exit_code == 0
    project.write("content/experiments/checkout.md", experiment("Second"))
    assert project.invoke("export", "checkout").exit_code == 0
    assert b"Second" in (project.root / "checkout.html").read_bytes()
    mine = project.write("checkout.html", "mine")
    assert project.invoke("export", "checkout").exit_code == 1
    assert mine.read_text() == "mine"


def test_an_export_carries_the_results_that_it_quotes(project):
    project.write("content/experiments/checkout.md", experiment())
    project.write("content/articles/essay.md", "---\ntitle: T\n---\nUp {{ checkout: lift }}.")
    assert project.invoke("export", "essay").exit_code == 0
    assert b"24%" in (project.root / "essay.html").read_bytes()  # 372/11987 over 301/12040


def test_a_wrong_name_gets_a_remedy(project):
    project.write("content/experiments/headlines.md", COLLECTION)
    project.write("content/experiments/tests.csv", collection_rows(2))
    assert "Did you mean 'headlines'?" in project.invoke("export", "headline").stderr
    assert "no report for 't9'" in project.invoke("export", "headlines/t9").stderr
