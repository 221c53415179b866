"""Keys that are each valid but make no sense together. A key is never ignored in silence."""

from collections.abc import Iterable, Iterator

from generator.definition.design import Design, Metric
from generator.definition.schema import Experiment
from generator.model.metric_types import METRIC_TYPES
from generator.names import fold, listed
from generator.problems import Key, Problem


def design_problems(design: Design) -> Iterator[Problem]:
    if design.control and design.baseline:
        remedy = "Keep `control` if the test had one; `baseline` is for tests that had none."
        yield Problem("Both `control` and `baseline` are set.", remedy, ("baseline",))
    yield from _twins(design.variants, ("variants",))
    yield from _twins(design.metrics, ("metrics",))
    if isinstance(design.allocation, dict):
        yield from _twins(design.allocation, ("allocation",))
    for name, metric in design.metrics.items():
        yield from _metric_problems(name, metric)


def experiment_problems(experiment: Experiment) -> Iterator[Problem]:
    yield from design_problems(experiment)
    if experiment.collection and experiment.prior_from:
        cause = "A collection fits its own prior, and cannot borrow one."
        yield Problem(cause, "Remove `prior_from`.", ("prior_from",))
    yield from _life_problems(experiment)
    if experiment.data or experiment.status == "planned":
        return
    if not experiment.variants:
        remedy = "Type the totals under `variants`, or name a file in `data.path`."
        yield Problem("This experiment has no numbers.", remedy)
    for key in ("segments", "collection"):
        if getattr(experiment, key):
            remedy = f"Name a file in `data.path`, or remove `{key}`."
            yield Problem(f"`{key}` needs columns, and typed totals have none.", remedy, (key,))


def _life_problems(experiment: Experiment) -> Iterator[Problem]:
    planned = experiment.status == "planned"
    of_one_test = {"status": planned, "plan": experiment.plan, "decided": experiment.decided}
    for key, given in of_one_test.items():
        if given and experiment.collection:
            shown = "status: planned" if key == "status" else key
            cause = f"`{shown}` describes one test, and this is a collection."
            yield Problem(cause, "Remove it, or give that test a definition of its own.", (key,))
    if planned and experiment.decided:
        cause = "This test is decided, but its status says that it has not started."
        yield Problem(cause, "Remove `status: planned`, or remove `decided`.", ("decided",))


def _twins(names: Iterable[str], key: Key) -> Iterator[Problem]:
    seen: dict[str, str] = {}
    for name in names:
        if (twin := seen.setdefault(fold(name), name)) != name:
            cause = f"'{twin}' and '{name}' differ only in letter case or spacing."
            yield Problem(cause, "Rename one, or join them if they are the same.", (*key, name))


def _metric_problems(name: str, metric: Metric) -> Iterator[Problem]:
    for key, value in metric:
        types = [
            each for each, kind in METRIC_TYPES.items() if key in (*kind.optional, *kind.required)
        ]
        if value and types and metric.type not in types:
            cause = f"`{key}` does not apply to '{name}', which is a {metric.type}."
            yield Problem(cause, f"Remove it; it is for {listed(types)}.", ("metrics", name, key))
    for key, example in metric.kind.required.items():
        if not getattr(metric, key):
            cause = f"The {metric.type} '{name}' needs `{key}`."
            yield Problem(cause, f"Add `{key}:` with {example}.", ("metrics", name))
