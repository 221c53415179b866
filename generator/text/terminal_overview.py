"""A collection in the terminal: the overview's findings, without its table of tests."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from generator.model.collection import Overview
from generator.names import listed
from generator.text.collection.faults import reasons_skipped, tests_by_check
from generator.text.collection.findings import verdict_shares
from generator.text.collection.topics import topics
from generator.text.numbers import counted, lift
from generator.text.terminal import plain, print_parts


def print_overview(overview: Overview) -> None:
    print_parts(_parts(overview))


def _parts(overview: Overview) -> Iterator[RenderableType]:
    yield plain(overview.title, "bold")
    yield plain(overview.text)
    yield _grid(verdict_shares(overview))
    for topic in topics(overview):
        yield Text.assemble((f"{topic.question}\n", "bold"), plain(topic.text))
        if topic.name == "faults":
            for group in tests_by_check(overview):
                yield plain(f"{group.text}: {listed(group.ids)}")
        if topic.name == "traits":
            yield _grid(
                (
                    name,
                    lift(trait.lift, trait.interval),
                    lift.interval(trait.interval),
                    counted(trait.tests, "test"),
                )
                for name, trait in overview.traits.items()
            )
    remedies = {row.reason: f"\n{row.remedy}" for row in overview.rows if row.remedy}
    for reason, which in reasons_skipped(overview):
        said = f"{reason} ({which}){remedies.get(reason, '')}"
        yield Text.assemble(("Not analysed: ", "bold"), plain(said))


def _grid(rows: Iterator[tuple[str, ...]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    for name, *figures in rows:
        grid.add_row(plain(name), *(Text(figure, justify="right") for figure in figures))
    return grid
