"""A Markdown file with its front matter checked."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from generator.definition.schema import FrontMatter
from generator.model.site import Kind
from generator.problems import Lines, located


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
