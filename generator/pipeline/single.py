"""One definition analysed by itself, with its project's defaults if it lies in one."""

import os
from functools import partial
from pathlib import Path

from generator.collection.model import Overview, ResultRow
from generator.definition.documents import Document
from generator.definition.parsing import document, parse, site_settings
from generator.definition.rules import experiment_problems
from generator.definition.schema import Experiment
from generator.definition.sources import SETTINGS_FILE, Source, read_text
from generator.model.results import CollectionPrior, Result
from generator.model.summaries import Member
from generator.pipeline.experiments import Definition
from generator.pipeline.options import no_progress
from generator.pipeline.workers import Workers
from generator.problems import Problem, ProblemError, raise_any

# Workers would run a caller's script again, unless it guards its `__main__`.
_IN_THIS_PROCESS = Workers(1, no_progress)


def analyse_file(path: Path, workers: Workers = _IN_THIS_PROCESS) -> Result | Overview:
    definition = _definition(path)
    return _analyse(definition, _borrowed_prior(definition, path.parent), workers)


def analyse_experiment(experiment: Experiment, prior: CollectionPrior | None) -> Result | Overview:
    """A definition that no file holds. Its paths start from the working folder."""
    raise_any(experiment_problems(experiment))
    unfiled = Document("", "experiment", "", "", experiment, "", 1, {})
    definition = Definition.of(unfiled, Path.cwd())
    prior = prior or _borrowed_prior(definition, Path("content/experiments"))
    return _analyse(definition, prior, _IN_THIS_PROCESS)


def _analyse(
    definition: Definition, prior: CollectionPrior | None, workers: Workers
) -> Result | Overview:
    if definition.experiment.collection:
        return _overview(definition, workers)
    return definition.report(prior).result


def _definition(path: Path) -> Definition:
    here = Path.cwd()
    settings = Path(os.path.abspath(path)).parent.parent / Path(SETTINGS_FILE).name
    defaults = {}
    if settings.is_file():
        text = read_text(here, os.path.relpath(settings))
        defaults = site_settings(parse(SETTINGS_FILE, text)).defaults
    source = Source(path.as_posix(), "experiment", read_text(here, path.as_posix()))
    return Definition.of(document(source, parse(source.file, source.text), defaults), here)


def _borrowed_prior(definition: Definition, folder: Path) -> CollectionPrior | None:
    if not (slug := definition.experiment.prior_from):
        return None
    file = folder / f"{slug}.md"
    if file.is_file() and (lender := _definition(file)).experiment.collection:
        return lender.members()[1]
    with definition.document.locating():
        remedy = "Give the name, without .md, of a collection in the same folder."
        raise ProblemError(Problem(f"There is no collection '{slug}'.", remedy, ("prior_from",)))


def _overview(definition: Definition, workers: Workers) -> Overview:
    from generator.collection.analysis import overview

    members, prior = definition.members()
    rows = workers.map("tests", partial(_row, definition, prior), members)
    with definition.document.locating():
        return overview(definition.experiment, members, rows, prior)


def _row(definition: Definition, prior: CollectionPrior | None, member: Member) -> ResultRow:
    return definition.member_report(member, prior)[0]
