"""Fills in the maths and live values of titles and summaries, before any page quotes them."""

import re
from functools import partial

from msgspec.structs import replace

from generator.definition.documents import Document
from generator.model.collection import Overview
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.pages.site_view import Analysis, SiteIndex, SiteView
from generator.pipeline.results import Results
from generator.problems import ProblemError, Problems

_KEYS = ("title", "subtitle", "description", "hypothesis", "learned")
_MAY_NEED_FILLING = re.compile(r"\$.*\$|\{\{|\\[$(]", re.DOTALL)


def unfilled(document: Document) -> dict[str, str]:
    """Gives those of the document's keys that may hold maths or a live tag."""
    return {
        key: text
        for key in _KEYS
        if isinstance(text := document.values.get(key), str) and _MAY_NEED_FILLING.search(text)
    }


def filled(document: Document, index: SiteIndex, problems: Problems) -> Document:
    if not (texts := unfilled(document)):
        return document
    from generator.pages.markdown.plain_line import plain_line
    from generator.pages.markdown.tags import title_value

    own = document.slug if document.kind == "experiment" else None
    value = partial(title_value, SiteView(index, private=document.meta.private).analysis, own)
    for key, text in texts.items():
        with problems.gathering(), document.locating():
            texts[key] = plain_line(text, document.lines.get((key,), 1), value) or text
    return replace(document, meta=document.meta.model_copy(update=texts))


def own_title(document: Document, analysis: Report | PlannedTest | Overview) -> str:
    """The title of a definition that is analysed alone. One that needs a site stays as typed."""
    title = document.meta.title
    if not _MAY_NEED_FILLING.search(title):
        return title
    from generator.pages.markdown.plain_line import plain_line
    from generator.pages.markdown.tags import title_value

    own = document.slug or "experiment"
    try:
        return plain_line(title, 1, partial(title_value, {own: analysis}.__getitem__, own)) or title
    except (KeyError, ProblemError):
        return title


def retitled(analyses: Results, documents: list[Document]) -> Results:
    """Gives each analysis its document's title, for its card and its downloads."""
    titled = (d for d in documents if d.kind == "experiment" and "title" in unfilled(d))
    return analyses.replaced(
        {d.slug: _with_title(analyses[d.slug], d.meta.title) for d in titled if d.slug in analyses}
    )


def _with_title(analysis: Analysis, title: str) -> Analysis:
    if isinstance(analysis, tuple):
        return analysis
    if isinstance(analysis, Report):
        result = replace(analysis.result, title=title)
        return replace(analysis, result=result)
    return replace(analysis, title=title)


def front_matter(document: Document) -> object:
    """For a cache key: a document's keys as typed, and those that live tags have filled in."""
    return document.values, [getattr(document.meta, key, None) for key in unfilled(document)]
