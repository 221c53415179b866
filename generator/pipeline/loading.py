"""The project's settings and documents, checked."""

import os
import re
from pathlib import Path

from generator.definition.documents import Document, document, parse, site_settings
from generator.definition.schema import SiteSettings
from generator.definition.sources import SETTINGS_FILE, SourceFile, read_text
from generator.locations import path_from
from generator.model.frozen import Frozen
from generator.pipeline.cache import Cache
from generator.pipeline.checked import CheckedDocuments
from generator.pipeline.experiments import Definition
from generator.pipeline.options import BuildOptions
from generator.problems import Problem, ProblemError, Problems

_SHARED_KEYS = re.compile(r"^(defaults|metrics) *:", re.MULTILINE)
_YES = ("true", "yes", "on", "1", "y", "t")


class Content(Frozen, frozen=True):
    site: SiteSettings
    documents: list[Document]
    broken: dict[SourceFile, tuple[Problem, ...]]
    drafts: list[Document]  # those left out that are valid


def load_content(
    options: BuildOptions, settings: str, sources: list[SourceFile], problems: Problems
) -> Content:
    checked = CheckedDocuments(Cache.of_project(options), settings)
    try:
        site = checked.site or checked.put_site(site_settings(parse(SETTINGS_FILE, settings)))
    except ProblemError as error:
        problems.add(*error.problems)
        if _SHARED_KEYS.search(settings):
            problems.raise_any()  # every experiment would be blamed for lacking them
        site = SiteSettings(title="Untitled")  # lets the pages be checked in the same run
    if options.base_url:
        site = site.model_copy(update={"url": options.base_url})
    documents: list[Document] = []
    drafts: list[Document] = []
    broken = {}
    for source in sources:
        front = None
        try:
            if not (found := checked.get(source)):
                front = parse(source.file, source.text)
                found = checked.put(source, document(source, front, site))
            (drafts if found.meta.draft and not options.drafts else documents).append(found)
        except ProblemError as error:
            if front and not options.drafts and str(front.values.get("draft")).lower() in _YES:
                continue  # an unfinished draft must not stop the site
            broken[source] = error.problems
            if not options.only:
                problems.add(*error.problems)
    checked.save(keep={source.file for source in sources})
    return Content(site, documents, broken, drafts)


def load_file(path: Path, frame: object = None) -> Definition:
    """One definition by itself, with its project's defaults if it lies in one."""
    here = Path.cwd()
    settings = Path(os.path.abspath(path)).parent.parent / Path(SETTINGS_FILE).name
    site = SiteSettings(title="Untitled")
    if settings.is_file():
        text = read_text(here, path_from(here, settings))
        site = site_settings(parse(SETTINGS_FILE, text))
    source = SourceFile(path.as_posix(), "experiment", read_text(here, path.as_posix()))
    return Definition.of(document(source, parse(source.file, source.text), site), here, frame)
