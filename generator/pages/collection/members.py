"""The report of each test in a collection."""

import datetime
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.model.collection import MemberResult
from generator.model.reports import Report
from generator.model.site import Link
from generator.pages import urls
from generator.pages.page import Page
from generator.pages.redirects import alias_urls, redirect
from generator.pages.report import render_report
from generator.pages.site_view import SiteView
from generator.pages.theme import Theme
from generator.problems import ProblemError


def member_urls(collection_url: str, ids: Iterable[str]) -> dict[str, str]:
    return {id: f"{collection_url}{segment}/" for id, segment in urls.segments(ids).items()}


def render_member(
    url: str,
    collection: Document,
    member: MemberResult,
    reservations: tuple[str, ...],
    theme: Theme,
    site_view: SiteView,
) -> dict[str, bytes]:
    """One test's report, with its collection's credit, visibility and earlier addresses."""
    meta, row = collection.meta, member.row
    assert isinstance(meta, Experiment)
    report = msgspec.msgpack.decode(member.report, type=Report)
    page = Page.of(collection, url, theme, site_view)
    date = datetime.date.fromisoformat(row.date[:10]) if row.date else None
    own = {"date": date, "subtitle": None, "description": None, "series": None, "tags": ()}
    design = meta.for_test(row.title, report.evidence.arms).model_copy(update=own)
    parent = Link(meta.title, collection.url)
    render_report(page, design, design, report, parent=parent, reservations=reservations)
    with suppress(ProblemError):  # the overview reports a faulty alias, once
        for alias in (alias for alias in alias_urls(collection) if alias.endswith("/")):
            old = Page.of(collection, alias + url.removeprefix(collection.url), theme, site_view)
            old.files = page.files  # the card is among them
            redirect(old, Link(row.title, url), report.result.verdict.text, page.preview)
    return page.files
