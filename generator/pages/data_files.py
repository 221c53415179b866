"""Tells whether a file that a page names is an experiment's data, or a copy of it."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from generator.data.read.files import data_files
from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.digests import file_digest
from generator.model.frozen import Frozen
from generator.problems import ProblemError


class DataUser(Frozen, frozen=True):
    """An experiment that reads a file."""

    slug: str
    private: bool
    publish: bool  # it allows links to the file


@dataclass
class DataFiles:
    root: Path
    documents: list[Document]

    def users(self, file: str) -> tuple[DataUser, ...]:
        """The experiments whose data has the same bytes as a file in the project."""
        with suppress(OSError, ValueError):
            size = os.path.getsize(self.root / file)
            if candidates := self._by_size.get(size):
                wanted = file_digest(self.root / file)
                return tuple(user for path, user in candidates if file_digest(path) == wanted)
        return ()

    @cached_property
    def _by_size(self) -> dict[int, list[tuple[Path, DataUser]]]:
        found = defaultdict(list)
        for document in self.documents:
            if isinstance(meta := document.meta, Experiment) and meta.data:
                user = DataUser(document.slug, meta.private, meta.data.publish)
                with suppress(ProblemError, OSError):  # its own page reports a missing file
                    for path in data_files(meta, (self.root / document.file).parent):
                        found[path.stat().st_size].append((path, user))
        return found
