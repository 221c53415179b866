"""What each column of an unknown file looks like, for `liftlog new` to propose a definition."""

import re
from dataclasses import dataclass, field

from generator.data.guards.repeated_units import looks_like_id
from generator.data.parse import numbers
from generator.data.parse.dates import looks_like_date
from generator.data.parse.vocabulary import TOTAL_LABEL, tidied
from generator.data.reduce.summaries import natural
from generator.data.source import HEAD_ROWS, SOURCE, Column, Source
from generator.data.sql import indicator, select
from generator.model.limits import MAX_ARMS
from generator.names import fold
from generator.notation import is_number

_ROWS_COMPARED = 100_000
_WHOLE = re.compile(r"\d{1,18}|[1-9]\d{0,2}(\D\d{3}){1,5}")
_PERSON = re.compile("(?i)user|visitor|customer|client|player|member|account")


@dataclass
class Profile:
    column: Column
    texts: list[str]  # from the top rows, missing values left out
    mostly_blank: bool
    distinct: list[str] = field(default_factory=list)  # from all rows; none if too many for arms
    is_unit: bool = False
    varies: bool = False  # among the rows of one unit

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def words(self) -> str:
        return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)).lower()

    @property
    def is_flag(self) -> bool:
        return bool(self.texts) and all(map(numbers.is_yes_or_no, self.distinct or self.texts))

    @property
    def is_number(self) -> bool:
        read = all(map(is_number, self.texts))
        return bool(self.texts) and read and not looks_like_id(self.name)

    @property
    def is_date(self) -> bool:
        return bool(self.texts) and all(map(looks_like_date, self.texts))

    @property
    def is_category(self) -> bool:
        other = self.is_number or self.is_flag or self.is_date or self.is_unit
        return len(self.distinct) > 1 and not other

    @property
    def whole_numbers(self) -> list[int]:
        """Empty unless every value is one."""
        whole = all(map(_WHOLE.fullmatch, self.texts))
        return [int(re.sub(r"\D", "", text)) for text in self.texts] if whole else []


def profile_columns(source: Source) -> list[Profile]:
    cells = {column.sql: column.text for column in source.columns}
    filled = " + ".join(indicator(f"{cell} IS NOT NULL") for cell in cells)
    table = f"({select(cells, SOURCE)} WHERE {filled} > 1)"  # a footnote fills one cell
    head = list(source.fetch(f"SELECT * FROM {table} LIMIT {HEAD_ROWS}"))
    profiles = []
    for column in source.columns:
        texts = [row[column.sql].strip() for row in head if row[column.sql]]
        texts = [text for text in texts if fold(text) not in numbers.NO_NUMBER]
        texts = [text for text in texts if not re.match(TOTAL_LABEL, fold(text))]
        profiles.append(profile := Profile(column, texts, len(texts) * 2 < len(head)))
        if len(set(texts)) <= MAX_ARMS:
            profile.distinct = _distinct(source, table, column)
    ids = [p for p in profiles if looks_like_id(p.name) and len(set(p.texts)) > 4]
    ids = [p for p in ids if not p.distinct or _PERSON.search(p.name)]
    if unit := min(ids, key=lambda p: not _PERSON.search(p.name), default=None):
        unit.is_unit = True
        varies = {cell: f"MIN({cell}) <> MAX({cell})" for cell in cells}
        top = f"(SELECT * FROM {table} WHERE {unit.column.sql} <> '' LIMIT {_ROWS_COMPARED})"
        by_unit = f"({select(varies, top)} GROUP BY {unit.column.sql})"
        (found,) = source.fetch(select({cell: f"BOOL_OR({cell})" for cell in cells}, by_unit))
        for profile in profiles:
            profile.varies = bool(found[profile.column.sql])
    return profiles


def _distinct(source: Source, table: str, column: Column) -> list[str]:
    names: dict[str, str] = {}
    listing = f"SELECT DISTINCT {column.sql} AS text FROM {table} WHERE text <> ''"
    for row in source.fetch(f"{listing} ORDER BY 1 LIMIT {2 * MAX_ARMS}"):
        name = fold(row["text"])
        if name not in numbers.ABSENT and not re.match(TOTAL_LABEL, name):
            names.setdefault(name, tidied(row["text"]))
    return sorted(names.values(), key=natural) if len(names) <= MAX_ARMS else []
