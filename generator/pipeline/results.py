"""A site's results, each read and decoded only if a page asks for it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from generator.digests import digest
from generator.model.collection import Overview
from generator.model.frozen import Frozen
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.model.summaries import Evidence
from generator.pages.site_view import Analysis, IndexQuery
from generator.problems import Problem


class EncodedResult(Frozen, frozen=True):
    """A result in MessagePack, which may still be on disk."""

    digest: str
    content: Callable[[], bytes]
    report: Report | None = None  # as it was analysed, in the process that did so

    def __reduce__(self) -> tuple[Any, ...]:
        return EncodedResult, (self.digest, self.content)

    @classmethod
    def of(cls, content: bytes, report: Report | None = None) -> "EncodedResult":
        return cls(digest(content), partial(bytes, content), report)


ResultOrProblems = EncodedResult | tuple[Problem, ...]


def _as_if_decoded(report: Report) -> Report:
    """Decoding makes 0 into 0.0. Segments and looks, which may be huge, have no such figures."""
    metrics = report.result.metrics
    bare = {name: replace(own, segments={}, timeline=()) for name, own in metrics.items()}
    light = replace(report, result=replace(report.result, metrics=bare), evidence=Evidence({}))
    light = msgspec.msgpack.decode(msgspec.msgpack.encode(light), type=Report)
    whole = {
        name: replace(own, segments=metrics[name].segments, timeline=metrics[name].timeline)
        for name, own in light.result.metrics.items()
    }
    return replace(light, result=replace(light.result, metrics=whole), evidence=report.evidence)


class Results(Mapping[str, Analysis]):
    """By slug."""

    def __init__(self) -> None:
        self.outcomes: dict[str, ResultOrProblems] = {}
        self.collections: set[str] = set()
        self._decoded: dict[str, Analysis] = {}

    def __getitem__(self, slug: str) -> Analysis:
        if isinstance(outcome := self.outcomes[slug], tuple):
            return outcome
        if outcome.report and slug not in self._decoded:
            self._decoded[slug] = _as_if_decoded(outcome.report)
        if slug not in self._decoded:
            kind = Overview if slug in self.collections else Report | PlannedTest
            self._decoded[slug] = msgspec.msgpack.decode(outcome.content(), type=kind)
        return self._decoded[slug]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    def replaced(self, changed: Mapping[str, Analysis]) -> "Results":
        copy = Results()
        copy.collections = self.collections
        copy.outcomes = self.outcomes | {
            slug: each
            if isinstance(each, tuple)
            else EncodedResult.of(msgspec.msgpack.encode(each))
            for slug, each in changed.items()
        }
        return copy

    def has_failed(self, slug: str) -> bool:
        return isinstance(self.outcomes[slug], tuple)

    def digests(self) -> dict[IndexQuery, str]:
        """What a SiteIndex could otherwise learn only by decoding every result."""
        found = self.outcomes.items()
        return {
            ("analysis", slug): each.digest for slug, each in found if not isinstance(each, tuple)
        }
