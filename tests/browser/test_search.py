"""What the site's search finds."""

from tests.pages.sites import CHECKOUT, Site, markdown

FIGURE = "```figure\nbeta: [2, 8]\ncaption: A gloomy prior\n```"
FILES = {
    "content/experiments/checkout.md": CHECKOUT,
    "content/articles/a.md": markdown(f"Refunds moved −3.0% in $10^6$.\n\n{FIGURE}", title="A"),
    "content/articles/b.md": markdown("Refunds moved 3% in C++.", title="B"),
    "content/articles/c.md": markdown(f"Zebra\n\n{FIGURE}", title="C", unlisted="true"),
    "content/articles/d.md": markdown(f"Zebra\n\n{FIGURE}", title="D", private="true"),
    "templates/methods.md": "# Methods\n\nHow.\n\nBy Dunnett’s test.",
}
FOUND = {
    "gloomy": ["A"],
    "ship": ["Checkout"],
    "dunnett's": ["Methods"],
    "refunds?": ["A", "B"],
    "(refunds), 'moved'": ["A", "B"],
    "10^6": ["A"],
    "c++": ["B"],
    "zebra": [],
    "-3%": ["A"],
}


def test_search_finds_captions_verdicts_methods_and_words_as_typed(tmp_path, open_tab):
    site = Site(tmp_path / "project").build(FILES, encrypt=False)
    tab = open_tab()
    tab.page.goto((site.site / "search/index.html").as_uri())
    found = {}
    for query in FOUND:
        tab.page.get_by_role("searchbox").fill(query)
        found[query] = tab.page.locator("#results h2").all_inner_texts()
    assert found == FOUND
    assert tab.page.locator("mark").all_inner_texts() == ["−3.0%"]
    assert not tab.faults
