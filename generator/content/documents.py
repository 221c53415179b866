"""A Markdown file with its front matter checked."""

import dataclasses
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from generator.content.schema import FrontMatter
from generator.model.site import Kind
from generator.problems import Key, Problem, ProblemError

Lines = dict[Key, int]


@dataclass(frozen=True)
class Document:
    file: str  # from the project's root, with forward slashes
    kind: Kind
    slug: str
    url: str  # from the site's root: "experiments/checkout/"
    meta: FrontMatter  # an Experiment, where that is its kind
    body: str
    body_line: int  # the file's line on which the body starts
    lines: Lines

    def locating(self) -> AbstractContextManager[None]:
        return located(self.file, self.lines)


@contextmanager
def located(file: str, lines: Lines) -> Iterator[None]:
    """Gives the file, and their key's line, to problems raised without a place."""
    try:
        yield
    except ProblemError as error:
        raise ProblemError(*(locate(problem, file, lines) for problem in error.problems)) from None


def locate(problem: Problem, file: str, lines: Lines) -> Problem:
    if problem.file or not file:
        return problem
    key = problem.key
    while key and key not in lines:
        key = key[:-1]
    return dataclasses.replace(problem, file=file, line=problem.line or lines.get(key, 1))
