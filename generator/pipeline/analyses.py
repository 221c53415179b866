"""The analysis step: from definitions to results, redone only where an input has changed."""

from collections.abc import Collection, Iterable
from functools import partial

import msgspec

from generator.cores import TaskMap
from generator.definition.documents import Document
from generator.digests import value_digest
from generator.model.collection import MemberResult, Overview
from generator.model.reports import Report
from generator.model.results import CollectionPrior
from generator.model.summaries import Member
from generator.names import suggest
from generator.pipeline.cache import Cache, CacheTable, Slot
from generator.pipeline.experiments import Definition
from generator.pipeline.member_reports import MemberReports
from generator.pipeline.results import EncodedResult, ResultOrProblems, Results
from generator.pipeline.workers import Workers
from generator.problems import Problem, ProblemError

Members = dict[str, Slot[MemberResult]]  # by test id
_SLOW_TO_DECODE = 5_000_000  # bytes


class Analyser:
    """Analyses definitions, and reuses a cached result while its inputs are the same."""

    def __init__(
        self, definitions: Iterable[Definition], cache: Cache, reports: Cache, workers: Workers
    ) -> None:
        self._reports = reports
        self.definitions = list(definitions)
        self.collections = {d.document.slug: d for d in self.definitions if d.experiment.collection}
        self.cache, self.workers = cache, workers
        self.results = Results()
        self.results.collections.update(self.collections)
        self._analysed: dict[str, tuple[Overview, Members]] = {}  # collections, by file

    def analyse_all(self, keep: Collection[str]) -> Results:
        """`keep` names the source files whose results stay cached."""
        overviews: CacheTable[bytes] = CacheTable(self.cache, "overviews", bytes)
        outcomes = self.results.outcomes
        for slug, definition in self.collections.items():  # first: a test may borrow one's prior
            file = definition.document.file
            try:
                slot = None if definition.is_live else overviews.get(file, definition.key)
                if not slot:
                    found = msgspec.msgpack.encode(self.collection(definition)[0])
                    slot = overviews.put(file, definition.key, found)
                outcomes[slug] = EncodedResult.of(slot.value)
            except ProblemError as error:
                outcomes[slug] = error.problems
        overviews.save(keep)
        self.cache.below("members").keep_only(set(map(value_digest, keep)))
        self._reports.keep_only(set(map(value_digest, keep)))
        self._analyse_tests(keep)
        return self.results

    def _analyse_tests(self, keep: Collection[str]) -> None:
        """The table holds each result's digest. The result has its own file, named by its key."""
        table: CacheTable[str] = CacheTable(self.cache, "results", str)
        files = self.cache.below("tests")
        tasks, outcomes = {}, self.results.outcomes
        for definition in (d for d in self.definitions if not d.experiment.collection):
            document = definition.document
            try:
                prior = self.borrowed_prior(definition)
            except ProblemError as error:
                outcomes[document.slug] = error.problems
                continue
            key = value_digest(document.file, definition.key, prior)
            if slot := table.get(document.file, key):
                content = partial(_cached_test, files, key, definition, prior)
                outcomes[document.slug] = EncodedResult(slot.value, content)
            else:
                tasks[key] = definition, prior
        work = partial(_analyse_test, self.workers.within_a_task)
        done = self.workers.map("experiments", work, list(tasks.values()))
        for (key, (definition, _)), outcome in zip(tasks.items(), done, strict=True):
            outcomes[definition.document.slug] = outcome
            if isinstance(outcome, EncodedResult) and not definition.is_live:
                files.write(key, outcome.content())
                table.put(definition.document.file, key, outcome.digest)
        table.save(keep)
        files.keep_only([slot.key for file, slot in table.slots.items() if file in keep])

    def collection(self, definition: Definition) -> tuple[Overview, Members]:
        """Reads a collection's data, and analyses the tests whose summaries have changed."""
        from generator.collection.members import overview

        document, experiment = definition.document, definition.experiment
        if document.file not in self._analysed:
            members, prior = definition.members()
            table: CacheTable[MemberResult] = CacheTable(
                self.cache.below("members"), value_digest(document.file), MemberResult
            )
            design = definition.design_key
            keys = {m.id: value_digest(design, prior, m) for m in members}
            reports = self.reports_of(document)
            stale = [
                (member, keys[member.id])
                for member in members
                if not ((slot := table.get(member.id, keys[member.id])) and reports.has(slot))
            ]
            work = partial(_analyse_member, definition, prior, reports)
            for done in self.workers.map(f"tests of {document.slug}", work, stale):
                table.put(done.row.id, keys[done.row.id], done)
            table.save(keys)
            reports.keep_only(keys.values())
            slots = {id: table.slots[id] for id in keys}
            with document.locating():
                found = overview(experiment, members, [s.value.row for s in slots.values()], prior)
            self._analysed[document.file] = found, slots
        return self._analysed[document.file]

    def reports_of(self, collection: Document) -> MemberReports:
        return MemberReports(self._reports.below(value_digest(collection.file)))

    def borrowed_prior(self, definition: Definition) -> CollectionPrior | None:
        """The prior of the collection that `prior_from` names."""
        if not (slug := definition.experiment.prior_from):
            return None
        if slug not in self.collections:
            cause = f"There is no collection '{slug}', or it is a draft."
            remedy = "Give the name, without .md, of a collection in the same folder."
            remedy = suggest(slug, self.collections) if self.collections else remedy
            with definition.document.locating():
                raise ProblemError(Problem(cause, remedy, ("prior_from",)))
        if isinstance(lender := self.results.get(slug), tuple):
            raise ProblemError(*lender)
        return lender.prior if isinstance(lender, Overview) else self.collections[slug].members()[1]


def _analyse_test(
    map_metrics: TaskMap, task: tuple[Definition, CollectionPrior | None]
) -> ResultOrProblems:
    definition, prior = task
    try:
        analysis = definition.analysis(prior, map_metrics)
    except ProblemError as error:
        return error.problems
    content = msgspec.msgpack.encode(analysis)
    if isinstance(analysis, Report) and len(content) > _SLOW_TO_DECODE:
        return EncodedResult.of(content, analysis)
    return EncodedResult.of(content)


def _cached_test(
    files: Cache, key: str, definition: Definition, prior: CollectionPrior | None
) -> bytes:
    """A test's result from its file, which is made again if it is damaged."""
    content: bytes | None = files.read(key, bytes)
    if not content:
        files.write(key, content := msgspec.msgpack.encode(definition.analysis(prior)))
    return content


def _analyse_member(
    definition: Definition,
    prior: CollectionPrior | None,
    reports: MemberReports,
    task: tuple[Member, str],
) -> MemberResult:
    from generator.collection.members import analyze_member

    member, key = task
    # Its own summaries, not the whole file: other tests' rows must not change its report.
    digest = f"xxh128:{value_digest(member.evidence)}"
    row, report = analyze_member(definition.experiment, member, digest=digest, prior=prior)
    return reports.put(key, MemberResult(row, msgspec.msgpack.encode(report) if report else b""))
