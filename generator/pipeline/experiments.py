"""An experiment's definition with its data files: reads them and analyses what they hold."""

import os
import posixpath
import re
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from generator.cores import TaskMap
from generator.data.read.files import Frames, data_files, paths_named
from generator.data.typed import typed_evidence
from generator.definition.documents import Document
from generator.definition.lock import lock_file
from generator.definition.schema import Experiment
from generator.definition.sources import require_text_name
from generator.digests import UNANSWERED, file_digest, value_digest
from generator.locations import path_from
from generator.model.frozen import Frozen
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.model.results import CollectionPrior
from generator.model.summaries import Evidence, Member
from generator.pipeline.locks import Locked
from generator.problems import Problem, ProblemError

# Front matter that no result depends on.
_PRESENTATION = {
    "subtitle", "description", "author", "date", "updated", "tags", "series", "aliases",
    "hypothesis", "owner", "learned",
}  # fmt: skip
_CLOCK = re.compile(r"(?i)\b(current_(date|time\w*)|localtime\w*|(now|today|get_current_\w+) *\()")


def data_patterns(document: Document) -> list[str]:
    """The paths and globs that a definition names, from the project's root."""
    assert isinstance(document.meta, Experiment)
    paths = paths_named(document.meta)
    return [posixpath.join(posixpath.dirname(document.file), path) for path in paths]


class Definition(Frozen, frozen=True):
    document: Document
    experiment: Experiment
    folder: Path
    inputs: dict[str, str]  # each data file's digest, by its path from the project's root
    frame: object = None  # in place of `data.path`
    locked: Locked | None = None
    lock_inputs: dict[str, str] = {}  # the lock, and the files it names
    later_imports: tuple[str, ...] = ()  # slow modules that the caller will need afterwards

    @classmethod
    def of(cls, document: Document, root: Path, frame: object = None) -> "Definition":
        experiment = document.meta
        assert isinstance(experiment, Experiment)
        folder = _joined(root, os.path.dirname(document.file))
        with document.locating():
            if frame is not None and not experiment.data:
                cause = "The definition has no `data`, to say how the frame is read."
                remedy = "Add `data` with `variant`, and remove any totals under `variants`."
                raise ProblemError(Problem(cause, remedy, ("data",)))
            supplied = Frames.of(frame)
            is_planned = experiment.status == "planned"  # its data need not exist yet
            files = [] if is_planned else data_files(experiment, folder, supplied)
            inputs = dict(_input(file, root) for file in files)
            locked = None if experiment.collection else Locked.of(document, root)
            others = locked.files(folder) if locked and not is_planned else []
            lock = lock_file(document.file)
            lock_inputs = {} if experiment.collection else {lock: UNANSWERED}
            lock_inputs |= dict(
                _input(file, root) if os.path.isfile(file) else (path_from(root, file), UNANSWERED)
                for file in ([root / lock, *others] if locked else ())
                if file not in files
            )
        return cls(document, experiment, folder, inputs, frame, locked, lock_inputs)

    @property
    def experiments(self) -> list[Experiment]:
        """As it is, and as it was locked. The data of both may be read."""
        return [self.experiment, *([self.locked.original] if self.locked else [])]

    @property
    def is_live(self) -> bool:
        """A database or the date can change without our knowing, so no result is reused."""
        return any(map(_is_live, self.experiments))

    @property
    def design_key(self) -> str:
        keys = self.document.values.items()
        return value_digest([each for each in keys if each[0] not in _PRESENTATION])

    @property
    def key(self) -> str:
        return value_digest(self.design_key, self.inputs, self.lock_inputs)

    @property
    def data_digest(self) -> str | None:
        digests = list(self.inputs.values())
        if not digests or self.frame is not None:
            return None
        return f"xxh128:{digests[0] if len(digests) == 1 else value_digest(sorted(digests))}"

    def analysis(
        self, prior: CollectionPrior | None, map_metrics: TaskMap = map
    ) -> Report | PlannedTest:
        experiment, locked = self.experiment, self.locked
        with self.document.locating():
            if experiment.status == "planned":
                from generator.analysis.planned import planned_test

                test = planned_test(experiment)
                return locked.with_planned(experiment, test, self.read) if locked else test
            try:
                evidence = self.read(experiment)
            except ProblemError as error:
                from generator.analysis.waiting import waiting_test

                waiting = getattr(error.problems[0], "waiting", None)
                if not waiting or experiment.status != "running" or experiment.decided:
                    raise
                test = waiting_test(experiment, waiting)
                return locked.with_planned(experiment, test, self.read) if locked else test
            from generator.analysis.life import analyze_test

            report = analyze_test(
                experiment, evidence, digest=self.data_digest, prior=prior, map_metrics=map_metrics
            )
            if not locked:
                return report
            result = locked.with_result(experiment, report.result, evidence, self.read)
            return replace(report, result=result)

    def read(self, experiment: Experiment) -> Evidence:
        if not experiment.data:
            return typed_evidence(experiment)
        from concurrent.futures import ThreadPoolExecutor

        from generator.data.summarise import summarise

        modules = ("generator.analysis.experiment", *self.later_imports)
        with ThreadPoolExecutor(1) as aside:  # scipy and the rest load while the rows are read
            load = partial(aside.map, import_module, modules)
            return summarise(experiment, self.folder, self.frame, on_open=load)

    def members(self) -> tuple[list[Member], CollectionPrior | None]:
        from generator.collection.prior import fit_prior
        from generator.data.summarise import summarise_collection

        # The prior is published with every report that borrows it.
        slug = None if self.experiment.unlisted else self.document.slug
        with self.document.locating():
            members = summarise_collection(self.experiment, self.folder, self.frame)
            return members, fit_prior(self.experiment, members, slug)


@lru_cache(maxsize=1)  # a site's experiments share one folder, and paths are slow to make
def _joined(root: Path, folder: str) -> Path:
    return root / folder


def _is_live(experiment: Experiment) -> bool:
    data, collection = experiment.data, experiment.collection
    if not data:
        return False
    sql = [data.query, data.where, *(collection.traits.values() if collection else ())]
    sql += (text for log in data.events.values() for text in (log.query, log.where))
    return bool(data.database) or any(map(_CLOCK.search, filter(None, sql)))


def _input(file: Path, root: Path) -> tuple[str, str]:
    name = path_from(root, file)
    require_text_name(name)
    try:
        return name, file_digest(file)
    except OSError as error:
        cause = f"'{name}' cannot be read: {error.strerror}."
        remedy = "Check its permissions, and close any program that has it open."
        raise ProblemError(Problem(cause, remedy, ("data", "path"))) from None
