"""The public Python API, for notebooks and for the source shown under each figure."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from generator.charts.overview import OverviewChart
from generator.charts.planned import PlannedPowerChart
from generator.charts.registry import BetaChart, ResultChart
from generator.drawing.requests import Chart
from generator.model.collection import Overview
from generator.model.drawings import COMPACT_WIDTH, Palette, Style
from generator.model.planned import PlannedTest
from generator.model.results import CollectionPrior, Result
from generator.model.summaries import Evidence
from generator.notebook import shown
from generator.problems import Problem, ProblemError, raise_any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")


def analyze(
    definition: Mapping[str, Any] | str | os.PathLike[str],
    *,
    data: object = None,
    events: Mapping[str, object] | None = None,
    summaries: Mapping[str, Any] | None = None,
    prior: Mapping[str, Any] | None = None,
) -> Result | PlannedTest | Overview:
    """Analyses a definition, given as a file or as its keys.

    A collection gives an Overview, and a test that has not started a PlannedTest.
    `data`, a pandas or Polars frame or an Arrow table, stands in for `data.path`; `events`, such
    frames by name, for the paths of `data.events`; `summaries` for typed totals or all of `data`;
    and `prior` for `prior_from`. Raises ProblemError with everything that is wrong.
    """
    if not isinstance(definition, Mapping | str | os.PathLike):
        cause = f"The first argument is the definition, and this is a {type(definition).__name__}."
        raise ProblemError(Problem(cause, "For a frame, call analyze(propose(frame), data=frame)."))
    if events:
        from generator.data.read.files import Frames, log_table

        data = Frames(Frames.of(data) | {log_table(name): own for name, own in events.items()})
    if data is not None and summaries is not None:
        raise ProblemError(Problem("Both `data` and `summaries` are given.", "Pass one."))
    if not isinstance(definition, Mapping):
        from generator.pipeline.alone import analyse_file

        if summaries is not None or prior is not None:
            cause = "`summaries` and `prior` do not apply to a file."
            raise ProblemError(Problem(cause, "Give the definition as a dict of its keys."))
        return shown(analyse_file(Path(definition), frame=data))

    from generator.definition.rules import design_problems
    from generator.definition.schema import Experiment
    from generator.definition.validation import validate

    defaults: dict[str, Any] = {"title": "Experiment"} | ({} if data is None else {"data": {}})
    experiment = validate(Experiment, _with_logs({**defaults, **definition}, events or {}))
    borrowed = _convert(prior, CollectionPrior, "prior") if prior else None
    if summaries is None or experiment.status == "planned":
        from generator.pipeline.alone import analyse_experiment

        return shown(analyse_experiment(experiment, borrowed, data))

    from generator.analysis.life import analyze_test

    raise_any(design_problems(experiment))
    evidence = _convert(summaries, Evidence, "summaries")
    return shown(analyze_test(experiment, evidence, prior=borrowed).result)


def propose(
    data: object,
    *,
    events: Mapping[str, object] | None = None,
    variant: str | None = None,
    control: str | None = None,
    metrics: Sequence[str] = (),
    unit_id: str | None = None,
) -> dict[str, Any]:
    """The definition that `liftlog new` would write for a frame, to pass to `analyze` with it.

    Raises ProblemError where it is not sure. The other arguments answer in advance.
    """
    from generator.data.propose.frames import frame_definition
    from generator.data.propose.model import Given

    named = [metrics] if isinstance(metrics, str) else metrics
    given = Given(variant, None if control is None else str(control), named, unit_id)
    return frame_definition(data, events or {}, given)


def _with_logs(values: dict[str, Any], frames: Mapping[str, object]) -> dict[str, Any]:
    """Logs given as frames need no keys if their times are named as the exposures' are."""
    data = values.get("data")
    if not (frames and isinstance(data, Mapping) and data.get("date")):
        return values
    logs = {name: {"date": data["date"]} for name in frames}
    return values | {"data": {"events": logs, **data}}


def chart(
    result: Result | PlannedTest | Overview | Mapping[str, Any],
    name: str,
    *,
    metric: str | None = None,
    segment: str | None = None,
    source: str = "",
    width: int = COMPACT_WIDTH,
    colors: Mapping[str, str] | None = None,
) -> "Figure":
    """One of a result's charts, or of a collection's. `width` is in CSS pixels."""
    if isinstance(result, Result):
        request = ResultChart(result, name, metric, segment)
        return _figure(request, source, width, colors)
    if isinstance(result, PlannedTest):
        if name != "power":
            raise ProblemError(Problem(f"A plan has no '{name}' chart.", "Ask for 'power'."))
        return _figure(PlannedPowerChart(result), source, width, colors)
    overview = result if isinstance(result, Overview) else _convert(result, Overview, "result")
    return _figure(OverviewChart(overview, name), source, width, colors)


def beta_chart(
    curves: Mapping[str, Sequence[float]],
    *,
    show: str = "densities",
    title: str | None = None,
    draws: int = 100_000,
    seed: int = 0,
    source: str = "",
    width: int = COMPACT_WIDTH,
    colors: Mapping[str, str] | None = None,
) -> "Figure":
    """Beta densities by name, or the second minus the first ("difference" or "histogram")."""
    fields = {"curves": curves, "show": show, "title": title, "draws": draws, "seed": seed}
    return _figure(_convert(fields, BetaChart, "beta_chart"), source, width, colors)


def use_theme() -> None:
    """Gives your own matplotlib figures the site's look."""
    from generator.drawing import style

    style.use_theme()


def _figure(
    request: Chart,
    source: str,
    width: int,
    colors: Mapping[str, str] | None,
) -> "Figure":
    from generator.drawing.portable import as_figure

    return as_figure(request, Style(source, width, _convert(colors or {}, Palette, "colors")))


def _convert(value: object, kind: type[T], argument: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        problem = Problem(f"{error}.", "See docs/python.md for what it takes.", (argument,))
        raise ProblemError(problem) from None
