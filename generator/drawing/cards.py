"""Link previews. Chat apps show them at about a third of their size, so little is said, large."""

import io
from collections.abc import Sequence

from msgspec.structs import replace
from PIL import Image, ImageOps

from generator.drawing import arms
from generator.drawing.canvas import SMALL_BOLD, Box, Canvas
from generator.drawing.charts import lay_out
from generator.drawing.fonts import legible
from generator.drawing.raster import Placed, picture, png, true_colour
from generator.drawing.rows import Row, Spacing, bar_plot, interval_plot
from generator.drawing.scripts import run_script
from generator.drawing.text import Font
from generator.model.drawings import (
    COMPACT_WIDTH,
    Drawing,
    PageCard,
    ReportCard,
    ScriptFigure,
    Style,
)
from generator.text import numbers
from generator.text.chart_arms import card_line
from generator.text.charts import Subject, available_charts, shortened
from generator.text.headline import decision_label

SIZE = WIDTH, HEIGHT = 1200, 630

_MARGIN = 56
_BOTTOM = HEIGHT - 36
_TEXT_RIGHT = 520  # where words share the width with a chart
_CHART = Box(564, 48, WIDTH - _MARGIN, _BOTTOM)
_MOST_ROWS, _EXCERPT = 4, 3  # all of a few arms, or the first of many
_SITE = Font(28, bold=True)
_VERDICT = Font(66, bold=True)


def report_card(request: ReportCard, style: Style) -> Drawing:
    result, palette = request.result, style.palette
    subject, decision = Subject(result), result.verdict.decision
    colour = palette.text if decision == "inconclusive" else palette.verdicts[decision]
    card = _card(request.site, style, colour)
    _title(card, result.title, ((64, 1), (46, 2), (38, 2), (32, 3)))
    top = card.y + 24
    parts = [Placed(card)]
    if chart := _key_chart(subject, style, top):
        card.right = _TEXT_RIGHT
        parts.append(chart)
    reason = card_line(subject)
    font = _fitting(card, reason, ((Font(36), 3), (Font(30), 4), (Font(26), 5)))
    lines = len(card.fit(reason, font, card.width, 5))
    card.y = round((top + _BOTTOM - _VERDICT.line - font.line * lines) / 2) - 16
    card.paragraph(decision_label(result), _VERDICT, colour, lines=1)
    card.paragraph(reason, font, palette.text, lines=5)
    alt = f"{result.title}. {result.verdict.text}"
    return Drawing(png(picture(parts, SIZE, palette, colour)), "png", *SIZE, result.title, alt)


def page_card(request: PageCard, style: Style) -> Drawing:
    palette = style.palette
    card = _card(request.site, style, palette.treatment)
    figure = _lead_figure(request, replace(style, source="", width=COMPACT_WIDTH))
    if figure:
        card.right, card.y = _TEXT_RIGHT, card.y + 24
        _title(card, request.title, ((56, 3), (48, 4), (40, 6)))
    else:
        card.y += 80
        _title(card, request.title, ((80, 2), (62, 3), (48, 4)))
    card.y += 18
    font = Font(30 if figure else 38)
    card.paragraph(request.subtitle, font, palette.muted, int((_BOTTOM - card.y) // font.line))
    image = picture([Placed(card)], SIZE, palette, palette.treatment)
    if figure:
        image = image.convert("RGB")
        image.paste(figure, (int(_CHART.left), (HEIGHT - figure.height) // 2), figure)
        image = image.quantize(128, dither=Image.Dither.NONE)
    alt = ". ".join(filter(None, (request.title, request.subtitle)))
    return Drawing(png(image), "png", *SIZE, request.title, alt)


def _lead_figure(request: PageCard, style: Style) -> Image.Image | None:
    width, height = int(_CHART.right - _CHART.left), int(_CHART.bottom - _CHART.top)
    if request.figure is None:
        return None
    if isinstance(request.figure, ScriptFigure):
        drawn = Image.open(io.BytesIO(run_script(request.figure, style, "png").content))
        return ImageOps.contain(drawn.convert("RGBA"), (width, height))
    chart = lay_out(Canvas(style, legible), request.figure)
    scale = min(width / style.width, height / chart.height)
    if scale < 1:  # a long table of rows would be a smudge
        return None
    return true_colour(
        [Placed(chart, scale=scale)], (width, int(chart.height * scale)), style.palette
    )


def _card(site: str, style: Style, accent: str) -> Canvas:
    card = Canvas(replace(style, width=WIDTH), legible)
    card.rectangle(Box(_MARGIN, 0, _MARGIN + 120, 12), accent)
    card.left, card.right, card.y = _MARGIN, _TEXT_RIGHT, 38
    card.paragraph(site, _SITE, style.palette.muted, lines=1)
    card.right, card.y = WIDTH - _MARGIN, 82
    return card


def _title(card: Canvas, title: str, sizes: tuple[tuple[int, int], ...]) -> None:
    title = legible(title, name_symbols=False).strip() or title
    font = _fitting(card, title, [(Font(size, serif=True), lines) for size, lines in sizes])
    card.paragraph(title, font, card.palette.text, sizes[-1][1])


def _fitting(card: Canvas, text: str, choices: Sequence[tuple[Font, int]]) -> Font:
    """The first font in which the text takes no more than that many lines, or else the last."""
    fits = (font for font, most in choices if len(card.fit(text, font, card.width, 9)) <= most)
    return next(fits, choices[-1][0])


def _key_chart(subject: Subject, style: Style, top: float) -> Placed | None:
    """What decided: lifts, a broken guardrail's, or a faulty split. With as many arms as fit."""
    result = subject.result
    if subject.invalid and result.checks.sample_ratio.passed is not False:
        return None
    if not subject.invalid and "lifts" not in available_charts(result):
        return None
    guardrail = subject.view.blocking_guardrail()
    if guardrail and result.verdict.decision == "keep-control" and len(result.arms) == 2:
        subject = Subject(result, guardrail.name)
    rows = len(result.arms) - (not subject.invalid)
    scale = 2.25 if rows < 3 else 2
    style = replace(style, width=round((_CHART.right - _CHART.left) / scale))
    for most in range(rows if rows <= _MOST_ROWS else _EXCERPT, 0, -1):
        chart = Canvas(style, legible)
        (_traffic if subject.invalid else _lifts)(chart, subject, most)
        if (spare := _BOTTOM - top - chart.height * scale) >= 0:
            break
    return Placed(chart, _CHART.left, round(top + spare / 2), scale)


def _lifts(chart: Canvas, subject: Subject, most: int) -> None:
    measure = subject.measure(subject.metric.comparisons.values())
    rows = arms.lift_rows(chart, subject, measure)
    sign = -1 if subject.metric.better == "higher" else 1
    ranked = sorted(rows, key=lambda arm: (arm != subject.leader, sign * (rows[arm].value or 0)))
    is_gain = measure.relative and subject.metric.better == "higher"
    what = f"Lift in {shortened(subject.metric.label)}" if is_gain else subject.quantity(measure)
    _caption(chart, what, f"top {most} of {len(rows)}" * (most < len(rows)))
    shown = [rows[arm] for arm in ranked[:most]]
    reference = arms.control_line(chart, subject)
    interval_plot(chart, shown, measure.number, reference, spacing=_spacing(shown, 10))


def _traffic(chart: Canvas, subject: Subject, most: int) -> None:
    rows = list(arms.traffic_rows(chart, subject).values())
    shown = sorted(rows, key=lambda row: -abs((row.value or 0) - (row.mark or 0)))[:most]
    part = f"{most} of {len(rows)} arms" * (most < len(rows))
    _caption(chart, "Share of traffic against plan", part)
    bar_plot(
        chart, [row for row in rows if row in shown], numbers.rate, spacing=_spacing(shown, 12)
    )


def _caption(chart: Canvas, what: str, part: str) -> None:
    text = ", ".join(filter(None, (what, part)))
    chart.paragraph(text, SMALL_BOLD, chart.palette.text, lines=2)
    chart.y += 5


def _spacing(rows: list[Row], band: float) -> Spacing:
    return Spacing(band, gap={1: 42, 2: 22}.get(len(rows), 11), lines=1)
