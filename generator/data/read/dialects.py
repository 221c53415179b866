"""Our SQL in another engine's dialect. sqlglot translates; this mends what it cannot."""

import sqlglot
from sqlglot import exp

_NUMBER = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})? *$'"
_SPARKS = ("spark", "databricks")
_SQLGLOT_NAMES = {"postgresql": "postgres", "mssql": "tsql", "awsathena": "athena"}


def dialect_named(engine: str) -> str | None:
    name = _SQLGLOT_NAMES.get(engine, engine)
    return name if sqlglot.Dialect.get(name) else None


def quoted(name: str, dialect: str) -> str:
    return exp.to_identifier(name, quoted=True).sql(dialect)


def translate(sql: str, dialect: str) -> str:
    tree = sqlglot.parse_one(sql, read="duckdb")
    # Only DuckDB widens a sum of 64-bit integers by itself.
    for total in list(tree.find_all(exp.Sum)):
        if isinstance(total.this, exp.TryCast):
            total.set("this", exp.cast(total.this, "DECIMAL(38, 0)", copy=False))
    if dialect in _SPARKS:  # where a cast truncates, and TRUNC is for dates
        for whole in list(tree.find_all(exp.Trunc)):
            whole.replace(exp.TryCast(this=whole.this, to=exp.DataType.build("BIGINT")))
    for attempt in reversed(list(tree.find_all(exp.TryCast))):  # the innermost first
        attempt.replace(_guarded_cast(attempt))
    if dialect == "postgres":
        # Without this fence, PostgreSQL parses a cell again wherever its value is used.
        for subquery in tree.find_all(exp.Subquery):
            if subquery.alias == "parsed":
                subquery.this.offset(0, copy=False)
    if dialect in _SPARKS:
        for window in list(tree.find_all(exp.Window)):
            if isinstance(window.this, exp.RowNumber):
                window.replace(exp.Anonymous(this="MONOTONICALLY_INCREASING_ID"))
    return tree.sql(dialect, copy=False)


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
