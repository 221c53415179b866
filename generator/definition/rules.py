"""Keys that are each valid but make no sense together. A key is never ignored in silence."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import pairwise

from generator.definition.design import Design, Metric
from generator.definition.schema import Experiment
from generator.model.metric_types import METRIC_TYPES
from generator.names import find, fold, listed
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
        yield from _window_problems(name, metric)
    yield from _allocation_problems(design)
    yield from _margin_problems(design)


def _margin_problems(design: Design) -> Iterator[Problem]:
    (name, primary), *others = design.metrics.items()
    for other in (other for other, metric in others if metric.margin):
        cause = f"`margin` is for the first metric, which decides, and '{other}' is not first."
        remedy = "List it first, or give it a `guardrail` instead."
        yield Problem(cause, remedy, ("metrics", other, "margin"))
    clashes = {
        "`min_effect` asks for a gain": primary.min_effect,
        f"`rule: {design.decision.rule}` asks for a gain": design.decision.rule != "significance",
        "`baseline: lowest` leaves no arm that could be worse": design.baseline == "lowest",
    }
    for clash in (clash for clash, found in clashes.items() if found and primary.margin):
        cause = f"`margin` asks whether an arm is no worse than the control, but {clash}."
        yield Problem(cause, "Keep one.", ("metrics", name, "margin"))


def _allocation_problems(design: Design) -> Iterator[Problem]:
    if any(sum(weight > 0 for weight in each.values()) < 1 for each in design.typed_allocations):
        key = ("phases",) if design.phases else ("allocation",)
        yield Problem("Every weight of an `allocation` is 0.", "Give the planned split.", key)
    if design.phases and isinstance(design.allocation, str):
        cause = f"`phases` plan the split, and so does `allocation: {design.allocation}`."
        yield Problem(cause, "Keep one.", ("phases",))
    for number, (earlier, later) in enumerate(pairwise(design.phases), 1):
        one, other = earlier.period, later.period
        if type(one) is not type(other) or not one < other:  # type: ignore[operator]
            cause = f"The phase from {later.start} does not follow the one from {earlier.start}."
            yield Problem(cause, "List the phases in order of date.", ("phases", number, "from"))


def experiment_problems(experiment: Experiment) -> Iterator[Problem]:
    yield from _label_problems(experiment)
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
    for name, metric in experiment.without(experiment.guardrails).metrics.items():
        if metric.log:
            cause = f"'{name}' reads a log of events, and typed totals have none."
            remedy = "Name the log in `data.events`, or remove `from`."
            yield Problem(cause, remedy, ("metrics", name, "from"))
    for key in ("segments", "collection", "phases", "strata"):
        if getattr(experiment, key):
            remedy = f"Name a file in `data.path`, or remove `{key}`."
            yield Problem(f"`{key}` needs columns, and typed totals have none.", remedy, (key,))


def _window_problems(name: str, metric: Metric) -> Iterator[Problem]:
    for key in ("within", "after", "lookback"):
        if getattr(metric, key) is not None and not metric.log:
            cause = f"`{key}` chooses among events, and '{name}' reads no log of them."
            remedy = "Name one of `data.events` in `from`."
            yield Problem(cause, remedy, ("metrics", name, key))
    if metric.within is not None and metric.within <= (metric.after or timedelta()):
        remedy = "Both count from exposure: week two is `after: 7 days` and `within: 14 days`."
        yield Problem(f"The window of '{name}' is empty.", remedy, ("metrics", name, "within"))
    if metric.lookback == timedelta():
        remedy = "Give a length, like 28 days, or remove it."
        yield Problem(f"The lookback of '{name}' is empty.", remedy, ("metrics", name, "lookback"))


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
    own = (metric.numerator, metric.denominator) if metric.denominator else (metric.column or name,)
    if not metric.log and any(find(column or "", metric.covariate) for column in own):
        cause = f"'{name}' is its own covariate, which would adjust every effect away."
        remedy = "Name a column that was measured before the test began."
        yield Problem(cause, remedy, ("metrics", name, "covariate"))
    for key, example in metric.kind.required.items():
        if not getattr(metric, key):
            cause = f"The {metric.type} '{name}' needs `{key}`."
            yield Problem(cause, f"Add `{key}:` with {example}.", ("metrics", name))


def _label_problems(experiment: Experiment) -> Iterator[Problem]:
    columns = (*experiment.segments, *experiment.strata)
    for column in (each for each in experiment.segment_labels if find(each, columns) is None):
        cause = f"'{column}' has a label, but is not among the `segments` or `strata`."
        yield Problem(cause, "List it there, or remove its label.", ("segment_labels", column))
