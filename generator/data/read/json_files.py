"""A file of JSON objects as a table of text, with a column for each key."""

import codecs
import shutil

from generator.data.read.files import DataFile
from generator.data.read.grids import Wanted
from generator.data.read.tables import Part
from generator.data.read.text_files import encoding_of, opened_text, reader_arguments
from generator.data.session import Session
from generator.data.source import HEAD_ROWS, Column
from generator.data.sql import literal
from generator.definition.schema import Data

_MOST_KEYS, _MOST_NESTED_KEYS = 1000, 200


def json_part(session: Session, file: DataFile, data: Data, wanted: Wanted) -> Part:
    objects = (
        f"read_json_objects({reader_arguments(_in_utf8(session, file, data))}, format = 'auto')"
    )
    with session.reporting(file.path):
        keys = _keys(session, objects, "", _MOST_KEYS)
        nested = _nested_keys(session, objects)
    if not keys:
        raise file.empty()
    pointers = {key: _pointer(key) for key in keys}
    if any(map(wanted, nested)) or not any(map(wanted, keys)):
        pointers |= {name: own for name, own in nested.items() if name not in pointers}
    listed = ", ".join(map(literal, pointers.values()))
    texts = f"json_extract_string(json, [{listed}])"
    if data.decimal == ",":  # stored numbers must match the text beside them
        texts = f"""list_transform(json_extract(json, [{listed}]), lambda cell:
            CASE WHEN json_type(cell) = 'DOUBLE' THEN replace(cell, '.', ',')
            ELSE json_extract_string(cell, '$') END)"""
    columns = [Column(key, f"NULLIF(cells[{n}], '')") for n, key in enumerate(pointers, 1)]
    relation = f"(SELECT {texts} AS cells FROM {objects})"
    return Part(file.path, relation, columns, sparse=True, is_plain=True)


def _in_utf8(session: Session, file: DataFile, data: Data) -> DataFile:
    """The file, or a copy in UTF-8 with no byte-order mark, behind which DuckDB finds no array."""
    encoding = encoding_of(file, data)
    with file.stored.open("rb") as stored:
        if encoding == "utf-8" and stored.read(3) != codecs.BOM_UTF8:
            return file
    path = session.new_file(".json")
    with opened_text(file, encoding) as text, path.open("w", encoding="utf-8") as copy:
        shutil.copyfileobj(text, copy)
    return DataFile(path, path)


def _keys(session: Session, objects: str, pointer: str, most: int) -> list[str]:
    """The keys that any row has at a pointer; with none, at its top."""
    keys = f"json_keys(json, {literal(pointer)})" if pointer else "json_keys(json)"
    listing = f"SELECT DISTINCT UNNEST({keys}) AS name FROM {objects} ORDER BY 1 LIMIT {most}"
    return [row["name"] for row in session.fetch(listing)]


def _nested_keys(session: Session, objects: str) -> dict[str, str]:
    """Pointers by names like properties.variant, for the objects that the first rows hold."""
    first = f"(SELECT json FROM {objects} LIMIT {HEAD_ROWS}) AS first, json_each(first.json) AS own"
    holders = f"SELECT DISTINCT own.key FROM {first} WHERE own.type = 'OBJECT' ORDER BY 1"
    return {
        f"{outer}.{key}": _pointer(outer, key)
        for outer in [row["key"] for row in session.fetch(holders)]
        for key in _keys(session, objects, _pointer(outer), _MOST_NESTED_KEYS)
    }


def _pointer(*keys: str) -> str:
    """A JSON Pointer (RFC 6901)."""
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
