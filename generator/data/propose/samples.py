"""The tables that some files hold, with a sample of each one's rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from generator.data.needs import ColumnNeeds
from generator.data.parse.vocabulary import is_total_label
from generator.data.propose.model import Given, Value
from generator.data.propose.profiles import CellText, Profile
from generator.data.read.archives import members
from generator.data.read.delimited import text_grids
from generator.data.read.files import DataFile
from generator.data.read.formats import JSON, PARQUET, WORKBOOKS
from generator.data.read.grids import is_value
from generator.data.read.opening import open_source
from generator.data.read.workbooks import visible_sheets
from generator.data.source import SOURCE, Source
from generator.data.sql import select
from generator.definition.schema import Data, Experiment
from generator.definition.validation import validate
from generator.locations import path_from
from generator.names import bare_name
from generator.notation import is_number
from generator.problems import ProblemError, Problems

_MOST_CELLS = 600_000
_MOST_ROWS = 30_000
_RUNS = 20
_LEAST_ROWS = 10
_LEAST_SUM = 100  # a smaller one may match by chance

ColumnCells = dict[str, list[CellText]]  # by the column's name


@dataclass(frozen=True)
class TableSample:
    path: str  # as the definition will have it
    sheet: str | None
    cells: ColumnCells
    heading: str = ""  # tells apart the tables of one text file

    @property
    def name(self) -> str:
        return self.heading or self.sheet or PurePosixPath(self.path.removesuffix(".gz")).stem

    @cached_property
    def columns(self) -> list[Profile]:
        return profiles_of(self.cells)

    @property
    def source(self) -> dict[str, Value]:
        return {"path": self.path} | ({"sheet": self.sheet} if self.sheet else {})


def profiles_of(cells: ColumnCells) -> list[Profile]:
    return [Profile(name, column) for name, column in cells.items()]


def samples_of(file: Path, folder: Path, given: Given) -> list[TableSample]:
    """A file's tables: its sheets, the files in it, or just itself."""
    if file.name in given.frames:
        return [TableSample(file.name, None, read_cells({"path": file.name}, folder, given))]
    samples, problems = [], Problems()
    headers = _headers(file, given)
    for path, sheet in _places(file, path_from(folder.resolve(), file.resolve()), given.sheet):
        for header in headers:
            with problems.gathering():  # a sheet of notes or a zip's readme may be no table
                cells = read_cells(TableSample(path, sheet, {}).source, folder, given, header)
                heading = ", ".join(filter(None, header)) if len(headers) > 1 else ""
                samples.append(TableSample(path, sheet, cells, heading))
    filled = [sample for sample in samples if any(sample.cells.values())]
    wide = [sample for sample in filled if len(sample.cells) > 1]
    if not wide and problems.found and not filled:
        raise ProblemError(problems.found[0])
    return wide or filled or samples


def _places(file: Path, path: str, sheet: str | None) -> Iterator[tuple[str, str | None]]:
    suffix = file.suffix.lower()
    if suffix == ".zip" and len(names := members(file)) > 1:
        yield from ((f"{path}/{name}", sheet) for name in names)
    elif suffix in WORKBOOKS and not sheet and len(names := visible_sheets(file)) > 1:
        yield from ((path, name) for name in names)
    else:
        yield path, sheet


def _headers(file: Path, given: Given) -> list[list[str]]:
    """The columns of each table, where a text file has several."""
    opened, grids = DataFile(file, file), []
    if opened.suffix not in (*WORKBOOKS, *PARQUET, *JSON, ".zip"):
        with suppress(ProblemError):  # reading its cells will say why
            grids = text_grids(opened, Data(encoding=given.encoding), lambda _: False)
    if len(grids) < 2:
        return [[]]
    # A few labels with their values are a report's title, and no table.
    tables = [g for g in grids if sum(map(bool, g.header)) > 2 or len(g.sample) >= _LEAST_ROWS]
    return [grid.header for grid in tables or grids]


def read_cells(
    source: Mapping[str, Value], folder: Path, given: Given, header: Sequence[str] = ()
) -> ColumnCells:
    data = validate(Data, {**source, "encoding": given.encoding, "hidden_rows": "include"})
    bare = Experiment.model_construct(title="", metrics={}, data=data)
    needs = ColumnNeeds(frozenset(map(bare_name, header)), frozenset(), ordered=True)
    with open_source(bare, data, folder, given.frames.get(data.path or ""), needs) as rows:
        return _sampled(rows)


def _sampled(source: Source) -> ColumnCells:
    """A long table gives runs of rows, evenly spaced, since it may be sorted by arm."""
    cells = {column.sql: column.text for column in source.columns}
    numbered = select(cells | {"place": "ROW_NUMBER() OVER () - 1"}, SOURCE)
    (size,) = source.fetch(f"SELECT COUNT(*) AS row_count FROM {SOURCE}")
    run = max(min(_MOST_ROWS, _MOST_CELLS // len(cells)) // _RUNS, 1)
    stride = max(size["row_count"] // _RUNS, run)
    found = source.fetch(f"SELECT * FROM ({numbered}) WHERE place % {stride} < {run}")
    header = [column.name for column in source.columns]
    rows = [[row[cell] for cell in cells] for row in found]
    rows = [row for row in rows if row != header and not _is_aside(row)]
    if rows and _is_footer(rows[-1], rows[:-1]):
        del rows[-1]
    if rows and _gives_units(rows[0], rows[1:]):
        del rows[0]
    if rows and _is_summary(rows[0], rows[1:]):
        del rows[0]
    elif rows and _is_summary(rows[-1], rows[:-1]):
        del rows[-1]
    holders = {name.partition(".")[0] for name in header if "." in name}  # of JSON's nested keys
    cells_by_name = {name: [row[n] for row in rows] for n, name in enumerate(header)}
    return {
        name: own
        for name, own in cells_by_name.items()
        if name not in holders or not any(cell.startswith("{") for cell in filter(None, own))
    }


def _is_aside(row: list[CellText]) -> bool:
    """Whether a row is a total, or a footnote, which fills one cell with words."""
    texts = [cell.strip() for cell in row if cell]
    if not texts or (len(texts) == 1 < len(row) and " " in texts[0]):
        return True
    return any(is_total_label(text) for text in texts[:2])


def _gives_units(row: list[CellText], rest: list[list[CellText]]) -> bool:
    """Whether a row under the header has no label, and has words or signs over numbers."""
    if len(rest) < 2 or row[0] or any(map(is_value, filter(None, row))):
        return False
    pairs = (zip(row, other, strict=True) for other in rest[:_LEAST_ROWS])
    return all(any(a and b and is_number(b) for a, b in own) for own in pairs)


def _is_footer(row: list[CellText], rest: list[list[CellText]]) -> bool:
    """Whether the last row is one word, like Confidential, that its column has nowhere else."""
    word, *others = row
    is_alone = len(others) > 1 and not any(others) and not is_value(word or "")
    return is_alone and all(other[0] != word for other in rest)


def _is_summary(row: list[CellText], rest: list[list[CellText]]) -> bool:
    """Whether a row has no label where the rest have, and adds them up."""
    if len(rest) < 2 or all(row):
        return False
    columns = [Profile("", cells) for cells in zip(row, *rest, strict=True)]
    unlabelled = any(not c.is_number and not c.cells[0] and all(c.cells[1:]) for c in columns)
    counts = (c.known_numbers for c in columns if c.cells[0] and c.is_count and not c.is_flag)
    return unlabelled and any(own[0] == sum(own[1:]) > _LEAST_SUM for own in counts)
