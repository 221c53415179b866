"""The project's settings and documents, checked."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from generator.definition.documents import Document, Parsed, document, parse, site_settings
from generator.definition.schema import SiteSettings
from generator.definition.sources import SETTINGS_FILE, SourceFile, read_text
from generator.digests import value_digest
from generator.locations import path_from
from generator.pipeline.cache import Cache, CacheTable
from generator.pipeline.experiments import Definition
from generator.pipeline.options import BuildOptions
from generator.problems import Problem, ProblemError, Problems

_SHARED_KEYS = re.compile(r"^(defaults|metrics) *:", re.MULTILINE)
_YES = ("true", "yes", "on", "1", "y", "t")


@dataclass(frozen=True)
class Content:
    site: SiteSettings
    documents: list[Document]
    broken: dict[SourceFile, tuple[Problem, ...]]
    drafts: list[Document]  # those left out that are valid


def load_content(
    options: BuildOptions, settings: str, sources: list[SourceFile], problems: Problems
) -> Content:
    table: CacheTable[Parsed] = CacheTable(Cache.of_project(options), "front-matter", Parsed)

    def parsed(file: str, text: str) -> Parsed:
        key = value_digest(text)
        return (table.get(file, key) or table.put(file, key, parse(file, text))).value

    site = SiteSettings(title="Untitled")  # lets the pages be checked in the same run
    faults = len(problems.found)
    with problems.gathering():
        site = site_settings(parsed(SETTINGS_FILE, settings))
    if problems.found[faults:] and _SHARED_KEYS.search(settings):
        problems.raise_any()  # every experiment would be blamed for lacking them
    if options.base_url:
        site = site.model_copy(update={"url": options.base_url})
    documents, broken, drafts = [], {}, []
    for source in sources:
        try:
            front = parsed(source.file, source.text)
            # Before the schema is applied: an unfinished draft must not stop the site.
            if not options.drafts and str(front.values.get("draft")).lower() in _YES:
                with suppress(ProblemError):
                    drafts.append(document(source, front, site))
                continue
            found = document(source, front, site)
            if options.drafts or not found.meta.draft:
                documents.append(found)
        except ProblemError as error:
            broken[source] = error.problems
            if not options.only:
                problems.add(*error.problems)
    table.save(keep={SETTINGS_FILE, *(source.file for source in sources)})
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
