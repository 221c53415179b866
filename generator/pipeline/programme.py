"""The programme's step: its statistics and its pages, each redone only when its inputs change."""

from collections.abc import Callable
from typing import Any, TypeVar

from generator.collection.programme.expectations import Expectations, expectations
from generator.digests import value_digest
from generator.model.reports import Report
from generator.model.site import Entry, ProgrammeSection
from generator.pages.outline import INDEXES
from generator.pages.page import Page
from generator.pages.site_view import SiteView
from generator.pipeline.cache import Cache, CacheTable
from generator.pipeline.context import BuildContext

T = TypeVar("T")
Sections = dict[str, ProgrammeSection]  # by the URL of their index


def programme_sections(context: BuildContext, entries: list[Entry]) -> Sections:
    """Reads the public, separate tests together. The entries come without prose or figure."""
    index, cache = context.index, Cache.of_project(context.options)
    tests = {
        entry.url.split("/")[1]: entry
        for entry in sorted(entries, key=lambda entry: entry.url)
        if entry.status and not (entry.unlisted or entry.draft)
    }
    results = [
        (slug, entry.status, index.answer_digest(("analysis", slug)))
        for slug, entry in tests.items()
    ]
    tags = {tag: index.listing("tags", tag) for entry in tests.values() for tag in entry.tags}
    view = SiteView(index)

    def expected() -> Expectations:
        found = {slug: view.analysis(slug) for slug in tests if tests[slug].status == "finished"}
        return expectations(
            {slug: each for slug, each in found.items() if isinstance(each, Report)}
        )

    def sections() -> Sections:
        from generator.collection.programme.analysis import programme_test
        from generator.pages.collection.programme import render_programme

        pooled = _cached(cache, "expectations", Expectations, value_digest(results), expected)
        read = [
            programme_test(
                slug, entry, view.design(slug), view.analysis(slug), pooled.get(slug, {})
            )
            for slug, entry in tests.items()
        ]
        read.sort(key=lambda test: test.entry.date or "", reverse=True)
        listings = {INDEXES["experiment"].url: read}
        for test in read:
            for url in filter(None, {tags[tag] for tag in test.entry.tags}):
                listings.setdefault(url, []).append(test)
        return {
            url: render_programme(Page(url, context.theme, view), each)
            for url, each in listings.items()
        }

    key = value_digest(context.key, results, tests, tags)
    return _cached(cache, "programme", Sections, key, sections)


def _cached(cache: Cache, name: str, kind: Any, key: str, make: Callable[[], T]) -> T:
    table: CacheTable[T] = CacheTable(cache, name, kind)
    slot = table.get(name, key) or table.put(name, key, make())
    table.save(keep=[name])
    return slot.value
