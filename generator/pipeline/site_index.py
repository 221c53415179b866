"""Answers what pages ask about the rest of the project, and notes which page asked what."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from generator.definition.design import Design
from generator.definition.schema import Experiment
from generator.definition.sources import require_inside
from generator.digests import digest, value_digest
from generator.model.drawings import Drawing, Request, Style
from generator.model.reports import Archive, Report
from generator.model.site import Link
from generator.names import fold, suggest
from generator.pages.outline import Outline
from generator.pipeline.loading import Content
from generator.pipeline.options import UNANSWERED
from generator.problems import Problem, ProblemError

Analysis = Report | Archive | tuple[Problem, ...]  # the problems, where it failed
Question = tuple[str, ...]  # one of the index's methods, and its arguments


class SiteIndex:
    def __init__(self, root: Path, content: Content, analyses: dict[str, Analysis]) -> None:
        self.root = root
        self.analyses = {
            source.slug: problems
            for source, problems in content.broken.items()
            if source.kind == "experiment"
        } | analyses
        self.designs: dict[str, Design] = {
            d.slug: d.meta for d in content.documents if isinstance(d.meta, Experiment)
        }
        self.links = {source.file: Link(source.slug, source.url) for source in content.broken}
        self.parts: dict[str, list[Link]] = defaultdict(list)
        for document in sorted(content.documents, key=lambda d: (str(d.meta.date), d.file)):
            link = self.links[document.file] = Link(document.meta.title, document.url)
            if document.meta.series and not document.meta.unlisted:
                self.parts[fold(document.meta.series)].append(link)
        outline = Outline(content.documents)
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

    def analysis(self, slug: str) -> Report | Archive:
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

    def still_answers(self, asked: Mapping[Question, str]) -> bool:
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


def _digest(answer: object) -> str:
    if isinstance(answer, bytes):
        return digest(answer)
    return value_digest(answer.model_dump_json() if isinstance(answer, Design) else answer)


class Recorder:
    """One page's view of the index. It draws only what the page's last version lacked."""

    def __init__(self, index: SiteIndex, earlier: dict[str, Drawing] | None = None) -> None:
        self.index = index
        self.earlier = earlier or {}
        self.drawings: dict[str, Drawing] = {}
        self.asked: dict[Question, str] = {}

    def draw(self, request: Request, style: Style) -> Drawing:
        key = value_digest(request, style)
        if drawing := self.drawings.get(key) or self.earlier.get(key):
            self.drawings[key] = drawing
        else:
            from generator.drawing.draw import draw

            self.drawings[key] = draw(request, style)
        return self.drawings[key]

    def __getattr__(self, method: str) -> Callable[..., Any]:
        """Every other question goes to the index, and is noted with its answer's digest."""

        def ask(*arguments: str) -> Any:
            question = (method, *arguments)
            self.asked[question] = self.index.answer_digest(question)
            return getattr(self.index, method)(*arguments)

        return ask
