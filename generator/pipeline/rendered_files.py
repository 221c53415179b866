"""What a build has rendered or reused so far, and the cache tables that say which."""

from collections.abc import Collection

from generator.pages.site_view import SiteIndex, files_read, letters_missing
from generator.pipeline.cache import Cache, CacheTable, Slot
from generator.pipeline.records import PageRecord
from generator.pipeline.stamps import Stamps
from generator.pipeline.versions import FileVersions

PageTable = CacheTable[PageRecord]


class RenderedFiles:
    def __init__(self, index: SiteIndex, versions: FileVersions, stamps: Stamps) -> None:
        self._index, self._stamps = index, stamps
        self.versions = versions
        self.by_source: list[tuple[str, Collection[str]]] = []
        self.inputs: dict[str, str] = {}  # the digest of each file that a page read
        self.missing_letters: set[str] = set()
        self._tables: list[tuple[PageTable, Collection[str]]] = []  # with the slots to keep

    def table(self, cache: Cache, name: str, keep: Collection[str]) -> PageTable:
        """Opens a table, which `save` will cut down to the slots named in `keep`."""
        table: PageTable = CacheTable(cache, name, PageRecord, self._stamps)
        self._tables.append((table, keep))
        return table

    def reusable(self, table: PageTable, name: str, key: str) -> Slot[PageRecord] | None:
        """A page's slot, unless its inputs or the site's answers to it have changed."""
        slot = table.get(name, key)
        return slot if slot and self._index.still_answers(slot.value.asked) else None

    def add(self, source: str, slot: Slot[PageRecord]) -> PageRecord:
        self.by_source.append((source, slot.files))
        self.versions.add(slot.files)
        self.inputs |= files_read(slot.value.asked)
        self.missing_letters |= letters_missing(slot.value.asked)
        return slot.value

    def save(self) -> None:
        for table, keep in self._tables:
            table.save(keep)
