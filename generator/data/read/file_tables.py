"""The tables that a definition's paths name, each stacked from its files, sheets or arms."""

import re
from pathlib import Path

from generator.data.needs import ColumnNeeds
from generator.data.read.column_types import TypedColumns, mentions, typed_columns
from generator.data.read.decimal_marks import with_one_mark
from generator.data.read.files import MAIN_TABLE, matching, split_at_zip
from generator.data.read.overlapping_files import refuse_overlapping_files
from generator.data.read.readers import TableReader
from generator.data.read.tables import Part, Stack, stack
from generator.data.session import Session
from generator.definition.schema import Data
from generator.names import bare_name, fold
from generator.problems import Key, Problem, ProblemError


class FileTables:
    def __init__(
        self,
        session: Session,
        data: Data,
        folder: Path,
        needs: ColumnNeeds,
        sql: str,
        supplied: dict[Key, Part],
    ) -> None:
        """`sql` is all of the user's. `supplied` tables stand in for paths, by their keys."""
        self.session, self.data, self.folder, self.needs, self.sql = (
            session,
            data,
            folder,
            needs,
            sql,
        )
        self.has_main = bool(data.path or data.arms or MAIN_TABLE in supplied)
        self.parts: list[Part] = []  # all that have been read
        self._supplied = supplied
        self._reader = TableReader(session, data, self.is_wanted)

    def typed(self, table: Stack, sql: str) -> TypedColumns:
        """The table with types for the columns that this SQL speaks of."""
        return typed_columns(self.session, table, self.data, sql, self._is_name, self.needs)

    def is_wanted(self, name: str) -> bool:
        name = fold(name.strip("\ufeff"))
        return bare_name(name) in self.needs.columns or (
            name in self.sql.lower()
            and name != ""
            and not name.isdigit()
            and mentions(self.sql, name)
        )

    def _is_name(self, column: str) -> bool:
        """Whether a column names arms, units or segments, itself or through the query's `AS`."""
        renamed = rf'(?<!\w){re.escape(column)}"?\s+(?:AS\s+)?(?:"([^"]+)"|(\w+))'
        aliases = ["".join(found) for found in re.findall(renamed, self.sql, re.IGNORECASE)]
        return any(map(self.needs.is_name, (column, *aliases)))

    def _read(self, pattern: str, key: Key, sheet: str | None, sheet_key: Key) -> list[Part]:
        if key in self._supplied:
            return [self._supplied[key]]
        _, inside_zip = split_at_zip(pattern, self.folder)
        paths = matching(pattern, self.folder, key)
        files = [file for path in paths for file in self._reader.files(path, inside_zip)]
        return [self._reader.part(file, sheet, sheet_key) for file in files]

    def _stacked(self, parts: list[Part]) -> Stack:
        self.parts += parts
        wanted = self.is_wanted
        parts, mark = with_one_mark(self.session, parts, self.needs, wanted, self.data.decimal)
        table = stack(parts, wanted, mark)
        refuse_overlapping_files(self.session, parts, self.data)
        return table

    def main(self) -> Stack:
        data = self.data
        if not data.arms:
            parts = self._read(data.path or "", MAIN_TABLE, data.sheet, ("data", "sheet"))
            return self._stacked(parts)
        parts = []
        taken: dict[tuple[object, ...], str] = {}
        every_column = [name for own in data.arms.values() for name in own.columns.values()]
        for arm, own in data.arms.items():
            key = ("data", "arms", arm)
            is_supplied = not own.path and MAIN_TABLE in self._supplied
            if not (pattern := own.path or data.path or "") and not is_supplied:
                raise ProblemError(Problem(f"Arm '{arm}' has no file.", "Add its `path`.", key))
            source = MAIN_TABLE if is_supplied else key
            for part in self._read(pattern, source, own.sheet or data.sheet, (*key, "sheet")):
                cells = (part.path, part.sheet, *sorted(map(fold, own.columns.values())))
                if (twin := taken.setdefault(cells, arm)) != arm:
                    cause = f"Arms '{twin}' and '{arm}' read the same rows."
                    remedy = "Give each its own `path`, `sheet` or `columns`."
                    raise ProblemError(Problem(cause, remedy, key))
                parts.append(part.of_arm(arm, own.columns, every_column, key))
        return self._stacked(parts)

    def other(self, pattern: str, key: Key) -> Stack:
        return self._stacked(self._read(pattern, key, None, key))
