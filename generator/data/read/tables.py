"""Files and sheets joined end to end as one table, their columns matched by name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from generator.data.plan import ARM_COLUMN
from generator.data.read.grids import Grid, Wanted
from generator.data.session import Session
from generator.data.source import Column, ColumnType, RowLocation
from generator.data.sql import identifier, literal, select
from generator.locations import shown_path
from generator.names import bare_name, fold, suggest
from generator.problems import Key, Problem, ProblemError, raise_any


@dataclass(frozen=True)
class Part:
    """One file or sheet."""

    path: Path
    relation: str
    columns: list[Column]  # in the file's order
    grid: Grid | None = None
    sparse: bool = False  # like JSON, which may leave out a column that has no values
    is_plain: bool = False  # its numbers cannot have a decimal comma
    unused: frozenset[int] = frozenset()  # the places of columns that are left out
    arm: str | None = None  # where `data.arms` says that all its rows are in one

    @property
    def sheet(self) -> str | None:
        return self.grid.sheet if self.grid else None

    @property
    def delimiter(self) -> str:
        return self.grid.delimiter if self.grid else ""

    def layout(self) -> dict[str, Column]:
        """The columns in use, by their folded names."""
        return {fold(column.name): column for _, column in self.named()}

    def of_arm(self, arm: str, own: dict[str, str], others: list[str], key: Key) -> "Part":
        """One arm's rows, with its `own` columns under common names and other arms' left out."""
        places = {bare_name(column.name): place for place, column in self.named()}
        columns, cells = list(self.columns), []
        for common, name in own.items():
            if (place := places.get(bare_name(name))) is None:
                remedy = suggest(name, (column.name for _, column in self.named()))
                cause = f"The data has no column '{name}'."
                raise ProblemError(Problem(cause, remedy, (*key, "columns", common)))
            columns[place] = replace(columns[place], name=common)
            cells.append(f"TRIM({columns[place].text}) <> ''")
        foreign = set(map(bare_name, others)) - set(map(bare_name, own.values()))
        unused = self.unused | {places[name] for name in foreign & places.keys()}
        # One arm's column may be shorter than another's.
        relation = f"(FROM {self.relation} WHERE {' OR '.join(cells)})" if own else self.relation
        return replace(self, relation=relation, columns=columns, unused=unused, arm=arm)

    def named(self) -> Iterator[tuple[int, Column]]:
        """The columns in use, by their places, with tidy names."""
        names = {
            place: " ".join(column.name.strip("\ufeff").split()) or f"column {place + 1}"
            for place, column in enumerate(self.columns)
            if place not in self.unused
        }
        keys = [fold(name) for name in names.values()]
        for place, name in names.items():
            repeated = keys.count(fold(name)) > 1
            yield place, replace(self.columns[place], name=name, repeated=repeated)


@dataclass(frozen=True)
class Stack:
    relation: str
    columns: list[Column]  # c0, c1, ...
    parts: list[Part]
    decimal: str | None = None  # its decimal mark, where that is known before its cells are read

    @property
    def delimiters(self) -> frozenset[str]:
        return frozenset(part.delimiter for part in self.parts)


def described(session: Session, relation: str) -> list[Column]:
    types = session.types(relation).items()
    return [stored_column(name, identifier(name), type_name) for name, type_name in types]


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


def stack(parts: list[Part], wanted: Wanted, decimal: str | None) -> Stack:
    layouts = [part.layout() for part in parts]
    for part, layout in zip(parts, layouts, strict=True):
        if part.arm is not None:
            layout[ARM_COLUMN] = Column(ARM_COLUMN, literal(part.arm))
    columns: dict[str, Column] = {}
    for layout in layouts:
        for key, own in layout.items():
            first = columns.setdefault(key, own)
            kind = _shared_kind(first.kind, own.kind)
            known = first.every_cell & own.every_cell
            columns[key] = Column(first.name, "", kind, first.repeated or own.repeated, known)
    raise_any(
        Problem(
            f"This file has no column '{column.name}', though other files have.",
            suggest(column.name, (own.name for own in layout.values())),
            file=shown_path(part.path),
        )
        for part, layout in zip(parts, layouts, strict=True)
        for key, column in columns.items()
        if key not in layout and wanted(column.name) and not part.sparse
    )

    def cell(layout: dict[str, Column], key: str) -> str:
        if key not in layout:
            return "NULL"
        return layout[key].text if columns[key].kind == "text" else layout[key].sql

    selects = [
        select({f"c{n}": cell(layout, key) for n, key in enumerate(columns)}, part.relation)
        for part, layout in zip(parts, layouts, strict=True)
    ]
    numbered = [replace(column, sql=f"c{n}") for n, column in enumerate(columns.values())]
    return Stack(f"({union(selects)})", numbered, parts, decimal)


def union(selects: list[str]) -> str:
    """Joins queries by UNION ALL, nested by halves to stay within DuckDB's depth limit."""
    if len(selects) == 1:
        return selects[0]
    half = len(selects) // 2
    return f"({union(selects[:half])}) UNION ALL ({union(selects[half:])})"


def locate(session: Session, part: Part, cells: dict[str, str]) -> RowLocation | None:
    """The first row of a part that has these texts, in whichever of these columns it has."""
    texts = {fold(name): text.strip() for name, text in cells.items()}
    sought = {n: texts[fold(c.name)] for n, c in part.named() if fold(c.name) in texts}
    if not sought or (part.arm and fold(texts.get(ARM_COLUMN, part.arm)) != fold(part.arm)):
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
