"""A result in the terminal: the report's verdict, numbers and tables."""

import io
import sys
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from generator.model.limits import CHECK_ALPHA
from generator.model.results import Result
from generator.text import best, headline, life, numbers, tables, trend
from generator.text.checks import STATUS_LABELS, checks_line, comparison_note
from generator.text.labels import UNPRINTABLE
from generator.text.next_step import next_step
from generator.text.verdict import verdict_text
from generator.text.view import ResultView

_DECISION_COLOURS = {
    "ship": "green",
    "promising": "yellow",
    "keep-control": "blue",
    "inconclusive": "default",
    "invalid": "red",
}
_TONE_COLOURS = {"caution": "yellow", "better": "green", "worse": "red", "": ""}
_WIDEST = 100


def print_result(result: Result) -> None:
    view = ResultView(result)
    print_parts((*_verdict(view), *_evidence(view)))


def print_parts(parts: Iterable[RenderableType]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no minus sign otherwise
        sys.stdout.reconfigure(encoding="utf-8")
    console = Console()
    for part in parts:
        console.print(part, width=min(console.width, _WIDEST))
        console.print()


def plain(text: str, style: str = "") -> Text:
    """Text that is neither markup nor a control code, whoever wrote it."""
    return Text(UNPRINTABLE.sub(" ", text), style=style)


def _verdict(view: ResultView) -> Iterator[RenderableType]:
    verdict = view.verdict
    label = headline.decision_label(view.result).upper()
    yield plain(view.result.title, "bold")
    if decided := view.result.decided:
        when = f" ({numbers.date(decided.date)})" if decided.date else ""
        said = " ".join(filter(None, (decided.text, decided.why)))
        yield Text.assemble((decided.label.upper() + when, "bold"), plain(f"  {said}"))
    yield Text.assemble(
        (label, f"bold {_DECISION_COLOURS[verdict.decision]}"), plain(f"  {verdict_text(view)}")
    )
    yield from map(plain, headline.verdict_notes(view))
    if lock := list(life.lock_lines(view.result.plan, view.settings.units)):
        yield Text("\n").join(map(plain, lock))
    figures = Table.grid(padding=(0, 2))
    for figure in headline.key_figures(view):
        value = plain(figure.value, f"bold {_TONE_COLOURS[figure.tone]}")
        figures.add_row(plain(figure.label), value, plain(figure.detail, "dim"))
    if state := not view.invalid and view.comparison.guardrail:
        limit = f"At most {numbers.percent(view.metric.guardrail or 0)} worse"
        name = plain(f"Guardrail on {view.metric_name}")
        figures.add_row(name, plain(state.capitalize(), "bold"), plain(limit, "dim"))
    yield figures
    if not decided:
        yield Text.assemble(("What to do: ", "bold"), plain(next_step(view)))


def _evidence(view: ResultView) -> Iterator[RenderableType]:
    checks = view.result.checks
    yield plain(f"{checks_line(checks)} {comparison_note(view.settings)}".strip())
    if (ratio := checks.sample_ratio).passed:
        yield plain(f"Sample-ratio check: {numbers.p_equals(ratio.p_value, CHECK_ALPHA)}.")
    for check in checks.flagged:
        status = plain(f"{STATUS_LABELS[check.status]}: {check.name}  ", "bold")
        yield Text.assemble(status, plain(check.diagnosis))
        if check.lines and check.status != "waived":
            lines = (plain(f"  {line}") for line in check.lines.split("\n"))
            yield Text("\n").join((plain("If that was the design, add to the definition:"), *lines))
    for table in _tables(view):
        yield drawn(table)
    if not view.invalid:
        findings = (
            best.finding(view),
            *trend.findings(view),
            *view.metric.caveats,
            *view.further_caveats(),
        )
        yield from map(plain, filter(None, findings))


def _tables(view: ResultView) -> Iterator[tables.Table]:
    if view.invalid:
        yield tables.traffic_table(view)
    else:
        yield tables.results_table(view)
        if view.margin:
            yield tables.margin_table(view)
        else:
            yield tables.frequentist_table(view)
            yield tables.bayesian_table(view)
        if len(view.result.metrics) > 1:
            yield from map(tables.scorecard_table, (view, *view.others()))
        for column, breakdown in view.metric.segments.items():
            if breakdown.segments:
                yield tables.segments_table(view, column)
        if view.result.robustness:
            yield tables.robustness_table(view)
    if rows := tables.rows_table(view):
        yield rows


def drawn(table: tables.Table) -> Table:
    shown = Table(
        title=plain(table.caption, "bold"),
        caption=plain(table.note, "dim") if table.note else None,
        title_justify="left",
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        min_width=60,
    )
    for index, column in enumerate(table.columns):
        shown.add_column(plain(column), justify="right" if index else "left", overflow="fold")
    for row in table.rows:
        shown.add_row(*map(_cell, row))
    return shown


def _cell(cell: tables.Cell) -> Text:
    detail = plain(f" ({cell.detail})" if cell.detail else "", "dim")
    return Text.assemble(plain(cell.text, _TONE_COLOURS[cell.tone]), detail)
