"""A Python-Markdown extension that leaves "#1 reason" and "#hashtag" as text, as GitHub does."""

import re

from markdown import Extension, Markdown
from markdown.blockprocessors import HashHeaderProcessor


class _HeadingProcessor(HashHeaderProcessor):
    RE = re.compile(r"(?:^|\n)(?P<level>#(?!\S)|#{2,6}+)(?P<header>(?:\\.|[^\\])*?)#*(?:\n|$)")


class _HashHeadings(Extension):
    def extendMarkdown(self, md: Markdown) -> None:  # noqa: N802
        md.parser.blockprocessors.register(_HeadingProcessor(md.parser), "hashheader", 70)


def makeExtension() -> Extension:  # noqa: N802
    return _HashHeadings()
