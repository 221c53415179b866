"""What a page may ask about the rest of the site, recorded to know when to make it again."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from generator.collection.model import Overview
from generator.definition.design import Design
from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.definition.sources import SourceFile, require_inside
from generator.digests import UNANSWERED, digest, value_digest
from generator.drawing.requests import Request
from generator.model.drawings import Drawing, Style
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.model.site import Grouping, Link
from generator.names import fold, suggest
from generator.pages.outline import Outline
from generator.problems import Problem, ProblemError

T = TypeVar("T")
Analysis = Report | PlannedTest | Overview | tuple[Problem, ...]  # the problems, where it failed
Question = tuple[str, ...]  # the name of one of SiteIndex's methods, and its arguments


class SiteIndex:
    """The whole site's results, definitions and links."""

    def __init__(
        self,
        root: Path,
        documents: list[Document],
        broken: Iterable[SourceFile],
        analyses: dict[str, Analysis],
    ) -> None:
        self.root = root
        self.analyses = analyses
        self.designs: dict[str, Design] = {
            d.slug: d.meta for d in documents if isinstance(d.meta, Experiment)
        }
        self.links = {source.file: Link(source.slug, source.url) for source in broken}
        self.parts: dict[str, list[Link]] = defaultdict(list)
        for document in sorted(documents, key=lambda d: (str(d.meta.date), d.file)):
            link = self.links[document.file] = Link(document.meta.title, document.url)
            if document.meta.series and not document.meta.unlisted:
                self.parts[fold(document.meta.series)].append(link)
        outline = Outline(documents)
        self.sections, self.listing = outline.sections, outline.listing
        self.digests: dict[Question, str] = {}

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
        return self.links.get(file)

    def series(self, name: str) -> tuple[Link, ...]:
        return tuple(self.parts.get(fold(name), ()))

    def lacks_font(self, letter: str) -> bool:
        from generator.drawing.fonts import undrawable

        return bool(undrawable(letter))

    def still_answers(self, asked: Mapping[Question, str]) -> bool:
        """Whether a page would get the same answers as when it was made."""
        return all(self.answer_digest(question) == was for question, was in asked.items())

    def answer_digest(self, question: Question) -> str:
        if question not in self.digests:
            try:
                self.digests[question] = _digest(getattr(self, question[0])(*question[1:]))
            except ProblemError:
                self.digests[question] = UNANSWERED
        return self.digests[question]


def files_read(asked: Mapping[Question, str]) -> dict[str, str]:
    return {question[1]: answer for question, answer in asked.items() if question[0] == "read"}


def letters_missing(asked: Mapping[Question, str]) -> set[str]:
    return {question[1] for question in asked if question[0] == "lacks_font"}


def _digest(answer: object) -> str:
    if isinstance(answer, bytes):
        return digest(answer)
    return value_digest(answer.model_dump_json() if isinstance(answer, Design) else answer)


class SiteView:
    """One page's access to the index. It records each question with its answer's digest."""

    def __init__(self, index: SiteIndex, earlier: dict[str, Drawing] | None = None) -> None:
        self.index = index
        self.earlier = earlier or {}
        self.drawings: dict[str, Drawing] = {}
        self.asked: dict[Question, str] = {}

    def draw(self, request: Request, style: Style) -> Drawing:
        """Draws a figure, unless the page's earlier version had the same one."""
        key = value_digest(request, style)
        drawing = self.drawings.get(key) or self.earlier.get(key)
        if not (drawing and all(map(self.index.lacks_font, drawing.missing))):
            drawing = request.draw(style)
        for letter in drawing.missing:  # so that installing a font mends the page
            self._ask(self.index.lacks_font, letter)
        self.drawings[key] = drawing
        return drawing

    def read(self, file: str) -> bytes:
        """A file by its path from the project's root; ProblemError if absent or outside it."""
        return self._ask(self.index.read, file)

    def analysis(self, slug: str) -> Report | PlannedTest | Overview:
        return self._ask(self.index.analysis, slug)

    def design(self, slug: str) -> Design:
        return self._ask(self.index.design, slug)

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

    def _ask(self, method: Callable[..., T], *arguments: str) -> T:
        question = (method.__name__, *arguments)
        self.asked[question] = self.index.answer_digest(question)
        return method(*arguments)
