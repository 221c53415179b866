"""A first definition for some data files: one key after another, each weighed or asked."""

from collections.abc import Sequence
from pathlib import Path

from generator.data.propose import ads, arms, metrics, totals, units, words
from generator.data.propose.arm_keys import choose_control, choose_label, choose_test_and_arm
from generator.data.propose.choices import Ask, KeyAnswer
from generator.data.propose.covariates import covariates_for
from generator.data.propose.draft import Draft
from generator.data.propose.dry_run import settle, settle_later_days
from generator.data.propose.log_metrics import log_outcomes
from generator.data.propose.logs import Exposures
from generator.data.propose.metrics import OutcomeColumn
from generator.data.propose.model import Given, Proposal
from generator.data.propose.profiles import Profile
from generator.data.propose.selection import select_metrics
from generator.data.propose.tables import read_table
from generator.data.propose.unit_keys import choose_cluster, choose_size, choose_unit
from generator.data.propose.units import NONE
from generator.model.limits import MAX_SEGMENT_COLUMNS

_MOST_SEGMENT_VALUES = 20


def propose(files: Sequence[Path], folder: Path, given: Given, ask: Ask | None) -> Proposal:
    """The definition that would lie in `folder`. With nobody to ask, doubts stay open."""
    table = read_table(files, folder, given, ask)
    proposal = _drafted(Draft(table, given, ask))
    settle(proposal, folder, given.frames, ask)
    if given.planned and ask:
        settle_later_days(proposal, table.columns, ask)
    return proposal


def _drafted(draft: Draft) -> Proposal:
    test, arm = choose_test_and_arm(draft)
    choose_control(draft, arm, test)
    if arm and draft.table.exposures:
        return _with_logs(draft, arm, draft.table.exposures)
    counted = totals.count_table_columns(draft.table.columns, arm) if arm else None
    unit = None if counted else choose_unit(draft, arm, test)
    size = choose_size(draft, arm, counted) if not unit or unit.is_unique else None
    if size:
        unit = None
        draft.proposal.answers.pop(("data", "unit_id"), None)
    if unit and unit.is_unique and not draft.given.unit_id:
        draft.proposal.likely["unit_id"] = NONE
    if arm:
        choose_cluster(draft, arm, unit, size)
    if date := units.date_column(draft.free, grows=bool(draft.given.planned)):
        key = ("data", "date") if arm else ("collection", "date")
        draft.take(key, KeyAnswer(date.name, "adds the result over time"))
    if arm and size and date and totals.seem_running(size, arm):
        draft.proposal.likely["cumulative"] = "true"
    if test and not arm:
        choose_label(draft, test)
    if counted:
        outcomes = totals.count_table_outcomes(counted[0], draft.free)
    elif size:
        outcomes = totals.total_outcomes(draft.free, size, dated=bool(date and arm))
    else:
        assert arm
        outcomes = metrics.unit_outcomes(draft.free, arm, unit)
    spent = ads.amount_spent(draft.free, size) if arm and size else None
    if spent:
        ads.weigh_results(outcomes, draft.free)
    outcomes = _choose_metrics(draft, metrics.in_order(outcomes), unit, size, dated=bool(date))
    if spent and size:
        _as_ads(draft, size, spent, outcomes, dated=bool(date))
    if arm and not size:
        _add_covariates(draft, outcomes, arm, unit)
    if arm:
        _offer_segments(draft, outcomes, unit)
    return draft.proposal


def _with_logs(draft: Draft, arm: Profile, exposures: Exposures) -> Proposal:
    unit = draft.take(("data", "unit_id"), KeyAnswer(exposures.unit, "the events have it too"))
    draft.take(("data", "date"), KeyAnswer(exposures.date, "events count from a unit's first"))
    choose_cluster(draft, arm, unit, None)
    found = [*log_outcomes(exposures.logs), *metrics.unit_outcomes(draft.free, arm, unit)]
    outcomes = _choose_metrics(draft, metrics.in_order(found), unit, None, dated=True)
    _offer_segments(draft, outcomes, unit)
    return draft.proposal


def _as_ads(
    draft: Draft, size: Profile, spent: Profile, outcomes: list[OutcomeColumn], *, dated: bool
) -> None:
    why = "an ad platform chooses how often each arm is shown, even in its own split tests"
    draft.proposal.answers["allocation",] = KeyAnswer("uncontrolled", why)
    if size.words != "reach":
        draft.proposal.answers["units",] = KeyAnswer("impressions")
    counted = not outcomes[0].column.is_named(words.MONEY, words.SHARE)
    if dated and counted and not (draft.given.metrics or draft.given.planned):
        draft.proposal.metrics.insert(1, ads.cost_per_result(spent, outcomes[0]))


def _choose_metrics(
    draft: Draft,
    found: list[OutcomeColumn],
    unit: Profile | None,
    size: Profile | None,
    *,
    dated: bool,
) -> list[OutcomeColumn]:
    """Chooses the metrics, and gives those in use with the deciding one first."""

    def read(column: Profile) -> OutcomeColumn | None:
        if size:
            return totals.total_outcome(column, draft.free, size, dated=dated)
        return metrics.unit_outcome(column, draft.free, unit)

    # Anything that can be read as a metric may be asked for, however unlikely it looks.
    records = metrics.survey_records(draft.table.columns) if draft.given.metrics else []
    readable = [*filter(None, map(read, [*draft.free, *records])), *found]
    by_name = {o.column.name: o for o in readable} | {o.metric.name: o for o in readable}
    return select_metrics(draft.proposal, found, by_name, draft.given, draft.ask)


def _add_covariates(
    draft: Draft, outcomes: list[OutcomeColumn], arm: Profile, unit: Profile | None
) -> None:
    measured = [outcome.column for outcome in outcomes]
    others = [column for column in draft.free if column not in measured]
    for outcome in outcomes:
        first = outcome is outcomes[0]
        if names := covariates_for(outcome.column, others, arm, unit, all_earlier=first):
            outcome.metric.keys["covariate"] = names if len(names) > 1 else names[0]


def _offer_segments(draft: Draft, outcomes: list[OutcomeColumn], unit: Profile | None) -> None:
    draft.proposal.segments = [
        column.name
        for column in draft.free
        if column.is_text and 1 < len(column.counts) <= _MOST_SEGMENT_VALUES
        if column not in (outcome.column for outcome in outcomes)
        if arms.is_trait(column) and (not unit or column.share_fixed_by(unit) == 1)
    ][:MAX_SEGMENT_COLUMNS]
