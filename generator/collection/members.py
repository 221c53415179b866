"""The tests that one `collection:` definition finds in its data, each analysed as any other."""

from collections import Counter
from collections.abc import Sequence

from generator.analysis.experiment import analyze
from generator.analysis.metrics import metric_label
from generator.collection.analysis import read_together
from generator.collection.rows import result_row
from generator.collection.traits import trait_effects
from generator.definition.design import Design
from generator.definition.schema import Experiment
from generator.model.collection import Overview, ResultRow
from generator.model.reports import Report
from generator.model.results import CollectionPrior
from generator.model.summaries import Member
from generator.names import find, suggest
from generator.problems import Problem, ProblemError, raise_any


def analyze_member(
    design: Design, member: Member, *, digest: str | None, prior: CollectionPrior | None
) -> tuple[ResultRow, Report | None]:
    """A test that cannot be analysed has a reason in its row, and no report."""
    try:
        report = _report(design, member, digest, prior)
    except ProblemError as error:
        cause, remedy = error.problems[0].cause, error.problems[0].remedy
        return ResultRow(member.id, _title(member), None, cause, remedy, member.date), None
    return result_row(member.id, member.date, report.result), report


def overview(
    design: Experiment,
    members: Sequence[Member],
    rows: Sequence[ResultRow],
    prior: CollectionPrior | None,
) -> Overview:
    """What the members say together. `rows` are in the order of `members`."""
    _require_analysed(design, members, rows)
    _require_known_variants(design, members)
    name, metric = design.primary, design.primary_metric
    traits = list(design.collection.traits) if design.collection else []
    known = Overview(
        title=design.title,
        metric=metric_label(name, metric),
        better=metric.better,
        reference="baseline" if design.baseline else "control",
        alpha=design.alpha,
        assumed_equal=design.allocation is None,
        prior=prior,
        traits=trait_effects(design, members, traits),
    )
    return read_together(rows, known, metric.min_effect)


def _title(member: Member) -> str:
    return member.title or f"Test {member.id}"


def _report(
    design: Design, member: Member, digest: str | None, prior: CollectionPrior | None
) -> Report:
    if member.fault:
        remedy = member.remedy or "Check the data and its filters."
        raise ProblemError(Problem(member.fault, remedy, ("data",)))
    design = design.for_test(_title(member), member.evidence.arms)
    return analyze(design, member.evidence, digest=digest, prior=prior)


def _require_analysed(design: Design, members: Sequence[Member], rows: Sequence[ResultRow]) -> None:
    if any(row.decision for row in rows):
        return
    if not rows:
        remedy = "Check `collection.id`, the data and its filters."
        raise ProblemError(Problem("The collection has no tests.", remedy, ("collection", "id")))
    reasons = [row.reason for row in rows]
    member = members[reasons.index(Counter(reasons).most_common(1)[0][0])]
    try:  # again, since a row does not keep the key
        _report(design, member, None, None)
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
