"""Link previews. Chat apps show them at about a third of their size, so little is said, large."""

import io

from msgspec.structs import replace
from PIL import Image, ImageOps

from generator.figures import arms
from generator.figures.canvas import Box, Canvas
from generator.figures.charts import lay_out
from generator.figures.fonts import legible
from generator.figures.raster import Placed, picture, png
from generator.figures.rows import Row, Spacing, bar_plot, interval_plot
from generator.figures.scripts import run_script
from generator.figures.text import Font
from generator.model.drawings import Drawing, PageCard, ReportCard, ScriptFigure, Style
from generator.wording import numbers
from generator.wording.charts import Subject, available_charts
from generator.wording.headline import decision_label

SIZE = WIDTH, HEIGHT = 1200, 630

_MARGIN = 56
_BOTTOM = HEIGHT - 36
_TEXT_RIGHT = 560  # where words share the width with a chart
_CHART = Box(610, 48, WIDTH - _MARGIN, _BOTTOM)
_CHART_SCALE = 1.8
_MOST_ROWS = 5
_SITE = Font(26, bold=True)
_VERDICT = Font(52, bold=True)
_FINDING = Font(28)


def report_card(request: ReportCard, style: Style) -> Drawing:
    result, palette = request.result, style.palette
    subject, decision = Subject(result), result.verdict.decision
    colour = {
        "ship": palette.difference,
        "promising": palette.difference,
        "inconclusive": palette.muted,
        "keep-control": palette.control,
        "invalid": palette.treatment,
    }[decision]
    card = _card(request.site, style, colour)
    _title(card, result.title, ((58, 1), (52, 2), (44, 2), (38, 3)))
    top = card.y + 18
    chart = _key_chart(subject, style, (_BOTTOM - top) / _CHART_SCALE)
    parts = [Placed(card)]
    if chart:
        card.right = _TEXT_RIGHT
        spare = _BOTTOM - top - chart.height * _CHART_SCALE
        parts.append(Placed(chart, _CHART.left, round(top + spare / 2), _CHART_SCALE))
    verdict = decision_label(result)
    lines = card.fit(result.verdict.text, _FINDING, card.width, 5)
    card.y = round((top + _BOTTOM - _VERDICT.line - _FINDING.line * len(lines)) / 2) - 12
    card.paragraph(verdict, _VERDICT, colour, lines=1)
    card.y += 4
    card.paragraph(result.verdict.text, _FINDING, palette.text, lines=5)
    alt = f"{result.title}. {result.verdict.text}"
    return Drawing(png(picture(parts, SIZE, palette)), "png", *SIZE, result.title, alt)


def page_card(request: PageCard, style: Style) -> Drawing:
    palette, lead = style.palette, request.figure
    card = _card(request.site, style, palette.treatment)
    parts, photo = [Placed(card)], None
    plain = replace(style, source="", width=380)
    if isinstance(lead, ScriptFigure):
        photo = Image.open(io.BytesIO(run_script(lead, plain, "png").content))
    elif lead:
        chart = lay_out(Canvas(plain, legible), lead)
        room = _CHART.bottom - _CHART.top
        scale = min((_CHART.right - _CHART.left) / plain.width, room / chart.height)
        if scale >= 0.9:  # a long table of rows would be a smudge
            top = round(_CHART.top + (room - chart.height * scale) / 2)
            parts.append(Placed(chart, _CHART.left, top, scale))
    if photo or len(parts) > 1:
        card.right = _TEXT_RIGHT
        card.y += 24
        _title(card, request.title, ((56, 3), (48, 4), (40, 6)))
    else:
        card.y += 70
        _title(card, request.title, ((76, 2), (60, 3), (48, 4)))
    card.y += 18
    font = Font(28 if card.right == _TEXT_RIGHT else 34)
    card.paragraph(request.subtitle, font, palette.muted, int(_BOTTOM - card.y) // int(font.line))
    image = picture(parts, SIZE, palette)
    alt = ". ".join(filter(None, (request.title, request.subtitle)))
    return Drawing(png(_inset(image, photo) if photo else image), "png", *SIZE, request.title, alt)


def _inset(image: Image.Image, figure: Image.Image) -> Image.Image:
    """A script's figure can have any colours, so the card's are chosen again around it."""
    left, top, right, bottom = map(int, _CHART)
    figure = ImageOps.contain(figure.convert("RGBA"), (right - left, bottom - top))
    card = image.convert("RGB")
    card.paste(figure, (left, (top + bottom - figure.height) // 2), figure)
    return card.quantize(128, dither=Image.Dither.NONE)


def _card(site: str, style: Style, accent: str) -> Canvas:
    card = Canvas(replace(style, width=WIDTH), legible)
    card.rectangle(Box(_MARGIN, 0, _MARGIN + 120, 12), accent)
    card.left, card.right, card.y = _MARGIN, _TEXT_RIGHT, 38
    card.paragraph(site, _SITE, style.palette.muted, lines=1)
    card.right, card.y = WIDTH - _MARGIN, 82
    return card


def _title(card: Canvas, title: str, choices: tuple[tuple[int, int], ...]) -> None:
    """At the first of these sizes that needs no more than its number of lines, or the last."""
    for size, lines in choices:
        font = Font(size, serif=True)
        if len(card.fit(title, font, card.width, lines + 1)) <= lines:
            break
    card.paragraph(title, font, card.palette.text, lines)


def _key_chart(subject: Subject, style: Style, height: float) -> Canvas | None:
    """The lifts; for an invalid test, the traffic. With as many arms as fit."""
    result = subject.result
    if subject.invalid and result.checks.sample_ratio.passed is not False:
        return None
    if not subject.invalid and "lifts" not in available_charts(result):
        return None
    style = replace(style, width=round((_CHART.right - _CHART.left) / _CHART_SCALE))
    for most in range(_MOST_ROWS, 0, -1):
        chart = Canvas(style, legible)
        (_traffic if subject.invalid else _lifts)(chart, subject, most)
        if chart.height <= height:
            break
    return chart


def _lifts(chart: Canvas, subject: Subject, most: int) -> None:
    measure = subject.measure(subject.metric.comparisons.values())
    rows = arms.lift_rows(chart, subject, measure)
    sign = -1 if subject.metric.better == "higher" else 1
    ranked = sorted(rows, key=lambda arm: (arm != subject.leader, sign * (rows[arm].value or 0)))
    _caption(chart, subject.quantity(measure), f"top {most} of {len(rows)}" * (most < len(rows)))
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
    chart.paragraph(text, Font(13, bold=True), chart.palette.text, lines=2)
    chart.y += 5


def _spacing(rows: list[Row], band: float) -> Spacing:
    return Spacing(band, gap={1: 40, 2: 22}.get(len(rows), 8), lines=1)
