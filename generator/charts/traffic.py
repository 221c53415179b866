"""Each arm's share of the traffic, against the plan."""

from generator.charts.common import ChartType, arm_colour, recited_arms
from generator.drawing.bars import bar_plot
from generator.drawing.canvas import Canvas
from generator.drawing.rows import PlotRow
from generator.model.limits import CHECK_ALPHA
from generator.text import numbers
from generator.text.view import ResultView

_UNUSUAL_SPLIT = 0.01  # a p-value


def draw(canvas: Canvas, view: ResultView) -> None:
    check, rows = view.result.checks.sample_ratio, traffic_rows(canvas, view)
    clusters = view.settings.stratification and view.settings.stratification.clusters
    whole = f"{numbers.count(clusters or view.size)} {'clusters' if clusters else view.units}"
    subtitle = f"Each arm’s share of the {whole}"
    each = recited_arms(view, {arm: row.text for arm, row in rows.items()})
    test = f"Sample-ratio check: {numbers.p_equals(check.p_value, CHECK_ALPHA)}"
    details = f"{subtitle}: {each}" + f". {test}" * (check.p_value is not None)
    canvas.heading(_title(view, rows), subtitle, details)
    bar_plot(canvas, list(rows.values()), numbers.rate)
    if check.passed is not None:
        canvas.note(f"Ticks mark {'an even split' if check.assumed_equal else 'the plan'}. {test}")


def traffic_rows(canvas: Canvas, view: ResultView) -> dict[str, PlotRow]:
    """A bar for each arm. In a failed split, the one furthest from the plan is bold."""
    check, share = view.result.checks.sample_ratio, _share_format(view)
    misses = _misses(view)
    furthest = max(reversed(misses), key=lambda arm: round(misses[arm], 12), default=None)
    amiss = furthest if check.passed is False else None  # of two, the variant, as in the check
    picked = () if view.invalid else (view.result.control, view.leader)
    return {
        arm: PlotRow(
            view.label(arm),
            canvas.tint(arm_colour(canvas, view, arm), 1 if arm in picked else 0.6),
            _share(view, arm),
            text=share(_share(view, arm)),
            bold=arm == amiss,
            mark=None if check.passed is None else check.planned.get(arm),
        )
        for arm in view.result.arms
    }


def _title(view: ResultView, rows: dict[str, PlotRow]) -> str:
    check = view.result.checks.sample_ratio
    plan = "evenly" if check.assumed_equal else "as planned"
    if check.passed is None:
        if view.settings.uncontrolled:
            return "The platform chose the split, so it cannot be checked"
        return "The split was not checked against a plan"
    if check.passed and (check.p_value or 1) < _UNUSUAL_SPLIT:
        return "The split was further off than usual, but passed the check"
    if check.passed:
        return f"Traffic was split {plan}, within chance"
    arm = next(arm for arm, row in rows.items() if row.bold)
    got = f"got {rows[arm].text} instead of {_share_format(view)(check.planned[arm])}"
    return f"Traffic was not split {plan}: {view.short_name(arm)} {got}"


def _share(view: ResultView, arm: str) -> float:
    return view.result.checks.sample_ratio.observed.get(arm, 0.0)


def _misses(view: ResultView) -> dict[str, float]:
    planned = view.result.checks.sample_ratio.planned
    return {arm: abs(_share(view, arm) - share) for arm, share in planned.items()}


def _share_format(view: ResultView) -> numbers.Format:
    """With enough decimals to show a failed split's largest miss."""
    miss = max(_misses(view).values(), default=0)
    slight = view.result.checks.sample_ratio.passed is False and miss < 0.002
    return numbers.rate.fitted((0, miss * 20 if slight else 0.1))


CHART = ChartType(draw, lambda _: True, shown_if_invalid=True)
