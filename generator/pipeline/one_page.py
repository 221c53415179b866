"""A build of one page alone, for export: which page, and the little that it needs."""

from msgspec.structs import replace

from generator.definition.documents import Document
from generator.names import fold, suggest
from generator.pipeline.loading import Content
from generator.pipeline.titles import unfilled
from generator.problems import Problem, ProblemError, raise_any


def chosen(content: Content, name: str) -> Document:
    """By its file or its slug. An experiment comes before an article of the same slug."""
    broken = (found for s, found in content.broken.items() if name in (s.file, s.slug))
    raise_any(next(broken, ()))
    for document in content.documents:
        if name in (document.file, document.slug):
            return document
    slugs = (document.slug for document in content.documents)
    raise ProblemError(Problem(f"There is no page '{name}'.", suggest(name, slugs)))


def seen_from(page: Document, content: Content) -> Content:
    """Other drafts can be quoted, but their titles stay out of navigation and series."""
    documents = [
        replace(other, meta=other.meta.model_copy(update={"unlisted": True}))
        if other.meta.draft and other is not page
        else other
        for other in content.documents
    ]
    return replace(content, documents=documents)


def needed_by(page: Document, documents: list[Document]) -> list[Document]:
    """The page, the experiments that it or its series may quote, and those that lend a prior."""
    experiments = [each for each in documents if each.kind == "experiment"]
    series = fold(page.meta.series or "")
    parts = (each for each in documents if series and fold(each.meta.series or "") == series)
    titled = [each for each in (page, *parts) if each is page or unfilled(each)]
    text = " ".join([page.body, *(text for each in titled for text in unfilled(each).values())])
    quoted = [each for each in experiments if each in titled or f"{each.slug}:" in text]
    lenders = {getattr(each.meta, "prior_from", None) for each in quoted}
    return [each for each in experiments if each in quoted or each.slug in lenders]
