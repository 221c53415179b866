"""The charts of a collection's overview."""

import datetime
import itertools
from collections.abc import Callable, Iterator

from generator.collection.chart_text import chart_heading, overview_charts, verdict_name
from generator.collection.model import Histogram, Overview
from generator.drawing.axes import Tick, date_ticks, extent, round_ticks
from generator.drawing.canvas import Canvas, Ink, Layer
from generator.drawing.plot import Plot
from generator.drawing.requests import Chart
from generator.drawing.rows import (
    PlotRow,
    ReferenceLine,
    Spacing,
    bar_plot,
    frame_rows,
    interval_plot,
)
from generator.names import suggest
from generator.problems import Problem, ProblemError
from generator.text import numbers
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
        canvas.heading(*chart_heading(self.name, self.overview))
        _CHARTS[self.name](canvas, self.overview)


def _verdicts(canvas: Canvas, overview: Overview) -> None:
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
    ink = Ink(Layer.LINE, palette.treatment, 2)
    plot.draw(outline, ink)
    # Shrinkage piles lifts up in the middle, so the tails belong to the observed ones.
    tops = [(plot.x(x), plot.y(y)) for x, y in zip(observed.edges, observed.counts, strict=False)]
    peak = min(outline, key=lambda point: point[1])[0]
    tails = sorted(tops, key=lambda point: abs(point[0] - (peak + plot.x.end) / 2))
    if not (
        plot.label(
            "Expected after launch", "", sorted(outline, key=lambda p: p[1]), palette.treatment
        )
        and plot.label("Observed", "", tails, palette.muted)
    ):
        canvas.key([("Observed", _swatch(_background(canvas))), ("Expected after launch", ink)])


def _curse(canvas: Canvas, overview: Overview) -> None:
    palette, groups = canvas.palette, overview.curse.values()
    rows = [
        PlotRow(
            verdict_name(decision, overview),
            palette.treatment,
            text=f"{lift(group.observed)} → {lift(group.shrunk)}",
            note=counted(group.tests, "test"),
            bold=decision == "ship",
        )
        for decision, group in overview.curse.items()
    ]
    span = extent([0, *(end for group in groups for end in (group.observed, group.shrunk))])
    heading = "○ Observed → ● Expected"
    scale, centres = frame_rows(canvas, rows, span, lift, Spacing(), ReferenceLine(0), heading)
    for group, y in zip(groups, centres, strict=True):
        observed, shrunk = scale(group.observed), scale(group.shrunk)
        canvas.line(((observed, y), (shrunk, y)), canvas.tint(palette.treatment, _BACKGROUND), 3)
        canvas.dot(observed, y, palette.muted, hollow=True)
        canvas.dot(shrunk, y, palette.treatment)


def _sensitivity(canvas: Canvas, overview: Overview) -> None:
    assert overview.sensitivity
    found, palette = overview.sensitivity, canvas.palette
    edges, counts = found.detectable.edges, found.detectable.counts
    plot = _histogram_plot(canvas, numbers.rate, found.detectable)
    # Those large enough come first, and may end part of the way up a column.
    enough = found.detectable.total - found.too_small
    before = itertools.accumulate(counts, initial=0)
    plot.columns(edges, counts, palette.treatment)
    heights = [min(tests, enough - done) for tests, done in zip(counts, before, strict=False)]
    plot.columns(edges, heights, _background(canvas))
    plot.upright(found.wanted, palette.text, dashed=True)
    top = [(plot.x(found.wanted), plot.y.end + 4)]
    if not plot.label(lift.unsigned(found.wanted), "", top, palette.text):
        canvas.note(f"The dashed line is at {lift.unsigned(found.wanted)}.")
    canvas.key(
        [("Large enough", _swatch(_background(canvas))), ("Too small", _swatch(palette.treatment))]
    )


def _faults(canvas: Canvas, overview: Overview) -> None:
    assert overview.faults
    faults, palette = overview.faults, canvas.palette
    edges = [datetime.date.fromisoformat(start).toordinal() for start in faults.starts]
    edges.append(2 * edges[-1] - edges[-2])
    heights = (0, max(faults.checked) * _HEADROOM)
    plot = Plot(canvas, (edges[0], edges[-1]), heights, date_ticks, _whole_ticks)
    plot.columns(edges, faults.checked, _background(canvas))
    plot.columns(edges, faults.failed, palette.treatment)
    canvas.key([("Failed", _swatch(palette.treatment)), ("Passed", _swatch(_background(canvas)))])


def _traits(canvas: Canvas, overview: Overview) -> None:
    palette, toward_better = canvas.palette, 1 if overview.better == "higher" else -1
    number = lift.fitted(*(trait.interval for trait in overview.traits.values()))
    rows = []
    for name, trait in overview.traits.items():
        if trait.lift is not None:
            colour = palette.difference if trait.lift * toward_better > 0 else palette.treatment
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


_CHARTS: dict[str, Callable[[Canvas, Overview], None]] = {
    "verdicts": _verdicts,
    "effects": _effects,
    "curse": _curse,
    "sensitivity": _sensitivity,
    "faults": _faults,
    "traits": _traits,
}
