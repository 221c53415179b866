import html
import os
import re
import runpy

import pytest

from tests.pages.sites import ESSAY, elements, hrefs, markdown, words

SCRIPT = """\
import matplotlib.pyplot as plt
plt.plot([1, 2])
plt.title(open("title.txt", encoding="utf-8").read())
plt.savefig("out.png")
"""


def figure(options):
    return f"```figure\n{options}\n```\n"


def shown_source(page):
    return html.unescape(re.sub("<[^>]*>", "", re.search("<code>(.*?)</code>", page, re.S)[1]))


def test_a_beta_figure_has_its_caption_anchor_download_and_source(site, tmp_path, monkeypatch):
    options = "beta: {Control: [24, 36], Treatment: [30, 35]}\nshow: difference\ncaption: The $x$"
    page = site.essay(figure(options))
    wide, twin = elements(page, "svg")
    assert "76%" in elements(page, "div")[-1]["aria-label"]  # 0.7581, by integration
    assert (wide["width"], twin["width"]) == ("680", "400")
    assert hrefs(page) == ["#figure-1", "assets/figure-1.svg"]
    assert len(elements(page, "math")) == 1
    assert "Show Python source" in words(page)
    (tmp_path / "shown.py").write_text(shown_source(page), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    runpy.run_path("shown.py")
    assert (tmp_path / "beta.png").read_bytes().startswith(b"\x89PNG")


def test_one_curve_needs_no_name(site):
    page = site.essay(figure("beta: [2, 8]\nid: The prior"))
    assert "Beta(2, 8)" in site.text("articles/essay/assets/the-prior.svg")
    assert elements(page, "figure")[0]["id"] == "the-prior"


@pytest.mark.parametrize("declared", ["code/title.txt", "title.txt"])
def test_a_script_finds_its_input_beside_itself_and_neither_is_published(site, declared):
    files = {
        "content/articles/code/plot.py": "\ufeff" + SCRIPT.replace("\n", "\r\n"),
        "content/articles/code/title.txt": "From the file",
    }
    options = f"script: code/plot.py\ninputs: {declared}\nsource: Our logs"
    page = site.essay(figure(options), files)
    assert shown_source(page) == SCRIPT
    assert elements(page, "img")[0]["alt"] == "From the file"
    assert "Source: Our logs" in site.text("articles/essay/assets/figure-1.svg")
    assert not any(file.endswith((".py", "title.txt")) for file in site.files())


def test_an_input_edited_with_the_same_size_and_time_redraws_the_figure(site):
    files = {"content/articles/plot.py": SCRIPT, "content/articles/title.txt": "Before"}
    site.essay(figure("script: plot.py\ninputs: title.txt"), files)
    was = (site.root / "content/articles/title.txt").stat()
    edited = site.write("content/articles/title.txt", "Later!")
    os.utime(edited, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert "Later!" in site.build().text("articles/essay/assets/figure-1.svg")


def test_a_failing_script_names_the_page_and_its_own_line(site):
    body = f"```python figure\n#| caption: Inline\n{SCRIPT}```\n" + figure("script: plot.py")
    files = {"content/articles/plot.py": SCRIPT, "content/articles/title.txt": "Undeclared"}
    inline, from_file = site.problems(files={ESSAY: markdown(body), **files})
    assert (inline.file, inline.line) == (ESSAY, 8)
    assert (from_file.file, from_file.line) == (ESSAY, 12)
    assert from_file.cause.startswith("content/articles/plot.py:3: ")


@pytest.mark.parametrize(
    ("options", "line", "sign"),
    [
        ("beta: [2, 8]\ncaptoin: x", 6, "Did you mean 'caption'?"),
        ("beta:\n  A: [2, 8]\n  B: [0, 8]", 7, "above 0"),
        ("beta: [2]", 5, "two parameters"),
        ("beta: {A: [2, x]}", 5, "a number"),
        ("beta: [2, 8]\nshow: histogram", 6, "two curves"),
        ("beta: [2, 8]\ninputs: [a.csv]", 6, "only to a script"),
        ("caption: Nothing", 4, "exactly one"),
        ("beta: [2, 8\n", 5, "YAML"),
        ("script: gone.py", 5, "gone.py"),
        ("script: essay.md\ninputs:\n  - gone.csv", 7, "gone.csv"),
        ("script: a.py\nseconds: 9999", 6, "at most 600"),
        ("beta: [2, 8]\ncaption: '{{ nosuch }}'", 6, "nosuch"),
    ],
)
def test_a_wrong_option_is_reported_on_its_line(site, options, line, sign):
    (problem,) = site.problems(files={ESSAY: markdown(figure(options))})
    assert (problem.file, problem.line) == (ESSAY, line)
    assert sign in str(problem)
