"""Link previews. Chat apps show them at about a third of their size, so little is said, large."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from generator.charts import lifts, traffic
from generator.charts.common import DOUBTS
from generator.drawing.bars import bar_plot
from generator.drawing.canvas import SMALL_BOLD, Box, Canvas
from generator.drawing.colours import legible_palette
from generator.drawing.fonts import legible, undrawable
from generator.drawing.png import png
from generator.drawing.raster import Placed, picture
from generator.drawing.requests import Request
from generator.drawing.rows import PlotRow, Spacing
from generator.drawing.text import Font
from generator.model.drawings import COMPACT_WIDTH, Drawing, Style
from generator.model.results import Result
from generator.text import life, numbers
from generator.text.checks import STATUS_LABELS
from generator.text.headline import decision_label
from generator.text.verdict import verdict_text
from generator.text.view import ResultView

SIZE = WIDTH, HEIGHT = 1200, 630

_MARGIN = 56
_BOTTOM = HEIGHT - 36
_TEXT_RIGHT = 520  # where words share the width with a chart
_CHART = Box(564, 48, WIDTH - _MARGIN, _BOTTOM)
_MOST_ROWS, _EXCERPT = 4, 3  # all of a few arms, or the first of many
_SITE = Font(28, bold=True)
_VERDICT = Font(66, bold=True)
_CAUTION = Font(28, bold=True)
_REASONS = ((36, 3), (31, 4), (27, 7))  # sizes, each with its most lines


def report_card(result: Result, site: str, reservations: Sequence[str], style: Style) -> Drawing:
    view, decision = ResultView(result), result.verdict.decision
    palette = legible_palette(style.palette)
    is_neutral = decision == "inconclusive" or result.decided
    colour = palette.text if is_neutral else palette.verdicts[decision]
    card = _card(site, style, colour)
    _title(card, result.title, ((64, 1), (46, 2), (38, 2), (32, 3)))
    label, reason = life.card_words(result, decision_label(result), _reason(view))
    top, bottom = card.y + 24, _write_cautions(card, view, reason, reservations)
    parts = [Placed(card)]
    if chart := _key_chart(view, style, top, bottom):
        card.right = _TEXT_RIGHT
        parts.append(chart)
    room = bottom - top - _VERDICT.line
    choices = [(Font(size), min(most, int(room // Font(size).line))) for size, most in _REASONS]
    font = _fitting(card, reason, choices)
    lines = len(card.fit(reason, font, card.width, choices[-1][1]))
    card.y = round(max(top - 12, (top + bottom - _VERDICT.line - font.line * lines) / 2 - 16))
    card.paragraph(label, _VERDICT, colour, lines=1)
    card.paragraph(reason, font, palette.text, lines)
    alt = " ".join((f"{result.title}.", life.summary(result, result.verdict.text), *reservations))
    missing = undrawable(
        site + result.title + reason + view.metric.label + "".join(map(view.label, result.arms))
    )
    return Drawing(png(*picture(parts, SIZE, palette)), "png", *SIZE, result.title, alt, missing)


def page_card(title: str, subtitle: str, site: str, lead: Request | None, style: Style) -> Drawing:
    palette = legible_palette(style.palette)
    card = _card(site, style, palette.treatment)
    room = int(_CHART.right - _CHART.left), int(_CHART.bottom - _CHART.top)
    figure = lead.thumbnail(replace(style, source="", width=COMPACT_WIDTH), *room) if lead else None
    if figure:
        card.right, card.y = _TEXT_RIGHT, card.y + 24
        _title(card, title, ((56, 3), (48, 4), (40, 6)))
    else:
        card.y += 80
        _title(card, title, ((80, 2), (62, 3), (48, 4)))
    card.y += 18
    font = Font(30 if figure else 38)
    card.paragraph(subtitle, font, palette.muted, int((_BOTTOM - card.y) // font.line))
    image = picture([Placed(card)], SIZE, palette)
    if figure:
        image = image.with_inset(figure, int(_CHART.left), (HEIGHT - figure.height) // 2)
    alt = ". ".join(filter(None, (title, subtitle)))
    return Drawing(png(*image), "png", *SIZE, title, alt, undrawable(site + alt))


def _write_cautions(
    card: Canvas, view: ResultView, reason: str, reservations: Sequence[str]
) -> float:
    """Writes every doubt along the foot of the card. Gives the y at which they start."""
    checks = (c for c in view.result.checks.having("warning", "waived") if c.finding not in reason)
    doubts = [re.split("[.:]", each)[0] for each in reservations]
    doubts += (f"{STATUS_LABELS[check.status]}: {check.finding}" for check in checks)
    text = " ".join(f"{doubt}." for doubt in doubts)
    card.y = start = _BOTTOM - _CAUTION.line * len(card.fit(text, _CAUTION, card.width, 2))
    card.paragraph(text, _CAUTION, card.palette.caution, lines=2)
    return start - 12 * bool(text)


def _reason(view: ResultView) -> str:
    """The reason for the verdict, short enough to read in a thumbnail."""
    verdict, comparisons = view.verdict, view.metric.comparisons
    winners = [arm for arm, each in comparisons.items() if each.outcome == "better"]
    if view.margin and not view.invalid and lifts.applies(view):
        return lifts.title(view)
    if not (arm := verdict.variant):
        plain = view.invalid or winners or not lifts.applies(view)
        return verdict_text(view) if plain else lifts.title(view)
    value, interval = view.scale.of(comparisons[arm])
    gap = view.scale.number.unsigned(value, interval)
    side = "above" if (value or 0) > 0 else "below"
    line = f"{view.short_name(arm)} came out {gap} {side} {view.short_control}"
    if verdict.unresolved_guardrails:
        return f"{line}, but a guardrail is in doubt"
    if verdict.doubted:
        return f"{line}, but a check puts that in doubt"
    if verdict.decision != "ship":
        return f"{line}, {DOUBTS[comparisons[arm].withheld]}"
    return line if arm in winners else f"{line}, which meets the chosen rule"


def _card(site: str, style: Style, accent: str) -> Canvas:
    card = Canvas(replace(style, width=WIDTH), legible)
    card.rectangle(Box(_MARGIN, 0, _MARGIN + 120, 12), accent)
    card.left, card.right, card.y = _MARGIN, _TEXT_RIGHT, 38
    card.paragraph(site, _SITE, card.palette.muted, lines=1)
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


def _key_chart(view: ResultView, style: Style, top: float, bottom: float) -> Placed | None:
    """What decided: lifts, a broken guardrail's, or a faulty split. With as many arms as fit."""
    result = view.result
    if view.invalid and result.checks.sample_ratio.passed is not False:
        return None
    if not view.invalid and not lifts.applies(view):
        return None
    guardrail = view.blocking_guardrail()
    if guardrail and result.verdict.decision == "keep-control" and len(result.arms) == 2:
        view = ResultView(result, guardrail.name)
    rows = len(result.arms) - (not view.invalid)
    scale = 2.2 if rows < 3 else 1.9
    style = replace(style, width=round((_CHART.right - _CHART.left) / scale))
    for most in range(rows if rows <= _MOST_ROWS else _EXCERPT, 0, -1):
        chart = Canvas(style, legible)
        (_traffic if view.invalid else _lifts)(chart, view, most)
        if (spare := bottom - top - chart.height * scale) >= 0:
            break
    return Placed(chart, _CHART.left, round(top + spare / 2), scale)


def _lifts(chart: Canvas, view: ResultView, most: int) -> None:
    rows = lifts.lift_rows(chart, view)
    ranked = sorted(
        rows, key=lambda arm: (arm != view.leader, -view.toward * (rows[arm].value or 0))
    )
    is_gain = view.scale.relative and view.toward > 0
    what = f"Lift in {view.short_metric}" if is_gain else view.quantity(view.scale)
    _caption(chart, what, f"top {most} of {len(rows)}" * (most < len(rows)))
    # Or else a higher bar than the winner's would go unexplained.
    broke = [arm for arm, why in view.verdict.ruled_out.items() if why == "guardrail"]
    rows |= {arm: rows[arm]._replace(note="Broke a guardrail") for arm in broke if len(rows) > 1}
    shown = [rows[arm] for arm in ranked[:most]]
    lifts.plot(chart, view, shown, _spacing(shown, 10))


def _traffic(chart: Canvas, view: ResultView, most: int) -> None:
    rows = list(traffic.traffic_rows(chart, view).values())
    shown = sorted(rows, key=lambda row: -abs((row.value or 0) - (row.mark or 0)))[:most]
    part = f"{most} of {len(rows)} arms" * (most < len(rows))
    _caption(chart, "Share of traffic against plan", part)
    bar_plot(chart, [row for row in rows if row in shown], numbers.rate, _spacing(shown, 12))


def _caption(chart: Canvas, what: str, part: str) -> None:
    text = ", ".join(filter(None, (what, part)))
    chart.paragraph(text, SMALL_BOLD, chart.palette.text, lines=2)
    chart.y += 5


def _spacing(rows: list[PlotRow], band: float) -> Spacing:
    return Spacing(band, gap={1: 42, 2: 22}.get(len(rows), 11), lines=1)
