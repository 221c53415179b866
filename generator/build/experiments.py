"""One definition's way from its data to its result."""

import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from generator.content.design import Design
from generator.content.documents import Document
from generator.content.schema import Experiment
from generator.data.files import data_files
from generator.data.typed import typed_evidence
from generator.digests import file_digest, value_digest
from generator.model.archive import Row
from generator.model.reports import Report
from generator.model.results import ArchivePrior
from generator.model.summaries import Evidence, Member

# Front matter that no result depends on.
_PRESENTATION = {"subtitle", "description", "author", "date", "tags", "series", "aliases"}


@dataclass(frozen=True)
class Definition:
    document: Document
    experiment: Experiment
    folder: Path
    inputs: dict[str, str]  # each data file's digest, by its path from the project's root

    @classmethod
    def of(cls, document: Document, root: Path) -> "Definition":
        experiment = document.meta
        assert isinstance(experiment, Experiment)
        folder = root / os.path.dirname(document.file)
        with document.locating():
            files = data_files(experiment, folder)
        inputs = {os.path.relpath(file, root): file_digest(file) for file in files}
        return cls(document, experiment, folder, inputs)

    @property
    def is_live(self) -> bool:
        """A database can change without our knowing, so its results are never reused."""
        return bool(self.experiment.data and self.experiment.data.database)

    @property
    def key(self) -> str:
        return value_digest(self.experiment.model_dump_json(exclude=_PRESENTATION), self.inputs)

    @property
    def data_digest(self) -> str | None:
        digests = list(self.inputs.values())
        if not digests:
            return None
        return f"xxh128:{digests[0] if len(digests) == 1 else value_digest(sorted(digests))}"

    def report(self, prior: ArchivePrior | None) -> Report:
        with self.document.locating():
            evidence = self._evidence()
            from generator.analysis.experiment import analyze

            return analyze(self.experiment, evidence, digest=self.data_digest, prior=prior)

    def _evidence(self) -> Evidence:
        if not self.experiment.data:
            return typed_evidence(self.experiment)
        from concurrent.futures import ThreadPoolExecutor

        from generator.data.summarise import summarise

        with ThreadPoolExecutor(1) as aside:  # scipy loads while the rows are read
            aside.submit(import_module, "generator.analysis.experiment")
            return summarise(self.experiment, self.folder)

    def members(self) -> tuple[list[Member], ArchivePrior | None]:
        from generator.analysis.archive_prior import fit_prior
        from generator.data.summarise import summarise_collection

        with self.document.locating():
            members = summarise_collection(self.experiment, self.folder)
            return members, fit_prior(self.experiment, members, self.document.slug)

    def member_report(
        self, member: Member, prior: ArchivePrior | None
    ) -> tuple[Row, Design, Report | None]:
        from generator.analysis.archive import analyze_member

        # Its own summaries, not the whole file: other tests' rows must not change its report.
        digest = f"xxh128:{value_digest(member.evidence)}"
        return analyze_member(self.experiment, member, digest=digest, prior=prior)
