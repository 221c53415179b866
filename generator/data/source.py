"""The rows of an experiment as the reduction sees them, in a file or in a database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from generator.data.sql import select

if TYPE_CHECKING:
    from generator.data.session import Session

# The relation that every query starts from. Its columns are c0, c1, ..., then `kept`, which is 1
# where `data.where` holds, then t0, t1, ... for the traits.
SOURCE = "liftlog_source"
HEAD_ROWS = 1000
ColumnType = Literal["text", "integer", "float", "boolean", "other"]
Record = dict[str, Any]
Batch = Mapping[str, Sequence[Any]]  # some rows of a result, by column
T = TypeVar("T")


class EveryCell(Flag):
    """What a file's bytes show of all of a column's cells, so that SQL need not test each."""

    unknown = 0
    lacks_spaces = auto()
    lacks_plus = auto()
    starts_with_digit = auto()


@dataclass(frozen=True)
class Column:
    name: str
    sql: str
    kind: ColumnType = "text"
    repeated: bool = False  # another column has the same name
    every_cell: EveryCell = EveryCell.unknown

    @property
    def text(self) -> str:
        if self.kind == "text":
            return self.sql
        text = f"CAST({self.sql} AS VARCHAR)"
        return f"REGEXP_REPLACE({text}, '[.]0+$', '')" if self.kind == "float" else text


@dataclass(frozen=True)
class RowLocation:
    file: str
    row: int
    sheet: str | None = None


class Source(ABC):
    columns: list[Column]
    relation: str = SOURCE
    session: "Session | None" = None  # where the rows are in the local DuckDB
    logs: "Mapping[str, Source]" = {}  # of events, by name; one query can read them all
    # What separates the cells of each text file; "" for a format that stores numbers as numbers.
    delimiters: frozenset[str] = frozenset({""})
    decimal: str | None = None  # the decimal mark, where the files have been given a common one
    lost_percent_signs: bool = False  # a cell that showed 5% may reach us as 0.05
    seems_cut: bool = False  # a file seems to stop inside its last number
    sheets: int = 0  # its text files and worksheets, to which a person may have added totals

    @abstractmethod
    def fetch(self, sql: str) -> Iterator[Record]:
        """The result of a query in DuckDB's dialect."""

    def fetch_columns(self, sql: str) -> Iterator[Batch]:
        """The same, in a form that is quicker to read where there are many columns."""
        if self.session:
            yield from self.session.fetch_columns(sql)
        elif records := list(self.fetch(sql)):
            yield {name: [record[name] for record in records] for name in records[0]}

    def hold(self, sql: str) -> str:
        """A relation with the query's rows, to be read several times."""
        return f"({sql})"

    def attempt_with_doubles(
        self, names: Collection[str], work: Callable[["Source"], T]
    ) -> T | None:
        """Does some work with these columns of text read as doubles, where that is quicker.

        None if it is not, or if anything goes wrong: only the text can tell a user what.
        """
        return None

    def locate(self, cells: dict[str, str]) -> RowLocation | None:
        """The first row that has these texts in these columns, where rows have a place."""
        return None

    def head(self, columns: list[Column]) -> dict[Column, list[str]]:
        """The first values of each column, as text, blanks left out."""
        texts = {column.sql: column.text for column in columns}
        rows = list(self.fetch(f"{select(texts, self.relation)} WHERE kept = 1 LIMIT {HEAD_ROWS}"))
        return {column: [row[column.sql] for row in rows if row[column.sql]] for column in columns}
