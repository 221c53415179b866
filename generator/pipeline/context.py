"""What the steps of one build share."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from generator.pipeline.cache import Cache, CacheTable
from generator.pipeline.loading import Content
from generator.pipeline.options import BuildOptions
from generator.pipeline.workers import Workers
from generator.pipeline.workshop import Workshop
from generator.problems import Problems


@dataclass
class BuildContext:
    options: BuildOptions
    content: Content
    workshop: Workshop
    workers: Workers
    problems: Problems
    sought: set[str]  # every path and glob looked for, found or not, from the project's root
    files: list[tuple[str, Collection[str]]] = field(default_factory=list)  # by source file
    inputs: dict[str, str] = field(default_factory=dict)
    repeatable: bool = True  # whether unchanged `inputs` prove that nothing has changed
    _shelves: list[tuple[CacheTable[Any], Collection[str]]] = field(default_factory=list)

    def output_shelf(
        self, name: str, kind: Any, keep: Collection[str], at: str = ""
    ) -> CacheTable[Any]:
        """A shelf of work that makes files, to be saved once they are in the output."""
        shelf: CacheTable[Any] = CacheTable(
            self.output_cache.below(at), name, kind, self.options.output
        )
        self._shelves.append((shelf, keep))
        return shelf

    @property
    def output_cache(self) -> Cache:
        return Cache.of_output(self.options)

    def save_shelves(self) -> None:
        for shelf, keep in self._shelves:
            shelf.save(keep)
