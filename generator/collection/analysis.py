"""A collection: each member as an ordinary experiment, and then all of them as a whole."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from generator.analysis.experiment import analyze
from generator.analysis.metrics import metric_label
from generator.collection import effects
from generator.collection.faults import faults_over_time
from generator.collection.model import Overview, ResultRow, Wins
from generator.collection.text import finding
from generator.collection.traits import trait_effects
from generator.definition.design import Design
from generator.definition.schema import Experiment
from generator.model.reports import Report
from generator.model.results import CollectionPrior, Decision, Result
from generator.model.summaries import Member
from generator.names import find, suggest
from generator.problems import Problem, ProblemError, raise_any
from generator.stats.meta_analysis import benjamini_hochberg

_VERDICTS: tuple[Decision, ...] = ("ship", "promising", "inconclusive", "keep-control", "invalid")


def analyze_member(
    design: Design, member: Member, *, digest: str | None, prior: CollectionPrior | None
) -> tuple[ResultRow, Design, Report | None]:
    """The design comes back as it was applied. A test that cannot be analysed has no report."""
    design = _own_design(design, member)
    row = ResultRow(member.id, design.title, None, date=member.date)
    try:
        report = _report(design, member, digest, prior)
    except ProblemError as error:
        return replace(row, reason=error.problems[0].cause), design, None
    return _filled(row, report.result), design, report


def overview(
    design: Experiment,
    members: Sequence[Member],
    rows: Sequence[ResultRow],
    prior: CollectionPrior | None,
) -> Overview:
    """`rows` are in the order of `members`."""
    _require_analysed(design, members, rows)
    _require_known_variants(design, members)
    name, metric = next(iter(design.metrics.items()))
    rows = _with_q_values(rows)
    valid = [row for row in rows if _is_valid(row)]
    q_values = [row.q_value for row in valid if row.q_value is not None]
    surviving = sum(q_value <= design.alpha for q_value in q_values)
    decisions = Counter(row.decision for row in rows)
    traits = list(design.collection.traits) if design.collection else []
    found = Overview(
        title=design.title,
        metric=metric_label(name, metric),
        better=metric.better,
        reference="baseline" if design.baseline else "control",
        alpha=design.alpha,
        assumed_equal=design.allocation is None,
        verdicts={decision: decisions[decision] for decision in _VERDICTS},
        wins=Wins(len(valid), decisions["ship"], surviving) if valid else None,
        prior=prior,
        curse=effects.curse(valid, metric),
        effects=effects.effects(valid),
        sensitivity=effects.sensitivity(valid, metric, prior),
        faults=faults_over_time(rows),
        traits=trait_effects(design, members, traits),
        rows=tuple(rows),
    )
    return replace(found, text=finding(found))


def _own_design(design: Design, member: Member) -> Design:
    """`variants` describes the arms of the whole collection, and one test may lack some."""
    arms = member.evidence.arms
    variants = {name: each for name, each in design.variants.items() if find(name, arms)}
    title = member.title or f"Test {member.id}"
    return design.model_copy(update={"title": title, "variants": variants})


def _report(
    design: Design, member: Member, digest: str | None, prior: CollectionPrior | None
) -> Report:
    if member.fault:
        raise ProblemError(Problem(member.fault, "Check the data and its filters.", ("data",)))
    return analyze(design, member.evidence, digest=digest, prior=prior)


def _filled(row: ResultRow, result: Result) -> ResultRow:
    metric, settings = result.metrics[result.primary], result.settings
    row = replace(
        row,
        decision=result.verdict.decision,
        arms=len(result.arms),
        size=sum(arm.size for arm in result.arms.values()),
        sample_ratio_p=result.checks.sample_ratio.p_value,
        sample_ratio_passed=result.checks.sample_ratio.passed,
    )
    if metric.leader is None:
        return row
    leading = metric.comparisons[metric.leader]
    p_value = leading.p_adjusted
    if p_value is not None and settings.correction == "none":
        p_value = min(1.0, p_value * settings.comparisons)
    return replace(
        row,
        leader=metric.leader if _is_valid(row) else None,
        lift=leading.lift,
        lift_interval=leading.lift_interval,
        shrunk_lift=leading.shrunk_lift,
        p_value=p_value,
        detectable_lift=metric.power.detectable_lift if metric.power else None,
    )


def _is_valid(row: ResultRow) -> bool:
    return row.decision not in (None, "invalid")


def _with_q_values(rows: Sequence[ResultRow]) -> list[ResultRow]:
    """Every valid test is a try. One with no winner claims nothing, so it enters as p = 1."""
    valid = [row for row in rows if _is_valid(row)]
    p_values = [
        row.p_value if row.decision == "ship" and row.p_value is not None else 1.0 for row in valid
    ]
    q_values = dict(zip((row.id for row in valid), benjamini_hochberg(p_values), strict=True))
    return [
        replace(row, q_value=q_values[row.id]) if row.decision == "ship" else row for row in rows
    ]


def _require_analysed(design: Design, members: Sequence[Member], rows: Sequence[ResultRow]) -> None:
    if any(row.decision for row in rows):
        return
    if not rows:
        remedy = "Check `collection.id`, the data and its filters."
        raise ProblemError(Problem("The collection has no tests.", remedy, ("collection", "id")))
    reasons = [row.reason for row in rows]
    member = members[reasons.index(Counter(reasons).most_common(1)[0][0])]
    try:  # again, since a row keeps neither the remedy nor the key
        _report(_own_design(design, member), member, None, None)
    except ProblemError as error:
        first = error.problems[0]
        cause = f"No test could be analysed. In test '{member.id}': "
        raise ProblemError(Problem(cause + first.cause, first.remedy, first.key)) from None


def _require_known_variants(design: Design, members: Sequence[Member]) -> None:
    arms = dict.fromkeys(arm for member in members for arm in member.evidence.arms)
    raise_any(
        Problem(f"No test has an arm '{name}'.", suggest(name, arms), ("variants", name))
        for name in design.variants
        if not find(name, arms)
    )
