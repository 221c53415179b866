"""The charts of a collection's overview."""

import datetime
import itertools
from collections.abc import Callable, Iterator

from generator.drawing.axes import Tick, date_ticks, extent, round_ticks
from generator.drawing.bars import bar_plot
from generator.drawing.canvas import Canvas, Ink, Layer
from generator.drawing.forest import interval_plot
from generator.drawing.plot import Plot
from generator.drawing.requests import Chart
from generator.drawing.rows import PlotRow, ReferenceLine, Spacing, frame_rows
from generator.model.collection import Histogram, Overview
from generator.names import suggest
from generator.problems import Problem, ProblemError
from generator.text import numbers
from generator.text.collection.faults import failure_shares, stretch_span
from generator.text.collection.findings import share, verdict_name
from generator.text.numbers import Format, count, counted, lift

_HEADROOM = 1.15  # above the tallest column, for labels
_BACKGROUND = 0.38  # the strength of marks that give context


class OverviewChart(Chart, frozen=True):
    overview: Overview
    name: str

    def lay_out(self, canvas: Canvas) -> None:
        if self.name not in (names := overview_charts(self.overview)):
            cause = f"This collection has no '{self.name}' chart."
            raise ProblemError(Problem(cause, suggest(self.name, names)))
        _CHARTS[self.name][0](canvas, self.overview)


def overview_charts(overview: Overview) -> tuple[str, ...]:
    """Names the charts that an overview can give, in reading order."""
    pooled = any(trait.lift is not None for trait in overview.traits.values())
    return tuple(
        name for name in _CHARTS if getattr(overview, name) and (pooled or name != "traits")
    )


def needed_for(name: str, overview: Overview) -> Overview:
    """Cuts an overview down to what one chart draws."""
    _, fields = _CHARTS[name]
    return Overview(**{field: getattr(overview, field) for field in (name, *fields)})


def _verdicts(canvas: Canvas, overview: Overview) -> None:
    most = max(overview.verdicts.values())
    names = [f"“{verdict_name(d, overview)}”" for d, n in overview.verdicts.items() if n == most]
    canvas.heading(
        f"The commonest {'verdict was' if len(names) == 1 else 'verdicts were'} "
        + numbers.joined(names),
        f"{counted(sum(overview.verdicts.values()), 'test')}, by verdict",
        "; ".join(
            f"{verdict_name(each, overview)}: {count(n)}" for each, n in overview.verdicts.items()
        ),
    )
    rows = [
        PlotRow(
            verdict_name(decision, overview),
            canvas.palette.verdicts[decision],
            tests,
            text=count(tests),
            bold=tests == max(overview.verdicts.values()),
        )
        for decision, tests in overview.verdicts.items()
    ]
    bar_plot(canvas, rows, numbers.number)


def _effects(canvas: Canvas, overview: Overview) -> None:
    assert overview.effects
    observed, shrunk = overview.effects.observed, overview.effects.shrunk
    canvas.heading(
        f"The median leader showed a lift of {lift(observed.median)}"
        + (f"; expect {lift(shrunk.median)}" if shrunk else ""),
        f"Number of sound tests, by the leading variant’s lift in {overview.metric} over the "
        f"{overview.reference}{_left_out(observed)}",
        f"Eight in ten observed lifts lie from {' to '.join(map(lift, overview.effects.middle))}",
    )
    palette = canvas.palette
    plot = _histogram_plot(canvas, lift, observed, *([shrunk] if shrunk else []))
    plot.columns(observed.edges, observed.counts, _background(canvas))
    plot.upright(0, palette.text)
    if not shrunk:
        return
    steps = itertools.pairwise(shrunk.edges)
    outline = [
        (plot.x(edge), plot.y(tests))
        for edges, tests in zip(steps, shrunk.counts, strict=True)
        for edge in edges
    ]
    ink = Ink(Layer.LINE, palette.difference, 2)
    plot.draw(outline, ink)
    # Shrinkage piles lifts up in the middle, so the tails belong to the observed ones.
    tops = [(plot.x(x), plot.y(y)) for x, y in zip(observed.edges, observed.counts, strict=False)]
    peak = min(outline, key=lambda point: point[1])[0]
    tails = sorted(tops, key=lambda point: abs(point[0] - (peak + plot.x.end) / 2))
    if not (
        plot.label(
            "Expected after launch", "", sorted(outline, key=lambda p: p[1]), palette.difference
        )
        and plot.label("Observed", "", tails, palette.muted)
    ):
        canvas.key([("Observed", _swatch(_background(canvas))), ("Expected after launch", ink)])


def _curse(canvas: Canvas, overview: Overview) -> None:
    decision, first = next(iter(overview.curse.items()))
    subject = {"ship": "Winners", "promising": "Promising variants"}.get(
        decision, "Leading variants"
    )
    canvas.heading(
        f"{subject} showed {lift(first.observed)}; expect {lift(first.shrunk)} after launch",
        f"Average lift in {overview.metric} of leading variants that were ahead of the "
        f"{overview.reference}, by verdict",
        "; ".join(
            f"{verdict_name(each, overview)}: {lift(group.observed)} observed, "
            f"{lift(group.shrunk)} expected"
            for each, group in overview.curse.items()
        ),
    )
    palette, groups = canvas.palette, overview.curse.values()
    rows = [
        PlotRow(
            verdict_name(decision, overview),
            palette.difference,
            text=f"{lift(group.observed)} → {lift(group.shrunk)}",
            note=counted(group.tests, "test"),
            bold=decision == "ship",
        )
        for decision, group in overview.curse.items()
    ]
    span = extent([0, *(end for group in groups for end in (group.observed, group.shrunk))])
    heading = "○ Observed → ● Expected"
    scale, centres = frame_rows(canvas, rows, span, lift, Spacing(), [ReferenceLine(0)], heading)
    for group, y in zip(groups, centres, strict=True):
        observed, shrunk = scale(group.observed), scale(group.shrunk)
        canvas.line(((observed, y), (shrunk, y)), canvas.tint(palette.difference, _BACKGROUND), 3)
        canvas.dot(observed, y, palette.muted, hollow=True)
        canvas.dot(shrunk, y, palette.difference)


def _sensitivity(canvas: Canvas, overview: Overview) -> None:
    assert overview.sensitivity
    found = overview.sensitivity
    detectable, change = found.detectable, f"a change of {lift.unsigned(found.wanted)}"
    canvas.heading(
        f"{share(found.too_small, detectable.total)} of tests were too small to detect {change}"
        if found.too_small
        else f"Every test was large enough to detect {change}",
        f"Number of sound tests, by the smallest change in {overview.metric} that each had an 80% "
        f"chance of detecting{_left_out(detectable)}",
        f"The median test could detect {lift.unsigned(detectable.median)}",
    )
    palette = canvas.palette
    edges, counts = found.detectable.edges, found.detectable.counts
    plot = _histogram_plot(canvas, numbers.rate, found.detectable)
    # Those large enough come first, and may end part of the way up a column.
    enough = found.detectable.total - found.too_small
    before = itertools.accumulate(counts, initial=0)
    plot.columns(edges, counts, palette.caution)
    heights = [min(tests, enough - done) for tests, done in zip(counts, before, strict=False)]
    plot.columns(edges, heights, _background(canvas))
    plot.upright(found.wanted, palette.text, dashed=True)
    top = [(plot.x(found.wanted), plot.y.end + 4)]
    if not plot.label(lift.unsigned(found.wanted), "", top, palette.text):
        canvas.note(f"The dashed line is at {lift.unsigned(found.wanted)}.")
    canvas.key(
        [("Large enough", _swatch(_background(canvas))), ("Too small", _swatch(palette.caution))]
    )


def _faults(canvas: Canvas, overview: Overview) -> None:
    assert overview.faults
    faults = overview.faults
    failed, checked = sum(faults.failed), sum(faults.checked)
    canvas.heading(
        f"{failure_shares(faults)[0]} of tests {stretch_span(faults)} had a faulty split"
        if faults.stretch
        else f"{share(failed, checked)} of tests had a faulty split",
        f"Number of tests each {faults.period}, by the result of the sample-ratio check",
        f"In all, {count(failed)} of {count(checked)} failed",
    )
    palette = canvas.palette
    edges = [datetime.date.fromisoformat(start).toordinal() for start in faults.starts]
    edges.append(2 * edges[-1] - edges[-2])
    heights = (0, max(faults.checked) * _HEADROOM)
    plot = Plot(canvas, (edges[0], edges[-1]), heights, date_ticks, _whole_ticks)
    plot.columns(edges, faults.checked, _background(canvas))
    plot.columns(edges, faults.failed, palette.worse)
    canvas.key([("Failed", _swatch(palette.worse)), ("Passed", _swatch(_background(canvas)))])


def _traits(canvas: Canvas, overview: Overview) -> None:
    pooled = {name: trait for name, trait in overview.traits.items() if trait.lift is not None}
    clear = {name: trait.lift for name, trait in pooled.items() if trait.lift and trait.is_clear}
    title = "No trait makes a clear difference"
    if clear:
        name = max(clear, key=lambda name: abs(clear[name]))
        size = lift.fitted(*(each.interval for each in pooled.values())).unsigned(clear[name])
        way = "higher" if clear[name] > 0 else "lower"
        title = f"Arms with the trait “{name}” came out {size} {way}"
    canvas.heading(
        title,
        f"Lift in {overview.metric} of arms with a trait over arms without it in the same test, "
        f"with {numbers.percent(1 - overview.alpha)} intervals",
        "; ".join(
            f"{name}: {lift(trait.lift, trait.interval)} ({lift.interval(trait.interval)})"
            for name, trait in pooled.items()
        ),
    )
    palette, toward_better = canvas.palette, 1 if overview.better == "higher" else -1
    number = lift.fitted(*(trait.interval for trait in overview.traits.values()))
    rows = []
    for name, trait in overview.traits.items():
        if trait.lift is not None:
            colour = palette.better if trait.lift * toward_better > 0 else palette.worse
            row = PlotRow(
                name,
                colour if trait.is_clear else palette.muted,
                trait.lift,
                trait.interval,
                text=number(trait.lift),
                note=counted(trait.tests, "test"),
                hollow=not trait.is_clear,
            )
            rows.append(row)
    rows.sort(key=lambda row: -(row.value or 0) * toward_better)
    interval_plot(canvas, rows, lift, ReferenceLine(0, "No difference"))
    if any(row.hollow for row in rows):
        canvas.note("A hollow dot marks a difference that could be chance.")


def _histogram_plot(canvas: Canvas, number: Format, *histograms: Histogram) -> Plot:
    edges = histograms[0].edges
    heights = (0, max(max(each.counts) for each in histograms) * _HEADROOM)
    return Plot(canvas, (edges[0], edges[-1]), heights, round_ticks(number), _whole_ticks)


def _whole_ticks(low: float, high: float) -> Iterator[list[Tick]]:
    for ticks in round_ticks(numbers.number)(low, high):
        yield [(value, count(value)) for value, _ in ticks if value.is_integer()]


def _background(canvas: Canvas) -> str:
    return canvas.tint(canvas.palette.muted, _BACKGROUND)


def _swatch(colour: str) -> Ink:
    return Ink(Layer.LINE, colour, 10)


def _left_out(histogram: Histogram) -> str:
    tests = histogram.total - sum(histogram.counts)
    return f" ({count(tests)} off the scale)" if tests else ""


# Each chart's drawing, and the fields that it needs besides the one that it is named after.
_CHARTS: dict[str, tuple[Callable[[Canvas, Overview], None], tuple[str, ...]]] = {
    "verdicts": (_verdicts, ("wins", "reference")),
    "effects": (_effects, ("metric", "reference")),
    "curse": (_curse, ("metric", "reference")),
    "sensitivity": (_sensitivity, ("metric",)),
    "traits": (_traits, ("metric", "better", "alpha")),
    "faults": (_faults, ()),
}
