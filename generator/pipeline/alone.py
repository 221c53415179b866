"""Analyses one definition outside a build, for `liftlog analyze` and the Python API."""

from pathlib import Path

import msgspec

from generator.definition.documents import Document
from generator.definition.rules import experiment_problems
from generator.definition.schema import Experiment
from generator.definition.sources import EXPERIMENTS_FOLDER
from generator.model.collection import Overview
from generator.model.planned import PlannedTest
from generator.model.reports import Report
from generator.model.results import CollectionPrior, Result
from generator.pipeline.analyses import Analyser
from generator.pipeline.cache import Cache
from generator.pipeline.experiments import Definition
from generator.pipeline.loading import load_file
from generator.pipeline.titles import own_title
from generator.pipeline.workers import Workers
from generator.problems import raise_any


def analyse_file(
    path: Path, workers: Workers | None = None, frame: object = None
) -> Result | PlannedTest | Overview:
    return _analyse_alone(load_file(path, frame), path.parent, None, workers)


def analyse_experiment(
    experiment: Experiment, prior: CollectionPrior | None, frame: object = None
) -> Result | PlannedTest | Overview:
    """Analyses a definition that no file holds. Its paths start from the working folder."""
    raise_any(experiment_problems(experiment))
    unfiled = Document("", "experiment", "", "", experiment, "", 1, {})
    return _analyse_alone(
        Definition.of(unfiled, Path.cwd(), frame), EXPERIMENTS_FOLDER, prior, None
    )


def _analyse_alone(
    definition: Definition, folder: Path, prior: CollectionPrior | None, workers: Workers | None
) -> Result | PlannedTest | Overview:
    slug = None if prior else definition.experiment.prior_from
    lenders = [load_file(file)] if slug and (file := folder / f"{slug}.md").is_file() else []
    # No workers by default: they would run a caller's script again, unless it guards `__main__`.
    analyser = Analyser(lenders, Cache(None), Cache(None), workers or Workers())
    analysis: Report | PlannedTest | Overview
    if definition.experiment.collection:
        analysis = analyser.collection(definition)[0]
    else:
        prior = prior or analyser.borrowed_prior(definition)
        analysis = definition.analysis(prior, analyser.workers.within_a_task)
    result = analysis.result if isinstance(analysis, Report) else analysis
    return msgspec.structs.replace(result, title=own_title(definition.document, analysis))
