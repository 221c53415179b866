"""What a rendered page tells the rest of the site."""

from typing import Literal

from generator.model.frozen import Frozen
from generator.model.life import Decided, Status
from generator.model.results import Decision

SITE_ADDRESS = r"https?://[^\s/?#<>\"]+(/[^\s?#<>\"]*)?"
Kind = Literal["experiment", "article", "project", "page"]
Grouping = Literal["tags", "series"]


class Link(Frozen, frozen=True):
    title: str
    url: str  # from the site's root, with no leading slash: "articles/primer/"


class Thumbnail(Frozen, frozen=True):
    """A page's lead figure, for the home page."""

    path: str  # from the site's root
    alt: str
    width: int | None = None
    height: int | None = None
    svg: str = ""  # a chart of ours, to stand in the page


class MemberEntry(Frozen, frozen=True, array_like=True):
    """A collection's report, as the sitemap and search list it. search.js reads this order."""

    url: str
    title: str
    date: str  # as it is shown
    decision: str
    verdict: str
    summary: str
    text: str


class Entry(Frozen, frozen=True):
    """A page as indexes, the feed, the sitemap and search list it."""

    file: str  # its source, from the project's root
    kind: Kind
    url: str
    title: str
    summary: str
    subtitle: str | None = None
    author: str | None = None
    date: str | None = None  # ISO
    updated: str | None = None  # ISO: the latest date in its keys or its data
    tags: tuple[str, ...] = ()
    series: str | None = None
    aliases: dict[str, int] = {}  # earlier URLs, each with the line that gives it
    first_url: str | None = None  # names it in the feed, through any rename
    card: str | None = None  # its link preview's picture, by path from the site's root
    draft: bool = False
    unlisted: bool = False
    decision: Decision | Literal["planned"] | None = None
    verdict: str | None = None  # the decision as its badge words it
    status: Status | None = None  # of a single test; one that is decided is finished
    data_to: str | None = None  # ISO: the last date in a single test's data
    decided: Decided | None = None
    hypothesis: str | None = None
    owner: str | None = None
    learned: str | None = None
    minutes: int | None = None
    text: str = ""  # for search
    figure: Thumbnail | None = None
    members: tuple[MemberEntry, ...] = ()


class Reference(Frozen, frozen=True):
    """A link in prose to somewhere on the site, checked once every page is known."""

    target: str  # a file's path from the site's root
    fragment: str
    line: int


class Rendered(Frozen, frozen=True):
    files: dict[str, bytes]  # by path from the site's root
    entry: Entry
    references: tuple[Reference, ...] = ()
    anchors: tuple[str, ...] = ()  # the ids on its page
    quoted: dict[str, int] = {}  # the experiments that it quotes, by slug, each with a line


class ProgrammeSection(Frozen, frozen=True):
    """What an index says of its separate tests together."""

    html: str
    files: dict[str, bytes]  # by path from the site's root
    lists_tests: bool  # in a table, so that they need no teasers
