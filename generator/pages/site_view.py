"""All that a page may ask of the world. The build notes each answer, to know when to redo it."""

from typing import Protocol

from generator.definition.design import Design
from generator.model.drawings import Drawing, Request, Style
from generator.model.reports import Archive, Report
from generator.model.site import Grouping, Link


class SiteView(Protocol):
    def draw(self, request: Request, style: Style) -> Drawing:
        """Raises ProblemError where a script fails or a result has no such chart."""

    def read(self, file: str) -> bytes:
        """A file by its path from the project's root; ProblemError if absent or outside it."""

    def analysis(self, slug: str) -> Report | Archive:
        """Raises ProblemError, with the nearest slug, where the site has no such experiment."""

    def design(self, slug: str) -> Design:
        """That experiment's definition."""

    def link(self, file: str) -> Link | None:
        """The page made from a Markdown file, by its path from the project's root."""

    def series(self, name: str) -> tuple[Link, ...]:
        """The listed pages of a series, oldest first."""

    def sections(self) -> tuple[Link, ...]:
        """The default navigation, from `Outline`."""

    def listing(self, grouping: Grouping, name: str) -> str | None:
        """The URL of a tag's or a series' page, from `Outline`; None if no listed page has it."""
