import pytest

from tests.pages.sites import ESSAY, markdown


def test_a_project_extends_a_template_and_adds_static_files(site):
    base = '{% extends "liftlog/base.html" %}{% block footer %}Ours: {{ site.title }}{% endblock %}'
    own = {"templates/static/fonts/a.woff2": b"font", "templates/static/.DS_Store": b""}
    site.build({"templates/base.html": f"\ufeff{base}", ESSAY: markdown("Words."), **own})
    for url in ("", "articles/essay/", "404.html"):
        assert "Ours: Tests" in site.text(url)
    assert "<p>Words.</p>" in site.text("articles/essay/")
    assert site.text("static/fonts/a.woff2") == "font"
    assert "static/.DS_Store" not in site.files()


def test_colours_reach_pages_and_charts(site):
    settings = "title: T\ncolors: {control: '#123456'}"
    site.essay("```figure\nbeta: {A: [2, 8], B: [3, 8]}\n```", {"content/site.yaml": settings})
    assert "--control: #123456;" in site.text("static/site.css")
    assert "#123456" in site.text("articles/essay/assets/figure-1.svg")


@pytest.mark.parametrize(
    ("second_line", "sign"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ nosuch }}", "'nosuch' is undefined"),
        ("{{ 1 | nosuch }}", "nosuch"),
        ("{{ 1 / 0 }}", "division by zero"),
        ('{% include "gone.html" %}', "gone.html"),
        ('{% extends "base.html" %}', "liftlog/base.html"),
        ("caf\udce9", "UTF-8"),
    ],
)
def test_a_faulty_override_is_reported_once_with_its_line(site, second_line, sign):
    template = f"{{# Ours #}}\n{second_line}".encode("utf-8", "surrogateescape")
    (problem,) = site.problems(files={"templates/base.html": template, ESSAY: markdown()})
    assert (problem.file, problem.line) == ("templates/base.html", 2)
    assert sign in str(problem)


def test_a_static_link_to_a_file_outside_the_project_is_refused(site):
    (site.root.parent / "private.txt").write_bytes(b"private")
    (site.root / "templates/static/a.txt").symlink_to(site.root.parent / "private.txt")
    (problem,) = site.problems()
    assert problem.file == "templates/static/a.txt"
