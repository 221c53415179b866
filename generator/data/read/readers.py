"""Opens a file of any format as a relation in DuckDB."""

import codecs
import glob
import os
import re
import shutil
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from generator.data.read import archives, formats
from generator.data.read.byte_scan import scan
from generator.data.read.delimited import TextGrid, text_grid
from generator.data.read.files import DataFile
from generator.data.read.grids import Grid, Wanted
from generator.data.read.parquet_zones import zones_of
from generator.data.read.tables import Part, described
from generator.data.read.text_files import encoding_of, opened_text
from generator.data.read.workbooks import sheet_grid
from generator.data.session import Session
from generator.data.source import Column
from generator.data.sql import literal
from generator.definition.schema import Data
from generator.names import fold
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
            part = self._parquet(file)
        elif file.suffix in formats.JSON:
            part = self._json(file)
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
        file, delimiter = grid.file, grid.delimiter
        if regular := scan(grid) if isinstance(grid, TextGrid) else None:
            self.session.row_checks.append(partial(grid.write_csv, Path(os.devnull)))
        else:
            file, delimiter = self._scratch_file(".csv"), ","
            grid.write_csv(file.stored)
        cells = [f"cell{index}" for index in range(len(grid.header))]
        types = ", ".join(f"{cell}: 'VARCHAR'" for cell in cells)
        relation = f"""read_csv({_arguments(file)}, columns = {{{types}}}, header = true,
            delim = {literal(delimiter)}, auto_detect = false, quote = '"', escape = '"',
            buffer_size = 8000000)"""
        columns = [Column(title, cell) for title, cell in zip(grid.header, cells, strict=True)]
        is_plain = bool(regular and delimiter == "," and not regular.has_quotes)
        digits = bool(regular and regular.starts_with_digits)
        return Part(grid.file.path, relation, columns, grid, is_plain=is_plain, is_numbered=digits)

    def _is_on_its_side(self, grid: Grid) -> bool:
        data, size = self.data, fold(self.data.size or "")
        if not size or data.query or any(own.columns for own in data.arms.values()):
            return False
        labels = {fold(cells[0]) for _, cells in grid.top if len(cells) > 2}
        return size in labels and size not in map(fold, grid.header)

    def _parquet(self, file: DataFile) -> Part:
        name = literal(str(file.stored))
        relation = f"read_parquet({name}, hive_types_autocast = false)"
        with self.session.reporting(file.path):
            columns = described(self.session, relation)
            has_times = any(column.kind == "other" for column in columns)
            zones = zones_of(self.session, name) if has_times else {}
        columns = [in_zone(c, zones[c.name]) if c.name in zones else c for c in columns]
        is_plain = all(c.kind != "text" or not self.wanted(c.name) for c in columns)
        return Part(file.path, relation, columns, is_plain=is_plain)

    def _json(self, file: DataFile) -> Part:
        utf8 = file
        encoding = encoding_of(file, self.data)
        with file.stored.open("rb") as stored:
            is_marked = stored.read(3) == codecs.BOM_UTF8  # DuckDB finds no array behind the mark
        if encoding != "utf-8" or is_marked:
            utf8 = self._scratch_file(".json")
            with opened_text(file, encoding) as text, utf8.stored.open("w", encoding="utf-8") as to:
                shutil.copyfileobj(text, to)
        objects = f"read_json_objects({_arguments(utf8)}, format = 'auto')"
        with self.session.reporting(file.path):
            listing = f"SELECT DISTINCT UNNEST(json_keys(json)) AS name FROM {objects} ORDER BY 1"
            keys = [row["name"] for row in self.session.fetch(f"{listing} LIMIT 1000")]
            nested = self._nested_keys(objects)
        if not keys:
            raise file.empty()
        paths = {key: _pointer(key) for key in keys}
        if any(self.wanted(name) for name in nested) or not any(map(self.wanted, keys)):
            paths = paths | nested | paths
        pointers = ", ".join(map(literal, paths.values()))
        texts = f"json_extract_string(json, [{pointers}])"
        if self.data.decimal == ",":
            texts = f"""list_transform(json_extract(json, [{pointers}]), lambda cell:
                CASE WHEN json_type(cell) = 'DOUBLE' THEN replace(cell, '.', ',')
                ELSE json_extract_string(cell, '$') END)"""
        columns = [Column(key, f"NULLIF(cells[{n}], '')") for n, key in enumerate(paths, 1)]
        relation = f"(SELECT {texts} AS cells FROM {objects})"
        return Part(file.path, relation, columns, sparse=True, is_plain=True)

    def _nested_keys(self, objects: str) -> dict[str, str]:
        """Pointers by names like properties.variant, for the objects that the first rows hold."""
        first = f"(SELECT json FROM {objects} LIMIT 1000) AS first, json_each(first.json) AS own"
        holders = f"SELECT DISTINCT own.key FROM {first} WHERE own.type = 'OBJECT' ORDER BY 1"
        found = {}
        for outer in [row["key"] for row in self.session.fetch(holders)]:
            keys = f"UNNEST(json_keys(json, {literal(_pointer(outer))}))"
            listing = f"SELECT DISTINCT {keys} AS name FROM {objects} ORDER BY 1 LIMIT 200"
            for row in self.session.fetch(listing):
                found[f"{outer}.{row['name']}"] = _pointer(outer, row["name"])
        return found

    def _scratch_file(self, suffix: str) -> DataFile:
        path = self.session.new_file(suffix)
        return DataFile(path, path)

    def _copies(self, part: Part, file: DataFile) -> frozenset[int]:
        """The columns that repeat an earlier one's name and every one of its cells."""
        places = defaultdict(list)
        is_small = file.stored.stat().st_size < _SMALL_FILE  # a pass for unused ones is cheap
        for place, column in enumerate(part.columns):
            if column.name.strip() and (is_small or self.wanted(column.name)):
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


def in_zone(column: Column, zone: str) -> Column:
    """A column of instants as text with the zone's offsets, like 2026-03-01 20:00:00-08:00."""
    utc = f"timezone('UTC', {column.sql})"
    if fixed := re.fullmatch(r"([-+])(\d\d):?(\d\d)", zone):
        local = f"({utc} {fixed[1]} INTERVAL {int(fixed[2]) * 60 + int(fixed[3])} MINUTE)"
    else:
        local = f"timezone({literal(zone)}, {column.sql})"
    ahead = f"date_diff('minute', {utc}, {local})"
    sign = f"CASE WHEN {ahead} < 0 THEN '-' ELSE '+' END"
    offset = f"printf('%s%02d:%02d', {sign}, abs({ahead}) // 60, abs({ahead}) % 60)"
    return Column(column.name, f"(CAST({local} AS VARCHAR) || {offset})")


def _pointer(*keys: str) -> str:
    """A JSON Pointer (RFC 6901)."""
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)


def _arguments(file: DataFile) -> str:
    """How DuckDB's readers of text are to open a file."""
    compression = "gzip" if file.is_gzipped else "none"
    return f"{literal(str(file.stored))}, compression = '{compression}', hive_partitioning = false"
