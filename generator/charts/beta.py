"""Figures of Beta distributions, which need no experiment."""

import numpy as np
from msgspec.structs import replace

from generator.charts.common import a_chance, likeliest, recited
from generator.charts.registry import BetaChart
from generator.drawing.canvas import Canvas
from generator.drawing.densities import (
    Density,
    bracket,
    can_overlay,
    overlay,
    panel,
    ridges,
    shade_sides,
    visible_span,
    zero_plot,
)
from generator.model.limits import MAX_ARMS
from generator.model.results import Curve, Interval
from generator.problems import Problem, ProblemError, raise_any
from generator.stats.bayes import difference_posterior, rank
from generator.stats.posteriors import Posterior, beta_density, beta_posteriors
from generator.text import numbers
from generator.text.labels import quoted, shortened

_ALPHA = 0.05
_SHAPES = (1e-2, 1e15)
_MOST_DRAWS = 10_000_000
_MOST_OVERLAID = 4
_BINS = 48


def beta_chart(canvas: Canvas, request: BetaChart) -> None:
    _check(request)
    posteriors = beta_posteriors(list(request.curves.values()))
    (_densities if request.show == "densities" else _difference)(canvas, request, posteriors)


def _densities(canvas: Canvas, request: BetaChart, posteriors: list[Posterior]) -> None:
    names = [quoted(shortened(name)) for name in request.curves]
    spans = [numbers.rate.interval(posterior.interval(_ALPHA)) for posterior in posteriors]
    finding = "There is a 95% chance that the rate lies between " + spans[0].replace("to", "and")
    if len(names) > 1:
        chances = list(zip(names, rank(posteriors, True).prob_best, strict=True))
        finding = likeliest(chances, "the higher" if len(names) == 2 else "the highest")
    each = recited(
        f"{name} is {_formula(shapes)}, with 95% interval {span}"
        for name, shapes, span in zip(names, request.curves.values(), spans, strict=True)
    )
    canvas.heading(finding, "Probability density of the true rate", each, request.title)
    palette = canvas.palette
    colours = (palette.control, palette.treatment, palette.muted, palette.difference)
    densities = []
    for index, (name, shapes) in enumerate(request.curves.items()):
        colour = colours[index] if len(posteriors) <= _MOST_OVERLAID else palette.control
        detail = "" if "beta(" in name.lower() else _formula(shapes)
        densities.append(Density(name, colour, _curve(posteriors[index], *shapes), detail))
    low, high = visible_span([density.curve for density in densities])
    span = (0.0, 1.0) if high - low > 0.6 else (low, high)
    if len(densities) <= _MOST_OVERLAID and can_overlay(densities):
        overlay(canvas, densities, numbers.rate, span)
    else:
        ridges(canvas, densities, numbers.rate, span)


def _formula(shapes: tuple[float, float]) -> str:
    return "Beta({}, {})".format(*(numbers.exact(shape).replace(",", "") for shape in shapes))


def _curve(posterior: Posterior, a: float, b: float) -> Curve:
    low, high = posterior.interval(1e-5)
    # With a shape under 1 the density has no top, so the curve stops just short of that end.
    inset = (high - low) / 100
    rates = np.linspace(low + inset * (a < 1), high - inset * (b < 1), 240)
    return Curve(tuple(rates.tolist()), tuple(beta_density(rates, a, b).tolist()))


def _difference(canvas: Canvas, request: BetaChart, posteriors: list[Posterior]) -> None:
    difference, colour = difference_posterior(*posteriors[::-1]), canvas.palette.difference
    interval = difference.interval(_ALPHA)
    _state_difference(canvas, request, rank(posteriors, True).prob_best[1], interval)
    if (density := difference.density()) is None:
        cause = "These curves leave their difference no spread to draw."
        raise ProblemError(Problem(cause, "Use less extreme shapes, or show the densities."))
    curve = Curve(*(tuple(part.tolist()) for part in density))
    span = visible_span([curve])
    if request.show == "difference":
        plot = zero_plot(canvas, span, max(curve.y), numbers.points)
        shade_sides(plot, curve, canvas.palette.muted, colour)
    else:
        random = np.random.default_rng(request.seed)
        first, second = (random.beta(*shapes, request.draws) for shapes in request.curves.values())
        step = max(span[1] - span[0], abs(span[0]) / 2, abs(span[1]) / 2) / _BINS
        # With an edge at zero, no bar lies on both sides of it.
        edges = np.arange(np.floor(span[0] / step), np.ceil(span[1] / step) + 1) * step
        counts = np.histogram(second - first, edges)[0].tolist()
        plot = zero_plot(canvas, (edges[0], edges[-1]), max(*counts, 1), numbers.points)
        zero = int(np.searchsorted(edges, 0))
        plot.columns(
            edges[: zero + 1].tolist(), counts[:zero], canvas.tint(canvas.palette.muted, 0.5)
        )
        plot.columns(edges[zero:].tolist(), counts[zero:], canvas.tint(colour, 0.8))
    bracket(canvas, plot.x, interval, "95% interval", colour)


def _state_difference(canvas: Canvas, request: BetaChart, chance: float, span: Interval) -> None:
    first, second = (quoted(shortened(name)) for name in request.curves)
    finding = f"There is {a_chance(chance)} that {second} is above {first}"
    subtitle = f"{second} minus {first}, in percentage points"
    if request.show == "histogram":
        subtitle += f": {numbers.count(request.draws)} random draws"
    exact = f"= {chance:.1%}" if 0.001 <= chance <= 0.999 else numbers.probability(chance)
    bounds = numbers.points.fitted(span)
    bounds = replace(bounds, decimals=bounds.decimals or 1)  # a worked example shows its decimal
    credible = f"95% credible interval: {bounds.interval(span)}"
    canvas.heading(finding, subtitle, credible, request.title)
    panel(canvas, [f"P({second} > {first}) {exact}", credible])


def _check(request: BetaChart) -> None:
    least, most = _SHAPES
    problems = [
        Problem(
            f"The curve '{name}' is Beta({a:g}, {b:g}).",
            f"Give it two positive numbers, from {least:g} to {most:g}.",
        )
        for name, (a, b) in request.curves.items()
        if not (least <= a <= most and least <= b <= most)
    ]
    given = f"The figure has {numbers.counted(len(request.curves), 'curve')}."
    if request.show != "densities" and len(request.curves) != 2:
        problems.append(Problem(given, "A difference takes two: the second minus the first."))
    elif not 1 <= len(request.curves) <= MAX_ARMS:
        problems.append(Problem(given, f"Give it from 1 to {MAX_ARMS}."))
    if not 1 <= request.draws <= _MOST_DRAWS:
        problems.append(Problem(f"draws is {request.draws}.", f"Choose from 1 to {_MOST_DRAWS:,}."))
    if request.seed < 0:
        problems.append(Problem(f"seed is {request.seed}.", "Choose a whole number from 0 up."))
    raise_any(problems)
