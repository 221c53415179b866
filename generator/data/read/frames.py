"""A pandas, Polars or Arrow table, read where it lies in memory, as its CSV would be read.

None of those libraries is imported unless the frame came from it.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from generator.data.read.decimal_marks import with_comma
from generator.data.read.tables import Part, stored_column
from generator.data.session import Session
from generator.data.source import Column
from generator.names import bare_name
from generator.problems import Problem, ProblemError


@dataclass(frozen=True)
class _Series:
    name: str
    values: Any
    local: Any = None  # for times with a zone: what the clock showed there


@dataclass(frozen=True)
class _ArrowStream:
    """Hides a Polars frame's class, for which DuckDB would need pyarrow and copy its text."""

    frame: Any

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)


def frame_part(frame: Any, names: Collection[str], decimal: str | None, session: Session) -> Part:
    """`names` are the bare names of columns whose values are shown as the frame prints them."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__}
    library = next((name for name in ("pandas", "polars") if name in libraries), "arrow")
    # How each library's frame splits into columns, and joins again. Neither step copies values.
    readers: dict[str, tuple[Callable[[Any], Iterator[_Series]], Callable[[Any], object]]] = {
        "pandas": (partial(_pandas_series, names=names, decimal=decimal), _pandas_table),
        "polars": (_polars_series, _polars_table),
        "arrow": (_arrow_series, _arrow_table),
    }
    split, join = readers[library]
    series = list(split(frame)) if _is_table(frame) else []
    if not series:
        cause = f"`data`, of type {type(frame).__name__}, is not a table with columns."
        remedy = "Pass a pandas or Polars DataFrame or an Arrow table. Name a file in `data.path`."
        raise ProblemError(Problem(cause, remedy, ("data",)))
    cells = {f"cell{n}": each.values for n, each in enumerate(series)}
    cells |= {f"cell{n}_local": s.local for n, s in enumerate(series) if s.local is not None}
    relation = session.register(join(cells))
    types = session.types(relation)
    columns = [_column(s, f"cell{n}", types[f"cell{n}"]) for n, s in enumerate(series)]
    return Part(Path("the frame"), relation, columns)


def _is_table(frame: object) -> bool:
    return (
        hasattr(type(frame), "columns")
        or hasattr(frame, "column_names")
        or hasattr(frame, "read_all")
    )


def _column(series: _Series, cell: str, type_name: str) -> Column:
    if series.local is not None:  # DuckDB would forget the zone, and so the day
        micros = f"epoch_us(CAST({cell}_local AS TIMESTAMP)) - epoch_us({cell}::TIMESTAMPTZ)"
        ahead = f"(CAST(({micros}) / 1e6 AS BIGINT) * 1000000)"  # the casts round nanoseconds
        clock = f"strftime(make_timestamp(abs({ahead})), '%H:%M')"
        text = f"CAST({cell}_local AS VARCHAR) || IF({ahead} < 0, '-', '+') || {clock}"
        return Column(series.name, f"({text})")
    if type_name == "FLOAT":  # 0.1, as it prints, and not 0.100000001
        cell, type_name = f"CAST(CAST({cell} AS VARCHAR) AS DOUBLE)", "DOUBLE"
    cell = f"NULLIF({cell}, 'NaN')" if type_name == "DOUBLE" else cell
    return stored_column(series.name, cell, type_name)


def _pandas_series(frame: Any, names: Collection[str], decimal: str | None) -> Iterator[_Series]:
    import pandas

    def title(label: object) -> str:
        parts = label if isinstance(label, tuple) else (label,)  # as groupby().agg() leaves them
        return "_".join(filter(None, map(str, parts)))

    named = [(title(label), values) for label, values in frame.items()]
    taken = {name for name, _ in named}
    levels = [
        (title(label), frame.index.get_level_values(number))
        for number, label in enumerate(frame.index.names)
        if label is not None and title(label) not in taken
    ]
    nested = [
        (f"{name}.{key}", own)
        for name, values in named
        if values.dtype == object
        for key, own in _pandas_fields(values)
    ]
    for name, values in (*levels, *named, *nested):
        values = pandas.Series(values.array, dtype=values.dtype, copy=False)  # without its index
        if values.dtype.kind == "b" and bare_name(name) in names:
            values = values.astype("boolean").astype("category").cat.rename_categories(str)
        values = _pandas_readable(values, decimal)
        zoned = values.dtype.kind == "M" and values.dt.tz is not None
        yield _Series(name, values, values.dt.tz_localize(None) if zoned else None)


def _pandas_fields(values: Any) -> Iterator[tuple[str, Any]]:
    """A column for each key, where cells hold dicts, as they do in a log read from JSON."""
    if not any(isinstance(cell, dict) for cell in values.iloc[:1000]):
        return
    for key in dict.fromkeys(key for cell in values if isinstance(cell, dict) for key in cell):
        yield (
            key,
            values.map(lambda cell, key=key: cell.get(key) if isinstance(cell, dict) else None),
        )


def _pandas_readable(values: Any, decimal: str | None) -> Any:
    """The values as they are, or as text where DuckDB would have to guess their type."""
    import pandas
    from pandas.api.types import is_string_dtype

    if isinstance(values.dtype, pandas.CategoricalDtype):
        names = values.cat.categories
        if is_string_dtype(names) and len(names):
            return values
        values = values.astype(object if names.dtype.kind in "biu" else names.dtype)
    if str(values.dtype).startswith("dictionary<values=timestamp"):  # Arrow's, which hides a zone
        values = values.astype(pandas.ArrowDtype(values.dtype.pyarrow_dtype.value_type))
    if isinstance(values.dtype, pandas.SparseDtype):
        values = values.sparse.to_dense()
    is_wide_enough = values.dtype.kind != "f" or values.dtype.itemsize > 2
    is_big_endian = getattr(values.dtype, "byteorder", "") == ">"
    if values.dtype.kind in "biufM" and is_wide_enough and not is_big_endian:
        return values
    if pandas.api.types.infer_dtype(values, skipna=True) == "string":
        return values
    if decimal == ",":
        values = values.astype(object).map(with_comma, na_action="ignore")
    return values.astype(object).map(str, na_action="ignore").astype("string")


def _pandas_table(cells: dict[str, Any]) -> object:
    import pandas

    return pandas.DataFrame(cells, copy=False)


def _polars_series(frame: Any) -> Iterator[_Series]:
    import polars

    columns = list(frame.collect() if isinstance(frame, polars.LazyFrame) else frame)
    structs = [values for values in columns if values.dtype == polars.Struct]
    columns += [own.alias(f"{s.name}.{own.name}") for s in structs for own in s.struct.unnest()]
    for values in columns:
        if str(values.dtype) in ("Null", "Object", "Int128", "UInt128", "Float16"):  # not in DuckDB
            texts = [None if value is None else str(value) for value in values]
            values = polars.Series(values.name, texts, polars.String)
        zoned = getattr(values.dtype, "time_zone", None)
        yield _Series(values.name, values, values.dt.replace_time_zone(None) if zoned else None)


def _polars_table(cells: dict[str, Any]) -> object:
    import polars

    return _ArrowStream(polars.DataFrame(cells))


def _arrow_series(frame: Any) -> Iterator[_Series]:
    import pyarrow
    from pyarrow import compute, types

    table = pyarrow.table(frame)  # a reader can be read only once
    flat = table.flatten()  # a struct's fields, named like properties.variant
    columns = list(zip(table.column_names, table.columns, strict=True))
    fields = zip(flat.column_names, flat.columns, strict=True)
    for name, values in (*columns, *(own for own in fields if own[0] not in table.column_names)):
        if types.is_dictionary(values.type) and types.is_timestamp(values.type.value_type):
            values = values.cast(values.type.value_type)
        elif types.is_float16(values.type) or types.is_decimal256(values.type):  # not in DuckDB
            values = values.cast("string")
        zoned = getattr(values.type, "tz", None)
        yield _Series(name, values, compute.local_timestamp(values) if zoned else None)


def _arrow_table(cells: dict[str, Any]) -> object:
    import pyarrow

    return pyarrow.table(cells)
