import base64
import re

import pytest

from tests.projects import COLLECTION, article, collection_rows, experiment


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


def exported(project, name):
    result = project.invoke("export", name, "--output", "out.html")
    assert result.exit_code == 0, result.output
    return (project.root / "out.html").read_text(encoding="utf-8")


def test_an_export_names_no_other_draft(project):
    project.write("content/experiments/checkout.md", experiment(more="draft: true\nseries: Shop"))
    project.write("content/articles/next.md", article("Zebra", "draft: true\nseries: Shop"))
    project.write("content/pages/plans.md", article("Zebra", "draft: true"))
    assert "Zebra" not in exported(project, "checkout")


def test_an_export_does_not_depend_on_the_rest_of_the_site(project):
    project.write("content/site.yaml", "title: Tests\nnavigation: {Roads: tags/roads/}\n")
    project.write("content/articles/tagged.md", article(more="tags: [roads]"))
    project.write("content/experiments/words.md", experiment(sales=99999))
    project.write("content/articles/essay.md", article(body="Some words: these."))
    assert "these" in exported(project, "essay")
    project.write("content/articles/essay.md", article(body="{{ words: lift }}"))
    assert "words.md:7" in project.invoke("export", "essay").stderr


@pytest.mark.parametrize("folder", ["experiments", "articles", "projects", "pages"])
def test_a_path_chooses_among_pages_of_one_name(project, folder):
    for kind in ("articles", "projects", "pages"):
        project.write(f"content/{kind}/checkout.md", article(f"Among {kind}"))
    project.write("content/experiments/checkout.md", experiment("Among experiments"))
    assert f"<title>Among {folder}" in exported(project, f"./content/{folder}/checkout.md")


@pytest.mark.parametrize("test", ["Ab", "ab", "x/y"])
def test_any_test_of_a_collection_can_be_exported(project, test):
    rows = collection_rows(3).replace("t0", "Ab").replace("t1", "ab").replace("t2", "x/y")
    project.write("content/experiments/all.md", COLLECTION)
    project.write("content/experiments/tests.csv", rows)
    assert re.search(f"<title>[^<]*{test}", exported(project, f"all/{test}"))


def test_whatever_a_page_embeds_is_inside(project):
    names = ["small.png", "large.png", "paper.pdf", "widget.html", "font.woff2"]
    for name in names[:-1]:
        project.write(f"content/articles/{name}", name)
    project.write("templates/static/font.woff2", "font.woff2")
    project.write("templates/static/site.css", b"/* \xa9 */ a { src: url(font.woff2?v=2) }")
    body = (
        '<img alt="" srcset="small.png 1x, large.png 2x">\n\n'
        '<object data="paper.pdf"></object>\n\n<iframe src="widget.html"></iframe>'
    )
    project.write("content/articles/essay.md", article(body=body))

    data = r"base64,([\w+/=]+)"

    def inside(text):
        found = [base64.b64decode(each).decode("latin-1") for each in re.findall(data, text)]
        return [*found, *(deeper for each in found for deeper in inside(each))]

    assert set(names) <= set(inside(exported(project, "essay")))
