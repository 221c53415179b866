import pytest

from tests.pages.sites import CHECKOUT, ESSAY, elements, hrefs, markdown, shared

ABOUT = {"content/pages/about.md": markdown("## Who")}


@pytest.mark.parametrize(
    "typed",
    [
        "../pages/about.md#who",
        "/pages/about.md#who",
        "../../about/#who",
        "../../about#who",
        "/about/#who",
        "/about/index.html#who",
    ],
)
def test_each_way_to_name_a_page_gives_a_link_that_works_from_disk(site, typed):
    assert hrefs(site.essay(f"[About]({typed})", ABOUT)) == ["../../about/index.html#who"]


def test_other_sites_are_left_alone(site):
    html = site.essay("[a](https://example.org/?$a=1&$b=2) [b](//example.org) <me@example.org>")
    assert hrefs(html) == [
        "https://example.org/?$a=1&$b=2",
        "//example.org",
        "mailto:me@example.org",
    ]


def test_only_what_is_linked_is_published(site):
    files = {
        "content/articles/My Photo.PNG": b"one",
        "content/articles/old/my photo.png": b"two",
        "content/images/wide.png": b"three",
        "content/articles/table.csv": b"four",
        "content/articles/private.csv": b"five",
    }
    html = site.essay(
        """\
        ![One](My%20Photo.PNG "A caption")

        <img alt='Two src="x"' src='old/my photo.png' srcset="/images/wide.png 2x">
        <a href=table.csv>Table</a> `<img src="private.csv">`
        """,
        files,
    )
    one, two = elements(html, "img")
    found = [one["src"], two["src"], two["srcset"].removesuffix(" 2x"), *hrefs(html)]
    assert [site.text(f"articles/essay/{href}") for href in found] == [
        "one",
        "two",
        "three",
        "four",
    ]
    assert sum(file.startswith("articles/essay/assets/") for file in site.files()) == 4
    assert "<figcaption>A caption</figcaption>" in html
    assert shared(site.text("articles/essay/"))["og:image"] == "assets/my-photo.png"


def test_a_link_to_a_reports_download_never_publishes_raw_data_of_that_name(site):
    site.build(
        {
            "content/experiments/checkout.md": CHECKOUT + "[Download](results.csv)",
            "content/experiments/results.csv": "email\nraw@example.org\n",
        }
    )
    assert {"href": "results.csv"} in elements(site.text("experiments/checkout/"), "a")
    assert "experiments/checkout/assets/results.csv" not in site.files()


def test_every_bad_link_is_reported_on_its_line(site):
    (site.root.parent / "outside.png").write_bytes(b"private")
    body = """\
        The word gone.png is not a link.
        [draft](draft.md)
        ![image](gone.png)
        ![outside](../../../outside.png)
        [above](../../../)
        [bare](www.example.org)
        ![again](gone.png)
        """
    draft = markdown(draft="true")
    problems = site.problems(files={ESSAY: markdown(body), "content/articles/draft.md": draft})
    assert [(p.file, p.line) for p in problems] == [(ESSAY, line) for line in range(5, 11)]
    signs = ["draft", "gone.png", "outside", "out of the site", "https://www.", "gone.png"]
    assert all(sign in str(problem) for sign, problem in zip(signs, problems, strict=True))


def test_a_page_sought_in_the_wrong_folder_is_suggested(site):
    files = {ESSAY: markdown("[it](who.md)"), "content/pages/who.md": markdown()}
    (problem,) = site.problems(files=files)
    assert problem.remedy == "Did you mean '../pages/who.md'?"


def test_dead_addresses_and_anchors_are_reported(site):
    body = "[a](/abuot/)\n[b](/about/#woh)\n[c](#nowhere)\n[fine](/tags/) [fine](#top)"
    problems = site.problems(files={ESSAY: markdown(body), **ABOUT})
    assert [problem.line for problem in problems] == [4, 5, 6]
