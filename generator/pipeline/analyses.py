"""The build's first step: every experiment's result, cached while its inputs are the same."""

from collections.abc import Mapping

from generator.data.read.files import may_gain_files
from generator.definition.documents import Document
from generator.definition.schema import Experiment
from generator.digests import value_digest
from generator.model.reports import Archive, Report
from generator.model.results import CollectionPrior
from generator.names import suggest
from generator.pipeline.cache import CacheTable
from generator.pipeline.context import BuildContext
from generator.pipeline.experiments import Definition, data_patterns
from generator.pipeline.site_index import Analysis
from generator.problems import Problem, ProblemError

Task = tuple[Definition, CollectionPrior | None]


def analyse_all(
    context: BuildContext, wanted: list[Document], keep: set[str]
) -> dict[str, Analysis]:
    """A failure is reported by the pages that ask for that result.

    `keep` names the source files whose results stay cached, drafts among them.
    """
    analyses: dict[str, Analysis] = {}
    definitions = []
    for document in wanted:
        context.sought.update(data_patterns(document))
        try:
            definitions.append(Definition.of(document, context.options.root))
        except ProblemError as error:
            analyses[document.slug] = error.problems
    for definition in definitions:
        context.inputs |= definition.inputs
        context.repeatable &= not (definition.is_live or may_gain_files(definition.experiment))
    # Collections first: a single test may borrow one's prior.
    if collections := [d for d in definitions if d.experiment.collection]:
        from generator.pipeline.collections import analyse_collections

        analyses |= analyse_collections(context, collections)
    singles = [d for d in definitions if not d.experiment.collection]
    analyses |= _analyse_singles(context, singles, analyses, keep)
    return analyses


def _analyse_singles(
    context: BuildContext,
    definitions: list[Definition],
    known: Mapping[str, Analysis],
    keep: set[str],
) -> dict[str, Analysis]:
    shelf: CacheTable[Report] = CacheTable(context.workshop.cache, "results", Report)
    analyses: dict[str, Analysis] = {}
    tasks: dict[str, Task] = {}
    for definition in definitions:
        document = definition.document
        try:
            with document.locating():
                prior = _borrowed_prior(definition.experiment, known)
        except ProblemError as error:
            analyses[document.slug] = error.problems
            continue
        key = value_digest(document.file, definition.key, prior)
        if slot := shelf.get(document.file, key):
            analyses[document.slug] = slot.value
        else:
            tasks[key] = definition, prior
    done = context.workers.map("experiments", _analyse, list(tasks.values()))
    for (key, (definition, _)), analysis in zip(tasks.items(), done, strict=True):
        analyses[definition.document.slug] = analysis
        if isinstance(analysis, Report) and not definition.is_live:
            shelf.put(definition.document.file, key, analysis)
    shelf.save(keep)
    return analyses


def _analyse(task: Task) -> Analysis:
    definition, prior = task
    try:
        return definition.report(prior)
    except ProblemError as error:
        return error.problems


def _borrowed_prior(
    experiment: Experiment, known: Mapping[str, Analysis]
) -> CollectionPrior | None:
    if not (slug := experiment.prior_from):
        return None
    lender = known.get(slug)
    if isinstance(lender, tuple):
        raise ProblemError(*lender)
    if not isinstance(lender, Archive):
        archives = [name for name, analysis in known.items() if isinstance(analysis, Archive)]
        cause = f"There is no collection '{slug}', or it is a draft."
        raise ProblemError(Problem(cause, suggest(slug, archives), ("prior_from",)))
    return lender.overview.prior
