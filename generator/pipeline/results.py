"""A site's results, each decoded only if a page asks for it."""

from collections.abc import Iterator, Mapping

import msgspec

from generator.collection.model import Overview
from generator.digests import digest
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.pages.site_view import Analysis, IndexQuery
from generator.problems import Problem

ResultOrProblems = (
    msgspec.Raw | tuple[Problem, ...]
)  # a result in MessagePack, or why there is none


def encoded(result: Report | PlannedTest | Overview) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode(result))


class Results(Mapping[str, Analysis]):
    """By slug."""

    def __init__(self) -> None:
        self.outcomes: dict[str, ResultOrProblems] = {}
        self.collections: set[str] = set()
        self._decoded: dict[str, Analysis] = {}

    def __getitem__(self, slug: str) -> Analysis:
        if isinstance(outcome := self.outcomes[slug], tuple):
            return outcome
        if slug not in self._decoded:
            kind = Overview if slug in self.collections else Report | PlannedTest
            self._decoded[slug] = msgspec.msgpack.decode(outcome, type=kind)
        return self._decoded[slug]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    def replaced(self, changed: Mapping[str, Analysis]) -> "Results":
        copy = Results()
        copy.collections = self.collections
        copy.outcomes = self.outcomes | {
            slug: each if isinstance(each, tuple) else encoded(each)
            for slug, each in changed.items()
        }
        return copy

    def has_failed(self, slug: str) -> bool:
        return isinstance(self.outcomes[slug], tuple)

    def digests(self) -> dict[IndexQuery, str]:
        """What a SiteIndex could otherwise learn only by decoding every result."""
        found = self.outcomes.items()
        return {
            ("analysis", slug): digest(memoryview(each))
            for slug, each in found
            if not isinstance(each, tuple)
        }
