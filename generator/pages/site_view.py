"""What a page may ask about the rest of the site, recorded to know when to make it again."""

import posixpath
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from msgspec.structs import astuple

from generator.cores import TaskMap
from generator.definition.design import Design
from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.definition.sources import SourceFile, require_inside
from generator.digests import UNANSWERED, digest, value_digest
from generator.drawing.requests import Request
from generator.model.collection import Overview
from generator.model.drawings import Drawing, Style
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.model.results import Result
from generator.model.site import Grouping, Link
from generator.names import suggest
from generator.pages.data_files import DataFiles, DataUser
from generator.pages.outline import Outline
from generator.pages.versions import Versions
from generator.problems import Key, Problem, ProblemError

T = TypeVar("T")
Analysis = Report | PlannedTest | Overview | tuple[Problem, ...]  # the problems, where it failed
IndexQuery = tuple[str, ...]  # the name of one of SiteIndex's methods, and its arguments


def _composed(file: str) -> str:
    """A Mac may store "é" in a name as a letter and an accent, where a keyboard types one mark."""
    return unicodedata.normalize("NFC", file)


class SiteIndex:
    """The whole site's results, definitions and links."""

    def __init__(
        self,
        root: Path,
        documents: list[Document],
        broken: Iterable[SourceFile],
        analyses: Mapping[str, Analysis],
        drafts: Iterable[Document],
        versions: Versions,
    ) -> None:
        self.root = root
        self.analyses = analyses
        self.versions = versions
        self.designs: dict[str, Design] = {
            d.slug: d.meta for d in documents if isinstance(d.meta, Experiment)
        }
        self.links = {_composed(source.file): Link(source.slug, source.url) for source in broken}
        self.links |= {_composed(each.file): Link(each.meta.title, each.url) for each in documents}
        self.data_files = DataFiles(root, [*documents, *drafts])
        self.private = {d.slug for d in documents if d.meta.private and d.kind == "experiment"}
        outline = Outline(documents)
        self.sections, self.listing, self.series = outline.sections, outline.listing, outline.series
        self.digests: dict[IndexQuery, str] = {}

    def read(self, file: str) -> bytes:
        try:
            require_inside(self.root, file)
            return (self.root / file).read_bytes()
        except (OSError, ValueError):
            shown = posixpath.normpath(file)
            remedy = "Check its name; a path starts from the folder of the file that gives it."
            raise ProblemError(Problem(f"There is no file '{shown}' to read.", remedy)) from None

    def analysis(self, slug: str) -> Report | PlannedTest | Overview:
        if slug not in self.analyses:
            cause = f"There is no experiment '{slug}', or it is a draft."
            raise ProblemError(Problem(cause, suggest(slug, self.analyses)))
        if isinstance(found := self.analyses[slug], tuple):
            raise ProblemError(*found)
        return found

    def design(self, slug: str) -> Design:
        self.analysis(slug)
        return self.designs[slug]

    def link(self, file: str) -> Link | None:
        return self.links.get(_composed(file))

    def lacks_font(self, letter: str) -> bool:
        from generator.drawing.fonts import undrawable

        return bool(undrawable(letter))

    def is_private(self, slug: str) -> bool:
        return slug in self.private

    def data_users(self, file: str) -> tuple[DataUser, ...]:
        return self.data_files.users(file)

    def still_answers(self, asked: Mapping[IndexQuery, str]) -> bool:
        """Whether a page would get the same answers as when it was made."""
        return all(self.answer_digest(question) == was for question, was in asked.items())

    def answer_digest(self, question: IndexQuery) -> str:
        if question not in self.digests:
            try:
                self.digests[question] = _digest(getattr(self, question[0])(*question[1:]))
            except ProblemError:
                self.digests[question] = UNANSWERED
        return self.digests[question]


def exposing(slug: str, action: str, key: Key = ()) -> Problem:
    """The problem with a page that would give away a private one."""
    cause = f"'{slug}' is private, so only another private page may {action}."
    return Problem(cause, "Remove this, or give this page `private: true` too.", key)


def files_read(asked: Mapping[IndexQuery, str]) -> dict[str, str]:
    return {question[1]: answer for question, answer in asked.items() if question[0] == "read"}


def letters_missing(asked: Mapping[IndexQuery, str]) -> set[str]:
    return {question[1] for question in asked if question[0] == "lacks_font"}


def _digest(answer: object) -> str:
    if isinstance(answer, bytes):
        return digest(answer)
    return value_digest(repr(answer) if isinstance(answer, Design) else answer)


class SiteView:
    """One page's access to the index. It records each question with its answer's digest."""

    def __init__(
        self,
        index: SiteIndex,
        earlier: dict[str, Drawing] | None = None,
        private: bool = False,
        map_metrics: TaskMap = map,
    ) -> None:
        self.index = index
        self.private = private  # only a private page may read another
        self.map_metrics = map_metrics
        self.earlier = earlier or {}
        self.drawings: dict[str, Drawing] = {}
        self.asked: dict[IndexQuery, str] = {}
        self.versions: dict[str, str] = {}  # of the files that it links to and does not make
        self._digests: dict[int, tuple[Result, str]] = {}  # by identity

    def draw(self, request: Request, style: Style) -> Drawing:
        """Draws a figure, unless the page's earlier version had the same one."""
        key = value_digest(type(request).__name__, [*map(self._brief, astuple(request))], style)
        drawing = self.drawings.get(key) or self.earlier.get(key)
        if not (drawing and all(map(self.index.lacks_font, drawing.missing))):
            drawing = request.draw(style)
        for letter in drawing.missing:  # so that installing a font mends the page
            self._ask(self.index.lacks_font, letter)
        self.drawings[key] = drawing
        return drawing

    def _brief(self, value: object) -> object:
        """A result's digest in its place, which is found once for all of its charts."""
        if not isinstance(value, Result):
            return value
        if id(value) not in self._digests:
            self._digests[id(value)] = value, value_digest(value)
        return self._digests[id(value)][1]

    def read(self, file: str) -> bytes:
        """A file by its path from the project's root; ProblemError if absent or outside it."""
        content = self._ask(self.index.read, file)
        users = () if self.private else self._ask(self.index.data_users, file)
        if users and all(user.private for user in users):
            raise ProblemError(exposing(users[0].slug, "read its data"))
        return content

    def refuse_rows(self, file: str) -> None:
        """Raises ProblemError if a file is an experiment's data, and may not be published."""
        for user in self._ask(self.index.data_users, file):
            if user.private and not self.private:
                raise ProblemError(exposing(user.slug, "link to its data"))
            if not user.publish:
                cause = f"This is the data of '{user.slug}'. A link would publish every row."
                remedy = "Link to its results.csv; or, if the rows may be published, write "
                raise ProblemError(Problem(cause, f"{remedy}`publish: true` under its `data`."))

    def analysis(self, slug: str) -> Report | PlannedTest | Overview:
        found = self._ask(self.index.analysis, self._readable(slug))
        if isinstance(found, Report):  # its digest is known, and a large one is slow to find
            self._digests[id(found.result)] = found.result, self.asked["analysis", slug]
        return found

    def design(self, slug: str) -> Design:
        return self._ask(self.index.design, self._readable(slug))

    def link(self, file: str) -> Link | None:
        """The page made from a Markdown file, by its path from the project's root."""
        return self._ask(self.index.link, file)

    def series(self, name: str) -> tuple[Link, ...]:
        """The listed pages of a series, oldest first."""
        return self._ask(self.index.series, name)

    def sections(self) -> tuple[Link, ...]:
        """The default navigation."""
        return self._ask(self.index.sections)

    def listing(self, grouping: Grouping, name: str) -> str | None:
        """The URL of a tag's or a series' page; None if no listed page has it."""
        return self._ask(self.index.listing, grouping, name)

    def version(self, path: str) -> str:
        """The digest for the address of a file that something else makes; empty if none has."""
        self.versions[path] = self.index.versions(path)
        return self.versions[path]

    def _readable(self, slug: str) -> str:
        if not self.private and self._ask(self.index.is_private, slug):
            raise ProblemError(exposing(slug, "quote it"))
        return slug

    def _ask(self, method: Callable[..., T], *arguments: str) -> T:
        question = (method.__name__, *arguments)
        self.asked[question] = self.index.answer_digest(question)
        return method(*arguments)
