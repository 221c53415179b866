"""A DuckDB database file, opened read-only, whose tables a query reads by their names."""

from pathlib import Path

import duckdb

from generator.data.read.tables import Part, described
from generator.data.session import Session
from generator.data.sql import identifier, literal
from generator.locations import real, shown_path
from generator.names import listed
from generator.problems import Problem, ProblemError

_CATALOG = "liftlog_file"


def is_duckdb(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def with_write_ahead_logs(path: Path) -> dict[Path, str]:
    """The files that DuckDB looks for when it opens this one: its latest changes lie beside it."""
    suffixes = ("", ".wal", ".wal.checkpoint", ".wal.recovery")
    return {Path(f"{path}{suffix}"): f"{real(path)}{suffix}" for suffix in suffixes}


def attach(session: Session, path: Path, has_query: bool) -> Part | None:
    """Opens the file. Gives its table, if it has only one."""
    try:
        name = literal(session.names[path])
        session.run(f"ATTACH {name} AS {_CATALOG} (TYPE duckdb, READ_ONLY); USE {_CATALOG}")
    except duckdb.Error:
        remedy = "Check that it is one, and close any program or notebook that has it open."
        cause = "The file cannot be opened as a DuckDB database."
        raise ProblemError(Problem(cause, remedy, file=shown_path(path))) from None
    rows = session.fetch(f"""SELECT table_schema, table_name FROM information_schema.tables
        WHERE table_catalog = '{_CATALOG}' ORDER BY ALL""")
    tables = [(row["table_schema"], row["table_name"]) for row in rows]
    if len(tables) == 1:
        relation = ".".join(map(identifier, (_CATALOG, *tables[0])))
        return Part(path, relation, described(session, relation))
    if has_query:
        return None
    names = listed(".".join(table).removeprefix("main.") for table in tables)
    cause = f"'{path.name}' has " + (f"several tables: {names}." if tables else "no tables.")
    remedy = "Choose its rows with `data.query`, like SELECT * FROM users."
    raise ProblemError(Problem(cause, remedy, ("data", "path")))
