"""A definition set beside its lock: what has changed, and the verdict had nothing changed."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from generator.data.read.files import data_files, paths_named
from generator.definition.differences import Difference, differences
from generator.definition.documents import Document
from generator.definition.lock import Lock, as_locked, decode, is_concealed, lock_file, same_source
from generator.definition.rules import experiment_problems
from generator.definition.schema import STANDARD, Experiment
from generator.definition.sizing import named_arms
from generator.definition.sources import read_text
from generator.model.frozen import Frozen
from generator.model.life import Change, LockedVerdict, Plan
from generator.model.planned import PlannedTest
from generator.model.results import Result
from generator.model.summaries import Evidence
from generator.names import fold
from generator.problems import ProblemError, raise_any
from generator.text.changes import change_text

# Settings that play no part in reading the data, which therefore need not be read again.
_AFTER_READING = {*STANDARD, "planned_size", "decision", "waive"}
Reader = Callable[[Experiment], Evidence]


class Locked(Frozen, frozen=True):
    lock: Lock
    original: Experiment  # the definition as it would stand had nothing changed

    @classmethod
    def of(cls, document: Document, root: Path) -> "Locked | None":
        file = lock_file(document.file)
        if not document.file or not os.path.exists(os.path.join(root, file)):
            return None
        lock = decode(file, read_text(root, file))
        assert isinstance(document.meta, Experiment)
        return cls(lock, as_locked(file, lock, document.values, document.meta))

    def files(self, folder: Path) -> list[Path]:
        """The original plan's data files, or else the places where they would be."""
        with suppress(ProblemError):
            return data_files(self.original, folder)
        return [folder / path for path in paths_named(self.original)]

    def with_planned(self, now: Experiment, test: PlannedTest, read: Reader) -> PlannedTest:
        from generator.analysis.planned import planned_test

        seen = list(test.arms) if test.waiting else []
        if test.waiting and (
            settled := self._with_control(now, seen)
            or self._with_exposures(now, test.waiting.sizes, read)
        ):
            return settled.with_planned(now, test, read)
        size = test.settings.planned_size
        with suppress(ProblemError):
            size = planned_test(self.original, seen).settings.planned_size
        found = self._differences(now, seen or named_arms(now), size, test.settings.planned_size)
        return replace(test, plan=self._plan(test.plan, now, list(found)))

    def with_result(
        self,
        now: Experiment,
        result: Result,
        evidence: Evidence,
        read: Reader,
    ) -> Result:
        """`evidence` is what `read` gave for the definition as it is now."""
        arms = list(result.arms)
        sizes = _sizes(evidence)
        if settled := self._with_control(now, arms) or self._with_exposures(now, sizes, read):
            return settled.with_result(now, result, evidence, read)
        size = self._planned_size(arms)
        found = list(self._differences(now, arms, size, result.settings.planned_size))
        plan = self._plan(result.plan or Plan(), now, found)
        if found and not is_concealed(self.original):
            same_rows = all(each.key[0] in _AFTER_READING for each in found)
            with suppress(ProblemError):  # the data no longer allows it
                raise_any(experiment_problems(self.original))
                rows = evidence if same_rows else read(self.original)
                plan = replace(plan, verdict=self._verdict(rows, result))
        return replace(result, plan=plan)

    def _with_control(self, now: Experiment, arms: Sequence[str]) -> "Locked | None":
        """With today's control, if the plan named no arm and the data calls none control."""
        original = self.original
        is_named = self.lock.arms or original.control or original.baseline
        if is_named or not now.control or "control" in map(fold, arms):
            return None
        return Locked(self.lock, original.model_copy(update={"control": now.control}))

    def _with_exposures(
        self, now: Experiment, sizes: dict[str, int], read: Reader
    ) -> "Locked | None":
        """With today's `keep`, if it picks the exposures from a single log and loses no unit."""
        was, data = self.original.data, now.data
        if self.lock.size or not (was and data) or not was.keep.keys() < data.keep.keys():
            return None
        if not any(same_source(log, data) for log in data.events.values()):
            return None
        try:
            unfiltered = _sizes(read(_keeping(now, was.keep)))
        except ProblemError as error:
            waiting = getattr(error.problems[0], "waiting", None)
            unfiltered = waiting.sizes if waiting else {}
        if unfiltered != sizes:
            return None
        return Locked(self.lock, _keeping(self.original, data.keep | was.keep))

    def _planned_size(self, arms: list[str]) -> int | None:
        from generator.analysis.planned import size_plan

        with suppress(ProblemError):
            if sizing := size_plan(self.original, self.lock.arms or arms):
                return sizing.answer.size
        return self.original.planned_size

    def _verdict(self, evidence: Evidence, result: Result) -> LockedVerdict | None:
        from generator.analysis.life import analyze_test

        if self._arms_differ(list(evidence.arms)):
            return None
        verdict = analyze_test(self.original, evidence).result.verdict
        now = result.verdict
        same = (verdict.decision, verdict.variant) == (now.decision, now.variant)
        return LockedVerdict(verdict.decision, verdict.variant, verdict.text, same)

    def _arms_differ(self, arms: Sequence[str]) -> bool:
        locked = set(map(fold, self.lock.arms))
        return len(locked) > 1 and len(arms) > 1 and locked != set(map(fold, arms))

    def _differences(
        self, now: Experiment, arms: Sequence[str], locked_size: int | None, size: int | None
    ) -> Iterator[Difference]:
        for found in differences(self.original, now):
            if found.key == ("control",):  # as it was spelt
                found = found._replace(was=self.original.control, now=now.control)
            yield found
        if self._arms_differ(arms):
            yield Difference(("arms",), self.lock.arms, arms)
        if locked_size != size:
            yield Difference(("planned_size",), locked_size, size)

    def _plan(self, plan: Plan, now: Experiment, found: list[Difference]) -> Plan:
        metrics = (self.original.metrics | now.metrics).items()
        labels = {fold(name): metric.label or name for name, metric in metrics}
        return replace(
            plan,
            locked=self.lock.date.isoformat(),
            locked_earlier=tuple(date.isoformat() for date in self.lock.earlier),
            size_at_lock=self.lock.size,
            changes=tuple(Change(".".join(each.key), change_text(*each, labels)) for each in found),
        )


def _sizes(evidence: Evidence) -> dict[str, int]:
    return {name: arm.size for name, arm in evidence.arms.items()}


def _keeping(experiment: Experiment, keep: object) -> Experiment:
    assert experiment.data
    return experiment.model_copy(update={"data": experiment.data.model_copy(update={"keep": keep})})
