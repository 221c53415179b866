"""Rearranges an author's figure so that it can be read at the width at which it is shown."""

import itertools
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotParams
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation

from generator.drawing.style import POINTS_PER_INCH

_PANEL_INCHES = 3.4  # the least height of a panel
_MOST_STACKED = 9
_LABEL_SHARE = 0.4  # of the figure's width, for the names beside horizontal bars


def titles(figure: Figure) -> list[str]:
    found = (axes.get_title(at) for axes in figure.axes for at in ("left", "center", "right"))
    return [title for title in (figure.get_suptitle(), *found) if title]


def fit(figure: Figure, pixels: int, *, stack: bool) -> None:
    """Narrows the figure toward this width, and moves whatever would then be overprinted."""
    is_automatic = figure.subplotpars.to_dict() == SubplotParams().to_dict()
    inches = pixels / POINTS_PER_INCH
    changed = stack and _stack_panels(figure, inches)
    # Panels side by side need the width that their author gave them.
    if len({axes.get_position(original=True).x0 for axes in _panels(figure)}) == 1:
        _narrow(figure, inches)
    for text in figure.findobj(Text):
        if text.get_text() in titles(figure):
            text.set_wrap(True)
    if changed or (is_automatic and len(figure.axes) > 1):
        _space_panels(figure)
    for axes in figure.axes:
        before = _depth_below(axes)
        for image in axes.images:
            image.set_zorder(max(image.zorder, 0.6))  # over the theme's gridlines
        _wrap_row_labels(axes, figure.bbox.width * _LABEL_SHARE)
        _separate_column_labels(axes)
        if (legend := axes.get_legend()) and _is_in_the_way(legend, axes, figure, stack):
            _move_below(legend, axes, figure)
        added = (_depth_below(axes) - before) / figure.dpi
        if added > 0.05 and len(figure.axes) > 1:
            figure.set_figheight(figure.get_figheight() + added)
            _space_panels(figure)
    for legend in figure.legends if changed else ():
        legend.set_loc("upper left")
        legend.set_bbox_to_anchor((0, 0))


def _panels(figure: Figure) -> list[Axes]:
    return [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]


def _stack_panels(figure: Figure, inches: float) -> bool:
    """Turns a grid of panels into a column. True if it did."""
    places = {axes: place for axes in figure.axes if (place := axes.get_subplotspec())}
    grids = {place.get_gridspec() for place in places.values()}
    order = sorted({place.num1 for place in places.values()})
    is_grid = len(grids) == 1 and grids.pop().ncols > 1 and len(places) == len(figure.axes)
    if not (is_grid and _panels(figure) == figure.axes and 1 < len(order) <= _MOST_STACKED):
        return False
    column = figure.add_gridspec(len(order), 1)
    for axes, place in places.items():
        axes.set_subplotspec(column[order.index(place.num1), 0])
        # Panels that share a scale had it written only at the grid's edge.
        if axes.yaxis.get_visible() and not axes.get_yticklabels():
            axes.tick_params(labelleft=True)
        if axes.xaxis.get_visible() and not axes.get_xticklabels():
            axes.tick_params(labelbottom=True)
    figure.set_size_inches(inches, _PANEL_INCHES * len(order))
    return True


def _narrow(figure: Figure, inches: float) -> None:
    """Goes as far as it can without bringing together the notes written on the plot."""
    (width, height), clashes = figure.get_size_inches(), _clashing_notes(figure)
    panels = len({axes.get_position(original=True).y0 for axes in _panels(figure)})
    for target in (inches, 1.25 * inches, 1.6 * inches):
        if target >= width:
            return
        least = max(_PANEL_INCHES * panels, 0.3 * len(figure.axes[0].get_yticklabels()))
        figure.set_size_inches(target, min(height, max(height * target / width, least)))
        if _clashing_notes(figure) <= clashes:
            return
        figure.set_size_inches(width, height)


def _space_panels(figure: Figure) -> None:
    if figure.get_constrained_layout():
        figure.draw_without_rendering()
    else:
        figure.tight_layout()


def _clashing_notes(figure: Figure) -> int:
    figure.draw_without_rendering()
    boxes = _boxes([*figure.texts, *(text for axes in figure.axes for text in axes.texts)])
    return sum(box.count_overlaps(boxes[:index]) for index, box in enumerate(boxes))


def _boxes(texts: Sequence[Text]) -> list[Bbox]:
    return [t.get_window_extent().padded(2) for t in texts if t.get_visible() and t.get_text()]


def _wrap_row_labels(axes: Axes, room: float) -> None:
    widest = max((box.width for box in _boxes(axes.get_yticklabels())), default=0)
    if widest > room:
        _wrap(axes.yaxis, room / widest)


def _separate_column_labels(axes: Axes) -> None:
    """Breaks labels that run together into lines or, failing that, slants them."""

    def overlaps() -> list[float]:
        pairs = itertools.pairwise(sorted(_boxes(axes.get_xticklabels()), key=lambda box: box.x0))
        return [one.x1 - other.x0 for one, other in pairs if one.x1 > other.x0]

    labels = axes.get_xticklabels()
    if axes.name != "rectilinear" or not overlaps() or any(t.get_rotation() for t in labels):
        return
    texts, widest = [t.get_text() for t in labels], max(box.width for box in _boxes(labels))
    slot = axes.bbox.width / len(labels)
    _wrap(axes.xaxis, slot / widest)
    if overlaps():
        _relabel(axes.xaxis, texts)
        for label in axes.get_xticklabels():
            label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")


def _wrap(axis: Axis, share: float) -> None:
    """Breaks tick labels between words, at this share of the longest one's length."""
    texts = [label.get_text() for label in axis.get_ticklabels()]
    width = max(1, int(share * max(map(len, texts))))
    wrapped = (textwrap.fill(text, width, break_long_words=False) for text in texts)
    _relabel(axis, [old if "$" in old else new for old, new in zip(texts, wrapped, strict=True)])


def _relabel(axis: Axis, texts: list[str]) -> None:
    if texts != [label.get_text() for label in axis.get_ticklabels()]:
        low, high = axis.get_view_interval()
        axis.set_ticks(axis.get_ticklocs(), texts)
        axis.set_view_interval(low, high, ignore=True)  # ticks beyond it would widen it


def _is_in_the_way(legend: Legend, owner: Axes, figure: Figure, is_narrow: bool) -> bool:
    """Whether it covers data or, in a narrow figure, takes width from the plot."""
    box = legend.get_window_extent()
    if is_narrow and (box.x0 < owner.bbox.x0 or box.x1 > owner.bbox.x1):
        return True
    for axes in (each for each in figure.axes if each.bbox.overlaps(box)):
        lines = (line.get_transform().transform_path(line.get_path()) for line in axes.lines)
        if any(path.intersects_bbox(box, filled=False) for path in lines):
            return True
        bands = (each for each in axes.collections if isinstance(each, PolyCollection))
        paths = (b.get_transform().transform_path(p) for b in bands for p in b.get_paths())
        if any(path.intersects_bbox(box) for path in paths):
            return True
        if box.count_overlaps([each.get_window_extent() for each in (*axes.patches, *axes.texts)]):
            return True
        points = (c.get_offset_transform().transform(c.get_offsets()) for c in axes.collections)
        if any(box.count_contains(each) for each in points):
            return True
    return False


def _move_below(legend: Legend, axes: Axes, figure: Figure) -> None:
    """Sets the legend again under the axis, in as many columns as fit."""
    handles = [handle for handle in legend.legend_handles if handle]
    labels, title = [text.get_text() for text in legend.get_texts()], legend.get_title().get_text()
    if len(handles) != len(labels):
        return
    legend.remove()
    drop = max(_depth_below(twin) for twin in figure.axes if twin.bbox.bounds == axes.bbox.bounds)
    under = axes.transAxes + ScaledTranslation(0, -drop / figure.dpi, figure.dpi_scale_trans)
    place: dict[str, Any] = {
        "loc": "upper left",
        "bbox_to_anchor": (0, 0),
        "bbox_transform": under,
        "borderpad": 0,
    }
    for columns in range(min(len(labels), 4), 0, -1):
        moved = axes.legend(handles, labels, title=title, ncols=columns, alignment="left", **place)
        if moved.get_window_extent().width <= axes.bbox.width:
            return


def _depth_below(axes: Axes) -> float:
    """How far a panel's labels reach under it."""
    return float(axes.bbox.y0 - (axes.get_tightbbox() or axes.bbox).y0)
