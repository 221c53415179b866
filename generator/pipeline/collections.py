"""A collection's tests, each analysed and rendered in one task so that only its row is kept."""

from dataclasses import dataclass

from generator.collection.model import ResultRow
from generator.collection.pages import member_urls, render_member
from generator.digests import value_digest
from generator.model.frozen import Frozen
from generator.model.reports import Archive
from generator.model.results import CollectionPrior
from generator.model.site import Link
from generator.model.summaries import Member
from generator.pipeline.cache import CacheTable, Slot
from generator.pipeline.context import BuildContext
from generator.pipeline.experiments import Definition
from generator.pipeline.site_index import Analysis, Question, Recorder, SiteIndex, files_read
from generator.pipeline.workshop import Workshop
from generator.problems import ProblemError

_MEMBERS = "members"
_LINKABLE = ("index.html", "results.json", "results.csv")


class _Whole(Frozen, frozen=True):
    archive: Archive
    asked: dict[Question, str]


class _One(Frozen, frozen=True):
    row: ResultRow
    asked: dict[Question, str]


def analyse_collections(
    context: BuildContext, definitions: list[Definition]
) -> dict[str, Analysis]:
    index = SiteIndex(context.options.root, context.content, {})
    reusable = {d.document.file for d in definitions if not d.is_live}
    shelf: CacheTable[_Whole] = context.output_shelf("collections", _Whole, keep=reusable)
    names = {value_digest(definition.document.file) for definition in definitions}
    context.output_cache.below(_MEMBERS).keep_only(names)
    analyses: dict[str, Analysis] = {}
    for definition in definitions:
        document = definition.document
        shared = value_digest(context.workshop.key, definition.experiment.model_dump_json())
        key = value_digest(shared, definition.inputs)
        slot = shelf.get(document.file, key)
        try:
            if not (slot and index.still_answers(slot.value.asked)):
                with document.locating():
                    slot = shelf.put(document.file, key, *_redo(context, definition, index, shared))
        except ProblemError as error:
            analyses[document.slug] = error.problems
            continue
        analyses[document.slug] = slot.value.archive
        context.files.append((document.file, slot.files))
        context.inputs |= files_read(slot.value.asked)
    return analyses


def _redo(
    context: BuildContext, definition: Definition, index: SiteIndex, shared: str
) -> tuple[_Whole, list[str]]:
    """Reads the data again, and redoes the tests whose summaries have changed."""
    from generator.collection.analysis import overview

    document = definition.document
    members, prior = definition.members()
    urls = member_urls(document.url, [member.id for member in members])
    name = value_digest(document.file)
    shelf: CacheTable[_One] = context.output_shelf(name, _One, keep=urls, at=_MEMBERS)
    keys = {m.id: value_digest(shared, prior, m, urls[m.id]) for m in members}
    slots: dict[str, Slot[_One]] = {
        id: slot
        for id, key in keys.items()
        if (slot := shelf.get(id, key)) and index.still_answers(slot.value.asked)
    }
    only = context.options.only
    tasks = [
        (m, urls[m.id], only.test == m.id if only else bool(context.options.output))
        for m in members
        if m.id not in slots
    ]
    work = _MemberWork(context.workshop, index, definition, prior)
    done = context.workers.map(f"reports of {document.slug}", work, tasks)
    for (member, _, _), (one, files) in zip(tasks, done, strict=True):
        slots[member.id] = shelf.put(member.id, keys[member.id], one, files)
    rows = [slots[member.id].value.row for member in members]
    archive = Archive(overview(definition.experiment, members, rows, prior))
    asked = {question: was for slot in slots.values() for question, was in slot.value.asked.items()}
    return _Whole(archive, asked), [file for slot in slots.values() for file in slot.files]


@dataclass(frozen=True)
class _MemberWork:
    workshop: Workshop
    index: SiteIndex
    definition: Definition
    prior: CollectionPrior | None

    def __call__(self, task: tuple[Member, str, bool]) -> tuple[_One, tuple[str, ...]]:
        member, url, is_wanted = task
        document, experiment = self.definition.document, self.definition.experiment
        row, design, report = self.definition.member_report(member, self.prior)
        if not report:
            return _One(row, {}), ()
        if not is_wanted:  # links to it must still be checked
            return _One(row, {}), tuple(f"{url}{name}" for name in _LINKABLE)
        site_view = Recorder(self.index)
        parent = Link(experiment.title, document.url)
        files = render_member(
            url, parent, experiment, document.file, member, design, report,
            self.workshop.theme, site_view,
        )  # fmt: skip
        return _One(row, site_view.asked), self.workshop.staging.add(files)
