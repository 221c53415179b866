"""The power curve of a test that has not started."""

from generator.charts.power import power_plot
from generator.drawing.canvas import Canvas
from generator.drawing.requests import Chart
from generator.model.planned import PlannedTest
from generator.problems import Problem, ProblemError
from generator.text import numbers
from generator.text.labels import metric_name, shortened
from generator.text.planned import assumption, effect, harm


class PlannedPowerChart(Chart, frozen=True):
    test: PlannedTest

    def lay_out(self, canvas: Canvas) -> None:
        test, palette = self.test, canvas.palette
        curve, sizing, units = test.power_curve, test.plan.sizing, shortened(test.settings.units)
        if not (curve and sizing):
            remedy = "Give it a `plan`, like {rate: 2.5%, lift: 20%}."
            raise ProblemError(Problem("This test has no power curve.", remedy))
        answer, label = sizing.answer, metric_name(test.metrics[test.primary], short=True)
        size, change = f"{numbers.count(answer.size)} {units}", effect(test, answer)
        aim, subtitle = "detecting the change", f"detecting a true change of {change} in {label}"
        if answer.margin:
            aim, limit = "clearing the margin", harm(test.metrics[test.primary], answer.margin)
            subtitle = f"ruling out a {limit} in {label}, {assumption(test, answer)}"
        canvas.heading(
            f"With {size}, the chance of {aim} is {numbers.chance(answer.power)}",
            f"Chance of {subtitle}",
            f"Half as many {units} would give {numbers.chance(curve.y[len(curve.y) // 4 - 1])}",
        )
        plot = power_plot(canvas, curve, answer.size, units)
        point = plot.x(answer.size), plot.y(answer.power)
        plot.dot(point, palette.text)
        title = f"Planned: {numbers.probability(answer.power)}"
        if not plot.label(title, size, [point], palette.text):
            canvas.note(f"The dot is the plan: {size}")
