"""A Markdown file with its front matter checked."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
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

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Gives this file, and their key's line, to problems raised without a place."""
        try:
            yield
        except ProblemError as error:
            placed = (locate(problem, self.file, self.lines) for problem in error.problems)
            raise ProblemError(*placed) from None


def locate(problem: Problem, file: str, lines: Lines) -> Problem:
    if problem.file:
        return problem
    key = problem.key
    while key and key not in lines:
        key = key[:-1]
    return dataclasses.replace(problem, file=file, line=problem.line or lines.get(key, 1))
