"""One arm's share of the units by date or by segment, where a check found that it varied."""

from itertools import pairwise

from generator.charts.common import ChartType, recited
from generator.drawing.axes import date_ticks, round_ticks, time_position
from generator.drawing.bars import bar_plot
from generator.drawing.canvas import Canvas
from generator.drawing.plot import Plot
from generator.drawing.rows import PlotRow
from generator.model.checks import SplitTable
from generator.text import numbers
from generator.text.labels import shortened
from generator.text.view import ResultView

_MOST_SEGMENTS = 12


def draw(canvas: Canvas, view: ResultView) -> None:
    split = view.result.checks.uneven_split
    assert split
    shares, design = split.shares[split.arm], view.settings.stratification
    things = "clusters" if design and design.clusters else view.units
    style = numbers.rate.fitted((0, min(1.0, 20 * (max(shares) - min(shares)))))
    arm = view.short_name(split.arm)
    names = [str(group) if split.column else numbers.moment(group) for group in split.groups]
    each = recited(f"{name} {style(own)}" for name, own in zip(names, shares, strict=True))
    if split.column:
        subtitle = f"Share of each segment’s {things} that got {arm}"
        canvas.heading(
            f"The split differed by {shortened(split.column)}", subtitle, f"{subtitle}: {each}"
        )
        _by_segment(canvas, split, style)
        return
    subtitle = f"Share of new {things} that got {arm}, by the date that they entered"
    dates = numbers.joined(names[place] for place in split.changes)
    title = f"The split changed on {dates}" if dates else "The split varied from date to date"
    canvas.heading(title, subtitle, f"{subtitle}: {each}")
    _by_date(canvas, split, style)


def _by_segment(canvas: Canvas, split: SplitTable, style: numbers.Format) -> None:
    overall, colour = _share(split, 0, len(split.groups)), canvas.palette.treatment
    rows = [
        PlotRow(str(group), colour, share, text=style(share), mark=overall)
        for group, share in zip(split.groups, split.shares[split.arm], strict=True)
    ]
    furthest = sorted(rows, key=lambda row: -abs((row.value or 0) - overall))[:_MOST_SEGMENTS]
    bar_plot(canvas, sorted(furthest, key=lambda row: -(row.value or 0)), numbers.rate)
    more = len(rows) - len(furthest)
    others = f" Not shown: {numbers.counted(more, 'segment')} nearer to it." * bool(more)
    canvas.note(f"Ticks mark the overall share, {style(overall)}.{others}")


def _by_date(canvas: Canvas, split: SplitTable, style: numbers.Format) -> None:
    shares, dated = split.shares[split.arm], isinstance(split.groups[0], str)
    starts = [time_position(at) for at in split.groups]
    step = min(later - earlier for earlier, later in pairwise(starts))
    edges = [start - step / 2 for start in (*starts, 2 * starts[-1] - starts[-2])]
    plot = Plot(
        canvas,
        (edges[0], edges[-1]),
        (0, min(1.25 * max(shares), 1.15)),
        date_ticks if dated else round_ticks(numbers.number),
        round_ticks(numbers.rate),
        "" if dated else "Time since the start",
    )
    plot.columns(edges, shares, canvas.tint(canvas.palette.treatment, 0.75))
    for start, end in pairwise((0, *split.changes, len(shares)) if split.changes else ()):
        if start:
            plot.upright(edges[start], canvas.palette.text, dashed=True)
        above = (plot.x((edges[start] + edges[end]) / 2), plot.y(max(shares[start:end])))
        plot.label(style(_share(split, start, end)), "", [above], canvas.palette.treatment)
    centres = (plot.x((left + right) / 2) for left, right in pairwise(edges))
    readings = (
        (numbers.moment(at), style(share)) for at, share in zip(split.groups, shares, strict=True)
    )
    canvas.readout(plot.box, ["From {1}", "{2}"], zip(centres, readings, strict=True))


def _share(split: SplitTable, start: int, end: int) -> float:
    pairs = zip(split.sizes[start:end], split.shares[split.arm][start:end], strict=True)
    return sum(size * share for size, share in pairs) / sum(split.sizes[start:end])


CHART = ChartType(draw, lambda view: view.result.checks.uneven_split, shown_if_invalid=True)
