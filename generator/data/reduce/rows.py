"""The SQL that turns a source's cells into rows: what became of each, its names and its numbers."""

from dataclasses import dataclass
from enum import IntEnum

from generator.data.parse import categories, ids, numbers
from generator.data.parse.vocabulary import TOTAL_LABEL, UNREADABLE_DAY, Vocabulary, date_text
from generator.data.plan import Field, ReadPlan
from generator.data.source import Column, EveryCell, Source
from generator.data.sql import among, any_of, literal, select, trimmed, values

PLACE_DIGITS = 19  # a title has its row's place in front, so that the least is the first
PHRASE = "^ *[^0-9 ].* [^ ]"  # two words or more, and no number first
_NO_ID = ("", "null", "NULL", "n/a", "N/A", "#N/A", "NA", "None", "nan", "NaN", "(not set)", "\\N")


class RowStatus(IntEnum):
    """What became of a row. The names are those of RowCounts."""

    analysed = 0
    skipped = 1
    filtered = 2
    no_arm = 3
    in_two_arms = 4


ANALYSED = f"status = {RowStatus.analysed:d}"


@dataclass(frozen=True)
class JoinedEvents:
    relation: str  # the parsed rows, with their unit's joined fields, and `later` after its first
    through: str  # the last day that the logs cover
    rows_read: dict[str, int]  # by log


@dataclass(frozen=True)
class Rows:
    plan: ReadPlan
    source: Source
    vocabulary: Vocabulary
    notations: dict[Column, numbers.NumberFormat]
    label_column: Column | None = None  # where a total row among rows of units would have its label
    id_column: Column | None = None  # where, in one arm's file, only an unlabelled total is blank
    has_plain_ids: bool = False  # a phrase in that column is then a footnote
    events: JoinedEvents | None = None
    usual_arms: tuple[str, ...] = ()  # the commonest spellings in the first rows

    @property
    def relation(self) -> str:
        """SQL for the source's rows, each with its status, test, arm and parsed values."""
        plan, cells = self.plan, self.source.relation
        columns = {column.sql: column.sql for column in self.source.columns}
        columns["status"] = self._status()
        read_test = self._unit_id if self.vocabulary.has_respelt_tests else self._id
        columns |= {
            "test": read_test(plan.test) if plan.test else "''",
            "arm": self._name(plan.arm),
        }
        columns |= {plan.name_of(field): self._number(field) for field in plan.fields}
        columns |= {plan.name_of(field): categories.level(field) for field in plan.categories}
        columns |= zip(plan.segment_columns, map(self._name, plan.segments.values()), strict=True)
        columns |= zip(plan.stratum_columns, map(self._name, plan.strata), strict=True)
        columns |= {name: name for name in plan.trait_columns}
        if plan.cluster:
            columns["cluster_id"] = self._unit_id(plan.cluster)
        if plan.unit:
            columns["unit"] = (
                plan.unit.sql if plan.unit.kind != "text" else self._unit_id(plan.unit)
            )
        if plan.weight:
            columns["weight"] = self._number(plan.weight)
        if plan.label:
            columns["label"] = f"NULLIF(TRIM({plan.label.text}), '')"
        if plan.ordered:
            columns["place"] = "place"
            cells = f"(SELECT *, ROW_NUMBER() OVER () AS place FROM {cells}) AS numbered"
        if plan.title:
            place = f"CAST({10 ** (PLACE_DIGITS - 1)} + place AS VARCHAR)"
            columns["title"] = f"{place} || NULLIF(TRIM({plan.title.text}), '')"
        for name, column in (("moment", plan.date), ("started", plan.started)):
            if column:
                ranks = self.vocabulary.ranks[column].items() or [("?", UNREADABLE_DAY)]
                table = values(f"{name}_ranks", ("written", "ordinal"), ranks)
                cells += f" LEFT JOIN {table} ON {name}_ranks.written = {date_text(plan, column)}"
                columns[name] = f"{name}_ranks.ordinal"
        return f"({select(columns, cells)}) AS parsed"

    @property
    def analysed(self) -> str:
        """What follows FROM in a query of the analysed rows. Further conditions follow AND."""
        return f"{self.relation} WHERE {ANALYSED}"

    def _status(self) -> str:
        plan = self.plan
        kept = self.vocabulary.kept
        unplaced = [f"{self._name(plan.arm)} = ''"] if plan.arm else []
        for column in filter(None, (plan.test, plan.unit, plan.cluster, self.id_column)):
            unplaced += [f"{column.sql} IS NULL", _is_word(column, among(self._id(column), _NO_ID))]
        return f"""CASE WHEN {self._is_not_data()} OR {self._is_copy()} THEN {RowStatus.skipped:d}
            WHEN NOT COALESCE({kept}, FALSE) THEN {RowStatus.filtered:d}
            WHEN {any_of(unplaced)} THEN {RowStatus.no_arm:d} ELSE {RowStatus.analysed:d} END"""

    def _is_copy(self) -> str:
        """SQL that is true of all but one of a unit's identical rows, where those are dropped."""
        if self.plan.data.duplicates != "drop" or not self.plan.unit:
            return "FALSE"
        cells = ", ".join(column.text for column in self.source.columns)
        return f"ROW_NUMBER() OVER (PARTITION BY {cells} ORDER BY kept) > 1"

    def _is_not_data(self) -> str:
        """SQL that is true of an empty row, a repeated header, or a total under units."""
        plan = self.plan
        # In a table of counts by outcome, a total would pass for one more outcome.
        outcomes = [field.column for field in plan.fields if self._is_outcome(field)]
        total = literal(f"(?i){TOTAL_LABEL}|^(all|overall|sum)$")
        signs = [f"REGEXP_MATCHES({column.text}, {total})" for column in outcomes]
        if not self.source.sheets:
            return any_of(signs)
        telling = [plan.arm, plan.test, plan.unit, *(field.column for field in plan.fields)]
        if plan.data.arms:
            telling = [column for column in self.source.columns if column != plan.arm]
        cells = list(dict.fromkeys(filter(None, telling)))
        signs.append(" AND ".join(f"{column.sql} IS NULL" for column in cells))
        if self.id_column and self.has_plain_ids and len(cells) > 1:
            alone = " AND ".join(f"{c.sql} IS NULL" for c in cells if c != self.id_column)
            is_phrase = f"REGEXP_MATCHES({self.id_column.text}, {literal(PHRASE)})"
            signs.append(f"CASE WHEN {alone} THEN {is_phrase} ELSE FALSE END")
        if len(cells) > 1 and all(column.kind == "text" for column in cells[:2]):
            signs.append(" AND ".join(f"{c.text} = {literal(c.name)}" for c in cells[:2]))
        if plan.arm:
            signs.append(among(plan.arm.text, self.vocabulary.total_labels))
        if self.label_column:
            cell, label = self.label_column.sql, literal(f"(?i){TOTAL_LABEL}")
            signs.append(_is_word(self.label_column, f"REGEXP_MATCHES({cell}, {label})"))
        return any_of(signs)

    def _name(self, column: Column | None) -> str:
        if column is None:
            return "''"
        cases = " ".join(
            f"WHEN {column.text} = {literal(text)} THEN {literal(usual)}"
            for text, usual in sorted(self.vocabulary.respelt.get(column, {}).items())
        )
        own = f"COALESCE({column.text}, '')"
        return f"CASE {cases} ELSE {own} END" if cases else own

    @staticmethod
    def _id(column: Column | None) -> str:
        """SQL for an id, trimmed. Its letter case is kept, since that can tell ids apart."""
        if column is None:
            return "''"
        return f"COALESCE({trimmed(column.text)}, '')"

    def _unit_id(self, column: Column) -> str:
        """Like `_id`, but 1.0 is the same as 1."""
        text = column.text
        untidy = f"{text} LIKE '%0' AND ({text} LIKE '%.%' OR {text} LIKE '%,%')"
        if EveryCell.lacks_spaces not in column.every_cell:
            untidy += f" OR {text} LIKE '% ' OR {text} LIKE ' %'"
        tidied = ids.sql_without_point(f"({trimmed(text)})")
        return f"COALESCE(CASE WHEN {untidy} THEN {tidied} ELSE {text} END, '')"

    def _number(self, field: Field) -> str:
        plan, column, written = self.plan, field.column, self.notations[field.column]
        is_outcome = self._is_outcome(field)
        if field.success:
            won, missing = self.vocabulary.outcomes[field]
            value = f"""CAST(CASE WHEN {among(column.text, won)} THEN 1
                WHEN {column.sql} IS NOT NULL AND NOT {among(column.text, missing)} THEN 0
                END AS DOUBLE)"""
        elif field.reading == "flag" or is_outcome or self._is_worded(field):
            value = numbers.yes_or_no(column, written)
        else:
            value = numbers.number(column, written, percent=field.reading not in ("count", "size"))
        value = numbers.without_codes(value, column, () if field.success else field.missing)
        out_of = 100 if field.percent else written.out_of if field.reading == "share" else 1
        if out_of > 1:
            value = numbers.as_share(value, column, out_of)
        if plan.size and is_outcome:
            size = self._number(plan.size)
            return f"CASE WHEN {value} = 1 THEN {size} ELSE {value} END"
        return value

    def _is_outcome(self, field: Field) -> bool:
        """Whether rows are totals by this field's outcome, which each of a row's units had."""
        is_worded = field.reading == "count" and self.notations[field.column].is_yes_or_no
        return bool(self.plan.size and (field.success or is_worded))

    def _is_worded(self, field: Field) -> bool:
        """Whether a field is a covariate that holds yes and no."""
        return field.reading == "covariate" and self.notations[field.column].is_yes_or_no


def _is_word(ids: Column, condition: str) -> str:
    """Spares most ids a slow search for words, none of which starts with a hexadecimal digit."""
    if ids.kind != "text" or EveryCell.starts_with_digit in ids.every_cell:
        return "FALSE"
    cell = ids.sql
    return f"""CASE WHEN {cell} BETWEEN '0' AND 'G' OR {cell} BETWEEN 'a' AND 'g' OR {cell} IS NULL
        THEN FALSE ELSE {condition} END"""
