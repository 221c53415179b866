"""Files of any format as one table in DuckDB."""

import glob
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from generator.data.plan import ARM_COLUMN
from generator.data.read.files import shown_path
from generator.data.read.grids import Grid, Wanted, empty_file, sheet_grid, text_grid
from generator.data.read.session import Session
from generator.data.source import Column, ColumnType, RowLocation
from generator.data.sql import identifier, literal, select
from generator.definition.schema import Data
from generator.names import fold, suggest
from generator.problems import Key, Problem, ProblemError, raise_any

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")
_PARQUET = (".parquet", ".pq")


@dataclass(frozen=True)
class Part:
    """One file or sheet."""

    path: Path
    relation: str
    columns: list[Column]
    grid: Grid | None = None
    sparse: bool = False  # like JSON, which may leave out a column that has no values

    @property
    def sheet(self) -> str | None:
        return self.grid.sheet if self.grid else None


@dataclass(frozen=True)
class Stack:
    relation: str
    columns: list[Column]  # c0, c1, ...
    parts: list[Part]

    @property
    def delimiters(self) -> frozenset[str]:
        return frozenset(part.grid.delimiter if part.grid else "" for part in self.parts)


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

    def part(self, path: Path, sheet: str | None, sheet_key: Key) -> Part:
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        if not path.stat().st_size:
            raise empty_file(path)
        if suffix in _WORKBOOKS:
            return self._grid(sheet_grid(path, sheet, self.data.decimal, self.wanted, sheet_key))
        if sheet is not None:
            cause = f"'{path.name}' is not a workbook, so it has no sheets."
            raise ProblemError(Problem(cause, "Remove `sheet`.", sheet_key))
        if suffix in _PARQUET:
            relation = f"read_parquet({self._name(path)}, hive_types_autocast = false)"
            with self.session.reporting(path):
                return Part(path, relation, described(self.session, f"SELECT * FROM {relation}"))
        if suffix in _JSON:
            return self._json(path)
        return self._grid(text_grid(path, self.data.encoding, self.wanted))

    def _name(self, path: Path) -> str:
        return literal(self.session.names[path])

    def _grid(self, grid: Grid) -> Part:
        name, delimiter = self._name(grid.path), grid.delimiter
        compression = _compression(grid.path)
        if not self.data.encoding and grid.is_regular():
            self.session.grids.append(grid)
        else:
            copy = self.session.new_file(".csv")
            grid.write_tidy(copy)
            name, delimiter, compression = literal(str(copy)), ",", "none"
        cells = [f"cell{index}" for index in range(len(grid.header))]
        types = ", ".join(f"{cell}: 'VARCHAR'" for cell in cells)
        relation = f"""read_csv({name}, columns = {{{types}}}, delim = {literal(delimiter)},
            header = true, auto_detect = false, quote = '"', escape = '"', buffer_size = 8000000,
            compression = '{compression}', hive_partitioning = false)"""
        columns = [Column(title, cell) for title, cell in zip(grid.header, cells, strict=True)]
        return Part(grid.path, relation, columns, grid)

    def _json(self, path: Path) -> Part:
        name = self._name(path)
        options = f"compression = '{_compression(path)}', hive_partitioning = false"
        objects = f"read_json_objects({name}, format = 'auto', {options})"
        with self.session.reporting(path):
            listing = f"SELECT DISTINCT UNNEST(json_keys(json)) AS name FROM {objects} ORDER BY 1"
            keys = [row["name"] for row in self.session.fetch(f"{listing} LIMIT 1000")]
        if not keys:
            raise empty_file(path)
        pointers = ", ".join(
            literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in keys
        )
        texts = f"json_extract_string(json, [{pointers}])"
        if self.data.decimal == ",":
            texts = f"""list_transform(json_extract(json, [{pointers}]), lambda cell:
                CASE WHEN json_type(cell) = 'DOUBLE' THEN replace(cell, '.', ',')
                ELSE json_extract_string(cell, '$') END)"""
        columns = [Column(key, f"NULLIF(cells[{n}], '')") for n, key in enumerate(keys, 1)]
        return Part(path, f"(SELECT {texts} AS cells FROM {objects})", columns, sparse=True)


def _compression(path: Path) -> str:
    return "gzip" if path.suffix.lower() == ".gz" else "none"


def described(session: Session, query: str) -> list[Column]:
    rows = session.fetch(f"DESCRIBE {query}")
    return [
        stored_column(row["column_name"], identifier(row["column_name"]), row["column_type"])
        for row in rows
    ]


def stored_column(name: str, sql: str, type_name: str) -> Column:
    """A column that has a type in DuckDB."""
    if type_name.startswith("ENUM"):
        return Column(name, f"CAST({sql} AS VARCHAR)")
    return Column(name, sql, _kind(type_name))


def _kind(type_name: str) -> ColumnType:
    if type_name.endswith(("INT", "INTEGER")):
        return "integer"
    if type_name in ("DOUBLE", "FLOAT") or type_name.startswith("DECIMAL"):
        return "float"
    return "text" if type_name == "VARCHAR" else "boolean" if type_name == "BOOLEAN" else "other"


def _shared_kind(one: ColumnType, other: ColumnType) -> ColumnType:
    if one == other:
        return one
    return "float" if {one, other} == {"integer", "float"} else "text"


def stack(parts: list[tuple[Part, str | None]], wanted: Wanted) -> Stack:
    """The parts end to end, their columns matched by name. Each may bring its arm's name."""
    layouts = [dict(_named(part, arm)) for part, arm in parts]
    columns: dict[str, Column] = {}
    for layout in layouts:
        for key, own in layout.items():
            first = columns.setdefault(key, own)
            kind = _shared_kind(first.kind, own.kind)
            columns[key] = Column(first.name, "", kind, first.repeated or own.repeated)
    raise_any(
        Problem(
            f"This file has no column '{column.name}', though other files have.",
            suggest(column.name, (own.name for own in layout.values())),
            file=shown_path(part.path),
        )
        for (part, _), layout in zip(parts, layouts, strict=True)
        for key, column in columns.items()
        if key not in layout and wanted(column.name) and not part.sparse
    )

    def cell(layout: dict[str, Column], key: str) -> str:
        if key not in layout:
            return "NULL"
        return layout[key].text if columns[key].kind == "text" else layout[key].sql

    selects = [
        select({f"c{n}": cell(layout, key) for n, key in enumerate(columns)}, part.relation)
        for (part, _), layout in zip(parts, layouts, strict=True)
    ]
    numbered = [Column(c.name, f"c{n}", c.kind, c.repeated) for n, c in enumerate(columns.values())]
    return Stack(f"({_union(selects)})", numbered, [part for part, _ in parts])


def _union(selects: list[str]) -> str:
    """Joins queries by UNION ALL, nested by halves to stay within DuckDB's depth limit."""
    if len(selects) == 1:
        return selects[0]
    half = len(selects) // 2
    return f"({_union(selects[:half])}) UNION ALL ({_union(selects[half:])})"


def _named(part: Part, arm: str | None) -> Iterator[tuple[str, Column]]:
    names = [" ".join(column.name.strip("\ufeff").split()) for column in part.columns]
    names = [name or f"column {number}" for number, name in enumerate(names, 1)]
    keys = [fold(name) for name in names]
    for name, key, column in zip(names, keys, part.columns, strict=True):
        yield key, Column(name, column.sql, column.kind, keys.count(key) > 1)
    if arm is not None:
        yield ARM_COLUMN, Column(ARM_COLUMN, literal(arm))


def locate(session: Session, part: Part, cells: dict[str, str]) -> RowLocation | None:
    """The first row of a part that has these texts, in whichever of these columns it has."""
    texts = {fold(name): text.strip() for name, text in cells.items()}
    sought = {n: texts[key] for n, (key, _) in enumerate(_named(part, None)) if key in texts}
    if not sought:
        return None
    if part.grid:
        for number, row in part.grid.body():
            if all(n < len(row) and row[n].strip() == text for n, text in sought.items()):
                return RowLocation(shown_path(part.path), number, part.grid.sheet)
        return None
    match = " AND ".join(f"TRIM({part.columns[n].text}) = {literal(sought[n])}" for n in sought)
    numbered = f"SELECT ROW_NUMBER() OVER () AS number, {match} AS found FROM {part.relation}"
    for found in session.fetch(f"SELECT number FROM ({numbered}) WHERE found LIMIT 1"):
        return RowLocation(shown_path(part.path), found["number"])
    return None
