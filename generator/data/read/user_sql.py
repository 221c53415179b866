"""Runs a user's query and conditions on local files, whose columns they see with types."""

import re
from dataclasses import replace
from pathlib import Path

from generator.data.needs import Conditions
from generator.data.read.file_tables import FileTables
from generator.data.read.files import QUERY, files_in_query
from generator.data.read.offsets import in_local_time, with_offsets
from generator.data.read.tables import Part, Stack, described, stack
from generator.data.sql import identifier, indicator, literal, select
from generator.problems import Problem, ProblemError


def queried(files: FileTables, query: str) -> tuple[Stack, bool]:
    """The query's result, and whether it has read percentages as plain numbers."""
    session, data = files.session, files.data
    tables = {"data": files.main()} if files.has_main else {}
    for name, pattern in data.tables.items():
        tables[name] = files.other(pattern, ("data", "tables", name))
    query = _with_quoted_files(files, query, tables)
    typings = {name: files.typed(table, files.sql) for name, table in tables.items()}
    timestamps = in_local_time(session, list(typings.values()), query, row_by_row=False)
    for name, typed in typings.items():
        view = f"CREATE OR REPLACE TEMPORARY VIEW {identifier(name)}"
        session.run(f"{view} AS {select(typed.by_name, typed.table.relation)}")
    with session.reporting(QUERY, " ".join(hint for own in typings.values() for hint in own.hints)):
        if not session.is_one_query(query):
            remedy = "Write a single SELECT. Use WITH for the steps before it."
            raise ProblemError(Problem("`data.query` is not one query.", remedy, QUERY))
        with session.one_thread_a_query():  # so that its own sums are added in the same order
            held = session.hold(query)
    held = with_offsets(session, held, timestamps, files.needs)
    result = Part(Path(), held, described(session, held))
    mark = next((table.decimal for table in tables.values()), data.decimal)
    table = replace(stack([result], files.is_wanted, mark), parts=files.parts)
    return table, any(typed.lost_percent_signs for typed in typings.values())


def _with_quoted_files(files: FileTables, query: str, tables: dict[str, Stack]) -> str:
    """The query with each quoted path as DuckDB knows it, or as a table added to `tables`."""
    for quoted, paths in files_in_query(query, files.folder).items():
        # A file named after FROM is read like any other; one in a function, as that says.
        bare = re.compile(rf"(?i)\b(FROM|JOIN)\s+{re.escape(quoted)}")
        if bare.search(query):
            name = re.sub(r"\W", "_", Path(quoted[1:-1]).stem)
            name += "_" * sum(other.startswith(name) for other in tables)
            tables[name] = files.other(quoted[1:-1], QUERY)
            query = bare.sub(rf"\1 {identifier(name)}", query)
        listed = ", ".join(literal(files.session.names[path]) for path in paths)
        query = query.replace(quoted, listed if len(paths) == 1 else f"[{listed}]")
    return query


def with_conditions(files: FileTables, table: Stack, conditions: Conditions) -> str:
    """SQL for the table's cells, with `kept` and a column for each other condition."""
    if not conditions:
        return select({c.sql: c.sql for c in table.columns} | {"kept": "1"}, table.relation)
    session, sql = files.session, "\n".join(sql for _, sql in conditions.values())
    typed = files.typed(table, sql)
    in_local_time(session, [typed], sql, row_by_row=True)
    # The conditions see typed values under the columns' names; we go on with the text.
    cells = {column.sql: f"liftlog_{column.sql}" for column in table.columns}
    both = {hidden: cell for cell, hidden in cells.items()} | typed.by_name
    relation = f"({select(both, table.relation)}) AS data"
    cells["kept"] = "1"
    for name, (key, condition) in conditions.items():
        cells[name] = indicator(f"({condition}\n)")
        with session.reporting(key, " ".join(typed.hints)):
            top = f"SELECT {cells[name]} FROM {relation} LIMIT 1000"
            if not session.is_one_query(top):
                raise ProblemError(Problem("This is not one condition.", "Remove ';'.", key))
            list(session.fetch(top))
    return select(cells, relation)
