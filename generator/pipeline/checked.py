"""Settings and front matter that have passed their checks, so that only an edit is checked."""

import datetime
import io
import pickle
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from generator.definition.documents import Document
from generator.definition.scalars import Schema
from generator.definition.schema import SiteSettings
from generator.definition.sources import SourceFile
from generator.digests import value_digest
from generator.pipeline.cache import Cache

_NAME = "documents"
_RESTORED = (Schema, Document, datetime.date, datetime.timedelta, datetime.timezone)


class CheckedDocuments:
    """Holds documents without their prose. All are dropped when the site's settings change."""

    def __init__(self, cache: Cache, settings: str) -> None:
        self._cache, self._key = cache, value_digest(settings)
        self.site: SiteSettings | None = None
        self._kept: dict[str, tuple[str, Document]] = {}  # with the front matter's text
        self._has_grown = False
        key, content = cache.read(_NAME, tuple[str, bytes]) or ("", b"")
        if key == self._key:
            with suppress(pickle.UnpicklingError):
                self.site, kept = _unpickled(content)
                self._kept |= kept

    def put_site(self, site: SiteSettings) -> SiteSettings:
        self.site, self._has_grown = site, True
        return site

    def get(self, source: SourceFile) -> Document | None:
        front, kept = self._kept.get(source.file, ("", None))
        # Its last line must be whole, or what follows could be part of it.
        if kept and source.text.startswith(front) and (front[-1] == "\n" or front == source.text):
            return replace(kept, body=source.text[len(front) :])
        return None

    def put(self, source: SourceFile, document: Document) -> Document:
        front = source.text.removesuffix(document.body)
        self._kept[source.file] = front, replace(document, body="")
        self._has_grown = True
        return document

    def save(self, keep: Collection[str]) -> None:
        kept = {file: each for file, each in self._kept.items() if file in keep}
        if self._cache.folder and (self._has_grown or len(kept) < len(self._kept)):
            self._cache.write(_NAME, (self._key, pickle.dumps((self.site, kept))))


@lru_cache(maxsize=1)  # a preview reads the same bytes after each edit to prose
def _unpickled(content: bytes) -> Any:
    return _Unpickler(io.BytesIO(content)).load()


class _Unpickler(pickle.Unpickler):
    """Makes documents and nothing else. Pydantic has no other way to restore models unchecked."""

    def find_class(self, module: str, name: str) -> Any:
        if module == "datetime" or module.startswith("generator.definition."):
            found = super().find_class(module, name)
            if isinstance(found, type) and issubclass(found, _RESTORED):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a document")
