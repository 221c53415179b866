"""Small projects, built as a user would build them."""

import re
from html.parser import HTMLParser
from textwrap import dedent

from generator.pipeline.manifest import MANIFEST
from tests.projects import Project, snapshot

ESSAY = "content/articles/essay.md"
FIRST_LINE = 4  # of the body that `markdown` writes when it is given no keys

# 10% against 12%: a lift of a fifth.
CHECKOUT = """\
---
title: Checkout
date: 2026-03-04
control: Old
source: The shop's tills
variants:
  Old: {size: 10000, bought: 1000}
  New: {size: 10000, bought: 1200}
metrics:
  bought: {type: rate}
---
"""


def markdown(body="", **keys):
    lines = "".join(f"{key}: {value}\n" for key, value in ({"title": "Essay"} | keys).items())
    return f"---\n{lines}---\n{dedent(body)}"


class Site(Project):
    def __init__(self, root):
        super().__init__(root)
        # The real methods page and card would be most of each small build.
        self.write("templates/methods.md", "Short.")
        self.write("templates/static/card.png", b"card")

    def build(self, files=None, **options):
        for file, content in (files or {}).items():
            self.write(file, content)
        super().build(**options)
        return self

    def text(self, url):
        file = f"{url}index.html" if not url or url.endswith("/") else url
        return (self.site / file).read_text(encoding="utf-8")

    def main(self, url):
        return re.search(r"<main.*</main>", self.text(url), re.DOTALL)[0]

    def essay(self, body, files=None):
        """The HTML that a body becomes."""
        self.build({ESSAY: markdown(body), **(files or {})})
        return self.main("articles/essay/").partition("</header>")[2]

    def files(self):
        return snapshot(self.site).keys() - {MANIFEST}


class _Reader(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.words = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.words.append(data)


def elements(html, name):
    """The attributes of each element of that name, as a parser reads them, less digests."""
    html = re.sub(r"\?v=[0-9a-f]{8}", "", html)
    return [attributes for tag, attributes in _Reader(html).elements if tag == name]


def hrefs(html):
    return [link["href"] for link in elements(html, "a")]


def words(html):
    return " ".join("".join(_Reader(html).words).split())


def shared(html):
    """A page's <meta> tags, by name or property."""
    return {m.get("property") or m.get("name"): m.get("content") for m in elements(html, "meta")}
