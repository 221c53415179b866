"""The part of an index or a tag's page that reads its tests together."""

from collections.abc import Sequence

from generator.collection.programme.analysis import ProgrammeTest, read_programme
from generator.collection.programme.totals import Launch
from generator.model.site import ProgrammeSection
from generator.pages.collection.table import ResultTable, lines_script, rows_csv
from generator.pages.page import Page
from generator.text.collection import programme as words
from generator.text.numbers import count

_FEWEST_FOR_A_TABLE = 6  # fewer are a plain list, with no rates
_MOST_CURRENT = 6  # running tests, and planned ones, above the table


def render_programme(page: Page, tests: Sequence[ProgrammeTest]) -> ProgrammeSection:
    """`tests` are the newest first."""
    programme = read_programme(tests)
    overview, entries = programme.overview, {test.row.id: test.entry for test in tests}
    values = {
        "entries": entries,
        "totals": list(map(words.total_line, programme.totals)),
        "correction": words.on_correction(programme),
        "assumptions": words.assumptions(programme),
        "omitted": {words.OMISSIONS[why]: ids for why, ids in programme.omitted.items()},
        "launch_sources": words.sources(
            test.source for test in tests if isinstance(test.launch, Launch)
        ),
        "csv": page.add("results.csv", rows_csv(overview.rows, separate=True)),
    }
    if len(tests) < _FEWEST_FOR_A_TABLE:
        html = page.render("archive/worth.html", **values) if programme.totals else ""
        return ProgrammeSection(str(html), page.files, lists_tests=False)
    table = ResultTable(overview, entries=entries)
    lines = table.lines(lambda id: page.link(entries[id].url))
    current = {
        status: [test.entry for test in tests if test.entry.status == status]
        for status in ("running", "planned")
    }
    html = page.render(
        "archive/programme.html",
        finding=words.finding(programme),
        figures=list(words.key_figures(programme)),
        verdicts=words.tally(programme),
        current={status: found for status, found in current.items() if found},
        sources=words.sources(test.source for test in tests),
        most_current=_MOST_CURRENT,
        lines=lines[: page.theme.site.per_page],
        columns=table.columns,
        menus=table.menus(),
        scale=table.scale,
        total=count(len(lines)),
        script=page.add("assets/tests.js", lines_script(lines)),
        **values,
    )
    return ProgrammeSection(str(html), page.files, lists_tests=True)
