"""Totals typed into a definition, checked and turned into summaries."""

from generator.definition.design import ArmSpec, Design, Metric, TypedMean
from generator.model.summaries import Arm, Evidence, Sample
from generator.names import find, fold, nearest, suggest
from generator.problems import Key, Problem, ProblemError, Problems

_SPREAD = "{mean: 2.3, sd: 14.1}"


def typed_evidence(design: Design) -> Evidence:
    """The summaries of the totals typed under `variants`."""
    if not design.variants:
        remedy = "Type each arm's totals under `variants`, or name a file under `data`."
        raise ProblemError(Problem("The experiment has no data.", remedy, ("variants",)))
    design = design.without([name for name in design.guardrails if not _is_typed(name, design)])
    problems = Problems()
    typable = {}
    for name, metric in design.metrics.items():
        with problems.gathering():
            _check_typable(name, metric)
            typable[name] = metric
    arms = {}
    for arm, spec in design.variants.items():
        with problems.gathering():
            arms[arm] = _TypedArm(arm, spec, design).summarise(typable)
    problems.raise_any()
    return Evidence(arms)


def _is_typed(name: str, design: Design) -> bool:
    total = design.metrics[name].column or name
    return any(find(total, arm.totals) for arm in design.variants.values())


def _check_typable(name: str, metric: Metric) -> None:
    rows = "Point `data.path` at a file with a row for each unit"
    if not metric.kind.additive:
        other = ", or use `type: rate` with `of`" if metric.denominator else ""
        cause = f"Totals cannot show how uncertain the {metric.type} '{name}' is."
        raise ProblemError(Problem(cause, f"{rows}{other}.", ("metrics", name, "type")))
    for option in ("cap", "covariate"):
        if getattr(metric, option):
            cause = f"`{option}` cannot be applied to the totals of '{name}'."
            remedy = f"{rows}, or remove `{option}`."
            raise ProblemError(Problem(cause, remedy, ("metrics", name, option)))


def _total_names(name: str, metric: Metric) -> list[str]:
    return [metric.column or name, *([metric.of] if metric.of else [])]


class _TypedArm:
    def __init__(self, name: str, spec: ArmSpec, design: Design) -> None:
        self.name = name
        self.spec = spec
        self.key: Key = ("variants", name)
        wanted = {fold(n) for pair in design.metrics.items() for n in _total_names(*pair)}
        self.unused = [total for total in spec.totals if fold(total) not in wanted]

    def summarise(self, metrics: dict[str, Metric]) -> Arm:
        size = self.spec.size
        if size is None:
            raise self._missing("size", "the number of units in the arm")
        problems = Problems()
        samples = {}
        for name, metric in metrics.items():
            with problems.gathering():
                read = self._rate if metric.kind.is_rate else self._measure
                samples[name] = read(metric.column or name, metric, size)
        problems.raise_any()
        return Arm(size, samples)

    def _rate(self, name: str, metric: Metric, size: int) -> Sample:
        successes = self._whole(name)
        among = "units"
        if metric.of and fold(metric.of) != "size":
            size, among = self._whole(metric.of), metric.of
        if successes > size:
            fault = f"has {successes:,} {name} among {size:,} {among}, but a rate cannot pass 100%"
            remedy = "Check the two numbers. If a unit can have several, use `type: count`."
            raise self._refuse(name, fault, remedy)
        return Sample(size, float(successes))

    def _measure(self, name: str, metric: Metric, size: int) -> Sample:
        total = self._total(name, f"as {_SPREAD}")
        if isinstance(total, TypedMean):
            return self._spread(name, metric, total, size)
        if metric.model == "poisson":
            return Sample(size, float(self._whole(name)))
        remedy = f"Write `{name}: {_SPREAD}`, with the standard deviation between units"
        if metric.kind.counts_events:
            remedy += ", or assume that events are independent with `model: poisson`"
        raise self._refuse(name, f"gives '{name}' without its spread", f"{remedy}.")

    def _spread(self, name: str, metric: Metric, spread: TypedMean, size: int) -> Sample:
        if spread.size is not None and spread.size > size:
            cause = f"has '{name}' for {spread.size:,} units, but only {size:,} units in all"
            raise self._refuse(name, cause, "Check the two sizes.")
        size = spread.size or size
        if spread.sd is not None and spread.variance is not None:
            raise self._refuse(name, f"gives '{name}' both `sd` and `variance`", "Keep one.")
        if metric.kind.counts_events and spread.mean < 0:
            raise self._refuse(name, f"has a negative count of '{name}'", "Use `type: mean`.")
        if max(abs(spread.mean), spread.sd or 0, (spread.variance or 0) ** 0.5) > 1e30:
            raise self._refuse(name, f"has too large a value of '{name}'", "Use a larger unit.")
        variance = spread.variance if spread.sd is None else spread.sd**2
        if variance is None and size > 1 and metric.model != "poisson":
            remedy = "Add `sd`, the standard deviation between units."
            raise self._refuse(name, f"gives '{name}' without its spread", remedy)
        return Sample(size, spread.mean * size, variance if size > 1 else None)

    def _whole(self, name: str) -> int:
        total = self._total(name, "the number counted")
        if isinstance(total, TypedMean):
            remedy = "Write the number counted, or give the metric `type: mean`."
            raise self._refuse(name, f"gives '{name}' as a mean", remedy)
        if not 0 <= total <= 1e15 or not total.is_integer():
            remedy = "Write the number counted: a whole number, not a share or a percentage."
            raise self._refuse(name, f"has {total:g} {name}", remedy)
        return int(total)

    def _total(self, name: str, hint: str) -> float | TypedMean:
        spelt = find(name, self.spec.totals)
        if spelt is None:
            raise self._missing(name, hint)
        return self.spec.totals[spelt]

    def _missing(self, name: str, hint: str) -> ProblemError:
        for other in self.unused:
            if nearest(other, [name]):
                return self._refuse(other, f"has '{other}' but no '{name}'", suggest(other, [name]))
        return self._refuse(name, f"has no '{name}'", f"Add `{name}` to the arm: {hint}.")

    def _refuse(self, total: str, fault: str, remedy: str) -> ProblemError:
        key = (*self.key, find(total, self.spec.totals) or total)
        return ProblemError(Problem(f"Arm '{self.name}' {fault}.", remedy, key))
