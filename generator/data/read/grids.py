"""Text files and worksheets as rows of cells, and where their table starts."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from generator.data.read.files import shown_path
from generator.names import find, listed, suggest
from generator.problems import Key, Problem, ProblemError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

GridRow = tuple[int, list[str]]  # its number in the file, and its cells
Wanted = Callable[[str], bool]  # whether the definition speaks of a column of this name

_DELIMITERS = ",;\t|"
_TOP_ROWS = 100
_TOP_CHARACTERS = 1 << 16
_BLOCK = 1 << 18  # small enough to stay in the processor's cache
_LONGEST_CELL = 1 << 21


class _HeaderScore(NamedTuple):
    """How much a row looks like the header. The earlier fields weigh more."""

    wanted: int
    words: int
    is_wide: bool
    earliness: int


@dataclass(frozen=True)
class Grid:
    path: Path
    lines: Callable[[], Iterator[GridRow]]
    header_line: int
    header: list[str]
    delimiter: str = ""
    sheet: str | None = None

    def body(self) -> Iterator[GridRow]:
        return (line for line in self.lines() if line[0] > self.header_line)

    def is_regular(self) -> bool:
        """Whether DuckDB can read the file in place: a header, then full rows that end alike."""
        if not self.delimiter or self.header_line > 1:
            return False
        mark, gaps = self.delimiter.encode(), len(self.header) - 1
        ordinary = bytes(set(range(256)) - set(mark + b'"\r\n'))
        with _opened(self.path, None, "rb") as file:
            header = file.readline(_LONGEST_CELL)
            ending = b"\r\n" if header.endswith(b"\r\n") else b"\n"
            if b"\r" in header.removesuffix(ending) or mark + b'  "' in file.peek(1):
                return False
            while block := file.read(_BLOCK):
                block = (block + file.readline(_LONGEST_CELL)).removesuffix(ending)
                block = block.removesuffix(ending) + ending  # an empty last line is harmless
                if b'"' in block:
                    marks = block.translate(None, ordinary)
                    while (
                        marks.count(b'"') % 2 and len(marks) < _BLOCK and (more := file.readline())
                    ):
                        marks += more.translate(None, ordinary)
                    block = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
                codes = np.frombuffer(block, np.uint8)
                rows, returns, found = (np.count_nonzero(codes == c) for c in b"\n\r" + mark)
                if not rows or found != rows * gaps or returns != rows * (len(ending) - 1):
                    return False
        return True

    def write_tidy(self, target: Path) -> None:
        """The table alone, as a regular CSV file in UTF-8."""
        width = len(self.header)
        with target.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(range(width))
            for number, cells in self.body():
                if any(cell.strip() for cell in cells[width:]):
                    cause = f"This row has {len(cells)} cells, but the header has {width}."
                    remedy = f"Put quotes around any value that holds '{self.delimiter}'."
                    raise ProblemError(Problem(cause, remedy, (), shown_path(self.path), number))
                if cells:
                    writer.writerow(cells[:width] + [""] * (width - len(cells)))


def text_grid(path: Path, encoding: str | None, wanted: Wanted) -> Grid:
    csv.field_size_limit(_LONGEST_CELL)
    with _opened(path, encoding) as file:
        top = file.read(_TOP_CHARACTERS) + file.readline(_LONGEST_CELL)
    if "\0" in top[:4]:
        raise _not_text(path, encoding)
    found = {}
    for delimiter in (mark for mark in _DELIMITERS if mark in top or mark == ","):
        reader = csv.reader(
            io.StringIO(top, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        if best := _header(((reader.line_num, cells) for cells in reader), wanted):
            found[delimiter] = best
    if not found:
        raise empty_file(path)
    delimiter = max(found, key=lambda mark: found[mark][0])
    number, header = found[delimiter][1]
    return Grid(path, partial(_text_lines, path, encoding, delimiter), number, header, delimiter)


def sheet_grid(
    path: Path, sheet: str | None, decimal: str | None, wanted: Wanted, key: Key
) -> Grid:
    """The named sheet, or else the one that has the wanted columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if sheet is not None:
            if (name := find(sheet, names)) is None:
                cause = f"'{path.name}' has no sheet '{sheet}'."
                raise ProblemError(Problem(cause, suggest(sheet, names), key))
            names = [name]
        load = partial(book.get_sheet_by_name, load_merged_cells=path.suffix.lower() != ".ods")
        sheets = {name: _sheet_lines(load(name), decimal) for name in names}
    except (CalamineError, OSError) as error:
        remedy = "Save it again as .xlsx, without a password."
        cause = f"This is not a workbook that can be read ({error})."
        raise ProblemError(Problem(cause, remedy, file=shown_path(path))) from None
    found = {name: best for name in sheets if (best := _header(sheets[name], wanted))}
    if not found:
        raise empty_file(path)
    # A sheet of notes, one cell to a row, is no rival to a table.
    ranks = {name: (fit.wanted, fit.is_wide or fit.wanted > 0) for name, (fit, _) in found.items()}
    name = max(ranks, key=ranks.__getitem__)
    rivals = [other for other in ranks if ranks[other] == ranks[name]]
    if len(rivals) > 1:
        cause = f"The data could be in any of the sheets {listed(rivals)} of '{path.name}'."
        remedy = "Name one with `data.sheet`, or give each arm its own under `data.arms`."
        raise ProblemError(Problem(cause, remedy, key))
    return Grid(path, partial(iter, sheets[name]), *found[name][1], sheet=name)


def empty_file(path: Path) -> ProblemError:
    return ProblemError(Problem("The file is empty.", "Export it again.", file=shown_path(path)))


def _header(lines: Iterable[GridRow], wanted: Wanted) -> tuple[_HeaderScore, GridRow] | None:
    """The row that names most wanted columns, else the first full row of words; and its fit."""
    top = [line for line in islice(lines, _TOP_ROWS) if any(cell.strip() for cell in line[1])]
    if not top:
        return None
    filled = [[cell for cell in cells if cell.strip()] for _, cells in top]
    usual = sorted(map(len, filled))[len(filled) * 3 // 4]

    def fit(index: int) -> _HeaderScore:
        cells = filled[index]
        words = sum(not re.match(r"[-$\s]*\d", cell) for cell in cells)
        return _HeaderScore(
            len(set(filter(wanted, cells))), min(words, usual - 1), len(cells) > 1, -index
        )

    best = max(range(len(top)), key=fit)
    return fit(best), top[best]


def _text_lines(path: Path, encoding: str | None, delimiter: str) -> Iterator[GridRow]:
    with _opened(path, encoding) as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        start = 1
        try:
            for cells in reader:
                yield reader.line_num, cells
                start = reader.line_num + 1
        except csv.Error:
            cause = "A quoted value that starts in this row is not closed properly."
            remedy = 'Close it, and double any quote inside it: "a ""big"" sale".'
            raise ProblemError(Problem(cause, remedy, file=shown_path(path), line=start)) from None


@contextmanager
def _opened(path: Path, encoding: str | None, mode: str = "rt") -> Iterator[Any]:
    """Opens a file, gzipped or not, and turns any error in reading it into a problem."""
    opener: Callable[..., Any] = gzip.open if path.suffix.lower() == ".gz" else open
    text = {"encoding": encoding or "utf-8-sig", "newline": ""} if mode == "rt" else {}
    try:
        with opener(path, mode, **text) as file:
            yield file
    except UnicodeError:
        raise _not_text(path, encoding) from None
    except LookupError:
        remedy = "Use a name such as cp1252, latin-1, utf-16 or shift_jis."
        cause = f"'{encoding}' is not a text encoding."
        raise ProblemError(Problem(cause, remedy, ("data", "encoding"))) from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        cause = f"The file cannot be read: {getattr(error, 'strerror', None) or error}."
        raise ProblemError(Problem(cause, "Export it again.", file=shown_path(path))) from None


def _not_text(path: Path, encoding: str | None) -> ProblemError:
    cause = f"The file is not {encoding or 'UTF-8'} text."
    remedy = "Save it as UTF-8, or name its encoding with `data.encoding`, like cp1252 or utf-16."
    return ProblemError(Problem(cause, remedy, file=shown_path(path)))


def _sheet_lines(sheet: "CalamineSheet", decimal: str | None) -> list[GridRow]:
    if not sheet.height:
        return []
    rows = [
        [_cell(value, decimal) for value in row] for row in sheet.to_python(skip_empty_area=False)
    ]
    # A name merged down several rows belongs to each of them. A number would be counted twice.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and not re.fullmatch(r"[-\d][\d.,]+", rows[top][left]):
                row[left] = rows[top][left]
    return list(enumerate(rows, 1))


def _cell(value: object, decimal: str | None) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal or ".")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
