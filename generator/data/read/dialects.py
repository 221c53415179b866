"""The engines that the reduction is tested in: their column types, and our SQL in their dialect.

sqlglot translates, and each dialect mends what it cannot.
"""

from abc import ABC, abstractmethod

import sqlglot
from sqlglot import exp

from generator.data.source import ColumnType

_NUMBER = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})? *$'"
TypedCell = tuple[ColumnType, str]  # a column's kind, and SQL for it in the engine's dialect


class Dialect(ABC):
    name: str  # in sqlglot
    types: dict[object, TypedCell]  # by the cursor's code for the type; {} stands for the column
    as_text: str  # for every other type
    before_joins: tuple[str, ...] = ()  # settings, for where large tables are joined

    def cell(self, column: str, code: object) -> TypedCell:
        kind, sql = self.types.get(code, ("text", self.as_text))
        return kind, sql.format(exp.to_identifier(column, quoted=True).sql(self.name))

    def translate(self, sql: str) -> str:
        tree = sqlglot.parse_one(sql, read="duckdb")
        # Only DuckDB widens a sum of 64-bit integers by itself.
        for total in list(tree.find_all(exp.Sum)):
            if isinstance(total.this, exp.TryCast):
                total.set("this", exp.cast(total.this, "DECIMAL(38, 0)", copy=False))
        self._mend(tree)
        for attempt in reversed(list(tree.find_all(exp.TryCast))):  # the innermost first
            attempt.replace(_guarded_cast(attempt))
        return tree.sql(self.name, copy=False)

    @abstractmethod
    def _mend(self, tree: exp.Expr) -> None: ...


class _PostgreSQL(Dialect):
    name = "postgres"
    as_text = "CAST({} AS TEXT)"
    # It cannot guess how many rows parsed cells leave, and would compare every pair of them.
    before_joins = ("SELECT set_config('enable_nestloop', 'off', true)",)
    types = {  # by the OIDs in pg_type, which are fixed for built-in types
        16: ("boolean", "{}"),
        **dict.fromkeys((20, 21, 23), ("integer", "{}")),
        **dict.fromkeys((701, 1700), ("float", "NULLIF({}, 'NaN')")),  # double, numeric
        700: ("float", "NULLIF({}::text::float8, 'NaN')"),  # real: 0.1, not 0.100000001
        790: ("float", "{}::numeric"),  # money
        **dict.fromkeys((114, 3802), ("text", "({} #>> '{{}}')")),  # json: a string loses its ""
        **dict.fromkeys((1082, 1114, 1184, 2950), ("other", "{}")),  # dates, times and uuid
    }

    def _mend(self, tree: exp.Expr) -> None:
        # Without this fence, PostgreSQL parses a cell again wherever its value is used.
        for subquery in tree.find_all(exp.Subquery):
            if subquery.alias in ("parsed", "pieces", "matched", "joined"):
                subquery.this.offset(0, copy=False)


class _SparkDialect(Dialect):
    name = "spark"
    as_text = "CAST({} AS STRING)"
    types = {
        "boolean": ("boolean", "{}"),
        **dict.fromkeys(("byte", "short", "integer", "long"), ("integer", "{}")),
        "decimal": ("float", "{}"),
        "double": ("float", "NANVL({}, NULL)"),
        "float": ("float", "NANVL(DOUBLE(STRING({})), NULL)"),
        **dict.fromkeys(("date", "timestamp", "timestamp_ntz", "binary"), ("other", "{}")),
    }

    def _mend(self, tree: exp.Expr) -> None:
        for attempt in list(tree.find_all(exp.TryCast)):  # other engines round a fraction
            if isinstance(attempt.this, exp.Mul) and attempt.to.is_type("BIGINT"):
                attempt.set("this", exp.Anonymous(this="RINT", expressions=[attempt.this]))
        for whole in list(tree.find_all(exp.Trunc)):  # a cast truncates, and TRUNC is for dates
            whole.replace(exp.TryCast(this=whole.this, to=exp.DataType.build("BIGINT")))
        for window in list(tree.find_all(exp.Window)):
            # Spark will not number rows that are given no order.
            if isinstance(window.this, exp.RowNumber) and not window.args.get("order"):
                window.replace(exp.Anonymous(this="MONOTONICALLY_INCREASING_ID"))


DIALECTS = {dialect.name: dialect for dialect in (_PostgreSQL(), _SparkDialect())}


def _guarded_cast(attempt: exp.TryCast) -> exp.Case:
    """TRY_CAST, which some engines lack, as a CASE: text to a float, or a float to an integer."""
    value = attempt.this
    if isinstance(value, exp.Case):  # a cast that has been guarded already
        return value
    if attempt.to.is_type("BIGINT"):
        fits: exp.Condition = exp.Abs(this=value.copy()) < 9 * 10**18
    else:
        fits = exp.RegexpLike(this=exp.paren(value), expression=sqlglot.parse_one(_NUMBER))
    return exp.case().when(fits, exp.Cast(this=value, to=attempt.to), copy=False)
