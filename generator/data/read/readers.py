"""Opens a file of any format as a relation in DuckDB."""

import glob
import os
import shutil
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from generator.data.read import archives, formats
from generator.data.read.byte_scan import copy_regular_rows, scan
from generator.data.read.delimited import TextGrid, text_grid
from generator.data.read.files import DataFile
from generator.data.read.grids import Grid, Wanted
from generator.data.read.json_files import json_part
from generator.data.read.parquet_files import parquet_part
from generator.data.read.tables import Part
from generator.data.read.text_files import reader_arguments
from generator.data.read.workbooks import sheet_grid
from generator.data.session import Session
from generator.data.source import Column, EveryCell
from generator.data.sql import literal
from generator.definition.schema import Data
from generator.names import bare_name, fold
from generator.problems import Key, Problem, ProblemError

_SMALL_FILE = 10_000_000  # bytes


def readable_path(path: Path, scratch: Path) -> str:
    """A name that DuckDB takes literally: it would expand the brackets in 'data [1].csv'."""
    name = os.fsencode(os.path.abspath(path)).decode("utf-8", "replace")
    if glob.has_magic(name) or "\ufffd" in name:
        suffixes = "".join(filter(str.isalnum, path.suffix))
        return str(shutil.copyfile(path, scratch / f"copy{len(os.listdir(scratch))}.{suffixes}"))
    return name


class TableReader:
    def __init__(self, session: Session, data: Data, wanted: Wanted) -> None:
        self.session = session
        self.data = data
        self.wanted = wanted

    def files(self, path: Path, inside_zip: str | None) -> list[DataFile]:
        """The file at a path, or the files that it holds if it is a zip."""
        file = DataFile(path, Path(self.session.names[path]))
        if file.suffix != ".zip":
            return [file]
        formats.refuse_unreadable(file)
        return archives.unpack(file, inside_zip, self.session.new_file(""))

    def part(self, file: DataFile, sheet: str | None, sheet_key: Key) -> Part:
        formats.refuse_unreadable(file)
        if file.suffix in formats.WORKBOOKS:
            part = self._grid(sheet_grid(file, sheet, self.data, self.wanted, sheet_key))
        elif sheet is not None:
            cause = f"'{file.path.name}' is not a workbook, so it has no sheets."
            raise ProblemError(Problem(cause, "Remove `sheet`.", sheet_key))
        elif file.suffix == ".zip":
            raise file.error("This is a zip inside a zip.", "Unpack the outer one.")
        elif file.suffix in formats.PARQUET:
            part = parquet_part(self.session, file, self.wanted)
        elif file.suffix in formats.JSON:
            part = json_part(self.session, file, self.data, self.wanted)
        else:
            part = self._grid(text_grid(file, self.data, self.wanted))
        if self.data.transpose and not part.grid:
            cause = f"'{file.path.name}' is neither a text table nor a sheet, so it is not turned."
            raise ProblemError(Problem(cause, "Remove `transpose`.", ("data", "transpose")))
        return replace(part, unused=self._copies(part, file))

    def _grid(self, grid: Grid) -> Part:
        if self.data.transpose:
            grid = grid.transposed()
        elif self._is_on_its_side(grid):
            cause = f"'{self.data.size}' names a row, and not a column."
            remedy = "If each arm has a column, set `data.transpose: true`."
            raise ProblemError(Problem(cause, remedy, ("data", "size")))
        regular = scan(grid) if isinstance(grid, TextGrid) else None
        pieces = [(grid.file, grid.delimiter)] if regular else self._tidied(grid)
        if isinstance(grid, TextGrid):
            self.session.row_checks.append(partial(grid.write_csv, Path(os.devnull)))
        known = regular.every_cell if regular else EveryCell.unknown
        columns = []
        for place, title in enumerate(grid.header):
            columns.append(Column(title, f"cell{place}", every_cell=known))
            known &= ~EveryCell.starts_with_digit
        is_plain = bool(regular and grid.delimiter == "," and not regular.has_quotes)
        return Part(grid.file.path, csv_relation(pieces, columns), columns, grid, is_plain=is_plain)

    def _tidied(self, grid: Grid) -> list[tuple[DataFile, str]]:
        """The table in regular files, with their delimiters. Python parses as little as it can."""
        top, rest = self.session.new_file(".csv"), self.session.new_file(".csv")
        if isinstance(grid, TextGrid) and (last_line := copy_regular_rows(grid, top)):
            grid.write_csv(rest, grid.body_below(last_line))
            return [(DataFile(top, top), grid.delimiter), (DataFile(rest, rest), ",")]
        grid.write_csv(rest)
        return [(DataFile(rest, rest), ",")]

    def _is_on_its_side(self, grid: Grid) -> bool:
        data, size = self.data, bare_name(self.data.size or "")
        if not size or data.query or any(own.columns for own in data.arms.values()):
            return False
        labels = {bare_name(cells[0]) for _, cells in grid.top if len(cells) > 2}
        return size in labels and size not in map(bare_name, grid.header)

    def _copies(self, part: Part, file: DataFile) -> frozenset[int]:
        """The columns that repeat an earlier one's name and every one of its cells."""
        places = defaultdict(list)
        is_cheap = is_small(file)  # to make a pass for columns that are not used
        for place, column in enumerate(part.columns):
            if column.name.strip() and (is_cheap or self.wanted(column.name)):
                places[fold(column.name)].append(place)
        copies = set()
        for first, *others in places.values():
            for other in others:
                one, two = (f"COALESCE(TRIM({part.columns[n].text}), '')" for n in (first, other))
                # A row of totals often labels only the first of the two.
                differ = f"{one} <> {two} AND {two} <> ''"
                if not list(self.session.fetch(f"FROM {part.relation} WHERE {differ} LIMIT 1")):
                    copies.add(other)
        return frozenset(copies)


def is_small(file: DataFile) -> bool:
    return file.stored.stat().st_size < _SMALL_FILE


def csv_relation(pieces: list[tuple[DataFile, str]], columns: list[Column]) -> str:
    """The rows of regular files, each given with its delimiter."""
    types = ", ".join(f"{c.sql}: '{'DOUBLE' if c.kind == 'float' else 'VARCHAR'}'" for c in columns)
    reads = (
        f"""FROM read_csv({reader_arguments(file)}, columns = {{{types}}}, header = true,
        delim = {literal(delimiter)}, auto_detect = false, quote = '"', escape = '"',
        buffer_size = 8000000)"""
        for file, delimiter in pieces
    )
    return f"({' UNION ALL '.join(reads)})"
